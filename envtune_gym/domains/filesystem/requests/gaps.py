"""The values that a request may leave out for `miss_param`: a file, a folder, a new name or a text."""

from envtune_gym.generation.gaps import CLARIFICATIONS, Detail, GapTemplate
from envtune_gym.generation.request import TEXT

FILE = GapTemplate(
    questions=("Which file do you mean?", "Which file is that?", "What is the file's name?"),
    replies=CLARIFICATIONS,
    asks_for=("file", "filename", "name", "one", "document"),
)
FOLDER = GapTemplate(
    questions=("Which subfolder do you mean?", "Which folder should it go into?"),
    replies=CLARIFICATIONS,
    asks_for=("folder", "subfolder", "directory", "subdirectory", "destination", "where", "one"),
)
NAME = GapTemplate(
    questions=("What should it be called?", "What name should I give it?", "Which name do you want?"),
    replies=(
        "Call it '{}'.",
        "Name it '{}'.",
        "The name is '{}'.",
        "Let's say '{}'.",
        "Use the name '{}'.",
        "It should be called '{}'.",
    ),
    asks_for=("name", "filename", "call", "rename", "title"),
)
CONTENT = GapTemplate(("What is the new text?", "What should the file say?"), CLARIFICATIONS, TEXT)
_PATTERN = ("word", "keyword", "term", "text", "pattern", "phrase", "string", "search for", "look for")


def pattern(noun: str, text: str) -> Detail:
    """What a search is for: "the keyword" or some other `noun`, and what that is."""
    questions = (f"Which {noun} do you mean?", f"What {noun} should I look for?")
    template = GapTemplate(questions, CLARIFICATIONS, (noun, *_PATTERN, "item", "mention"))
    return template.detail(f"the {noun} '{text}'", f"the {noun}", f"'{text}'")
