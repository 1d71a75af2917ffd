"""The values that a request may leave out for `miss_param`: a person or a keyword."""

from envtune_gym.generation.gaps import CLARIFICATIONS, GapTemplate

_WHO = ("who", "whom", "recipient", "receiver", "colleague", "person", "name", "contact", "user", "id")

PERSON = GapTemplate(
    ("Who do you mean?", "Which colleague is that?", "What is their name?"), CLARIFICATIONS, _WHO
)
NEW_PERSON = GapTemplate(
    questions=("What is their name?", "Who should I add?", "What name should I add them under?"),
    replies=("The name is {}.", "It's {}.", "They are called {}."),
    asks_for=(*_WHO, "called", "username"),
)
_WORD = ("word", "keyword", "term", "phrase", "text", "topic", "query", "search for", "look for", "filter")
KEYWORD = GapTemplate(
    questions=("Which word should I search for?", "What is the keyword?"),
    replies=("The word is '{}'.", "It's '{}'.", "Look for '{}'."),
    asks_for=_WORD,
)
