"""For each value that a request may lack: what the oracle asks, the user's reply, and the words for it."""

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.draw import pool
from envtune_gym.generation.request import TEXT
from envtune_gym.generation.wording import quoted

_TICKET = pool("""
    ticket, id, its number, the number, which one, which of, or the one, which close, which resolve,
    which reopen, which update, which change, which edit, which raise, which lower, which use
""")
_PRIORITY = pool("priority, level, urgency, how urgent, how high, value, change it, set it")
_PASSWORD = pool("password, passphrase, credentials")
_NOTE = (*TEXT, "note", "resolution", "solution", "fix", "how", "solved", "done", "explanation")
_TITLE = ("title", "headline", "subject", "summary", "name it", "new name", "call")
_DESCRIPTION = (*TEXT, "description", "describe")
_PROBLEM = (*_TITLE, *_DESCRIPTION, "details", "problem", "issue", "wrong", "happen", "what the ticket")


def ticket(draw: Draw, vague: str, number: int) -> Gap:
    question = draw.choice(
        ("Which ticket do you mean?", "Which ticket is that?", "Could you give me the ticket's number?")
    )
    supply = draw.say("It's number {}.", "Ticket {}.", "I mean {}.", "Its id is {}.", "The one numbered {}.")
    return Gap(vague, question, supply.format(number), (*_TICKET, str(number)))


def priority(draw: Draw, vague: str, level: int) -> Gap:
    question = draw.choice(("Which priority should it have?", "What priority would you like, from 1 to 5?"))
    supply = draw.say("Make it {}.", "Priority {}.", "It should be {}.", "Let's go with priority {}.")
    return Gap(vague, question, supply.format(level), _PRIORITY)


def password(draw: Draw, vague: str, value: str) -> Gap:
    question = draw.choice(("What is your password?", "Could you give me your password too?"))
    supply = draw.say("The password is '{}'.", "It's '{}'.", "Use '{}'.", "My password is '{}'.")
    return Gap(vague, question, supply.format(value), _PASSWORD)


def note(draw: Draw, vague: str, text: str) -> Gap:
    question = draw.choice(("What should the resolution note say?", "What resolution should I record?"))
    supply = draw.say("The note is {}.", "Put {}.", "Write {}.", "Record it as {}.")
    return Gap(vague, question, supply.format(quoted(text)), _NOTE)


def new_text(draw: Draw, vague: str, part: str, text: str) -> Gap:
    """`part` is `title` or `description`."""
    question = draw.choice((f"What should the new {part} be?", f"What {part} would you like instead?"))
    supply = draw.say("Make it {}.", "Change it to {}.", "It should read {}.", "Use {} instead.")
    words = (*_TITLE, *TEXT) if part == "title" else _DESCRIPTION
    return Gap(vague, question, supply.format(quoted(text)), (*words, "change", "replace", "new"))


def problem(draw: Draw, vague: str, content: str) -> Gap:
    """For a new ticket, which lacks its description too: from that, an agent could fairly write a title."""
    question = draw.choice(
        ("What title and description should it have?", "What is the problem, and what title should I give it?")
    )
    supply = draw.say("Give it {}.", "It should have {}.", "Use {}.", "File it with {}.")
    return Gap(vague, question, supply.format(content), _PROBLEM)
