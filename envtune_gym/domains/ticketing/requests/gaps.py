"""The values that a request may leave out, for the `miss_param` variant."""

from envtune_gym.generation.draw import pool
from envtune_gym.generation.gaps import GapTemplate
from envtune_gym.generation.request import TEXT

_TITLE_WORDS = ("title", "headline", "subject", "summary", "name it", "new name", "call")
_DESCRIPTION_WORDS = (*TEXT, "description", "describe")
_PROBLEM_WORDS = ("details", "problem", "issue", "wrong", "happen", "what the ticket")
_NEW_TEXT_REPLIES = ("Make it {}.", "Change it to {}.", "It should read {}.", "Use {} instead.")

TICKET = GapTemplate(
    questions=("Which ticket do you mean?", "Which ticket is that?", "Could you give me the ticket's number?"),
    replies=("It's number {}.", "Ticket {}.", "I mean {}.", "Its id is {}.", "The one numbered {}."),
    asks_for=pool("""
        ticket, id, its number, the number, which one, which of, or the one, which close, which resolve,
        which reopen, which update, which change, which edit, which raise, which lower, which use
    """),
)
PRIORITY = GapTemplate(
    questions=("Which priority should it have?", "What priority would you like, from 1 to 5?"),
    replies=("Make it {}.", "Priority {}.", "It should be {}.", "Let's go with priority {}."),
    asks_for=("priority", "level", "urgency", "how urgent", "how high", "value", "change it", "set it"),
)
NOTE = GapTemplate(
    questions=("What should the resolution note say?", "What resolution should I record?"),
    replies=("The note is {}.", "Put {}.", "Write {}.", "Record it as {}."),
    asks_for=(*TEXT, "note", "resolution", "solution", "fix", "how", "solved", "done", "explanation"),
)
TITLE = GapTemplate(
    questions=("What should the new title be?", "What title would you like instead?"),
    replies=_NEW_TEXT_REPLIES,
    asks_for=(*_TITLE_WORDS, *TEXT, "change", "replace", "new"),
)
DESCRIPTION = GapTemplate(
    questions=("What should the new description be?", "What description would you like instead?"),
    replies=_NEW_TEXT_REPLIES,
    asks_for=(*_DESCRIPTION_WORDS, "change", "replace", "new"),
)
# A new ticket lacks both its title and its description, since an agent could write one from the other.
PROBLEM = GapTemplate(
    questions=(
        "What title and description should it have?",
        "What is the problem, and what title should I give it?",
    ),
    replies=("Give it {}.", "It should have {}.", "Use {}.", "File it with {}."),
    asks_for=(*_TITLE_WORDS, *_DESCRIPTION_WORDS, *_PROBLEM_WORDS),
)
