"""What a request may leave out: a file, a folder, a new name or a text."""

from collections.abc import Callable, Sequence

from envtune_gym.authoring import Draw, Gap
from envtune_gym.domains.filesystem.scene import File
from envtune_gym.generation.request import TEXT

_FILE = ("file", "filename", "name", "one", "document")
_FOLDER = ("folder", "subfolder", "directory", "subdirectory", "destination", "where", "one")
_NAME = ("name", "filename", "call", "rename", "title")
_SOUGHT = ("word", "keyword", "term", "text", "pattern", "phrase", "string", "search for", "look for")


def which_file(draw: Draw, file: File, words: Callable[..., str]) -> Gap | None:
    """The request as `words(file=...)` gives it, with a phrase that fits several files."""
    if not file.vague:
        return None
    question = draw.choice(("Which file do you mean?", "Which file is that?", "What is the file's name?"))
    supply = _meaning(draw, f"'{file.name}'{file.place.where}")
    return Gap(words(file=file.vague), question, supply, (*_FILE, *file.place.files))  # it may offer a choice


def which_folder(draw: Draw, vague: str, folder: str, choices: Sequence[str]) -> Gap:
    question = draw.choice(("Which subfolder do you mean?", "Which folder should it go into?"))
    return Gap(vague, question, _meaning(draw, f"the '{folder}' folder"), (*_FOLDER, *choices))


def nameless(draw: Draw, vague: str, name: str) -> Gap:
    question = draw.choice(
        ("What should it be called?", "What name should I give it?", "Which name do you want?")
    )
    supply = draw.say(
        "Call it '{}'.",
        "Name it '{}'.",
        "The name is '{}'.",
        "Let's say '{}'.",
        "Use the name '{}'.",
        "It should be called '{}'.",
    )
    return Gap(vague, question, supply.format(name), _NAME)


def textless(draw: Draw, vague: str, text: str) -> Gap:
    question = draw.choice(("What is the new text?", "What should the file say?"))
    return Gap(vague, question, _meaning(draw, f"'{text}'"), TEXT)


def which_sought(draw: Draw, vague: str, noun: str, sought: str) -> Gap:
    """For a search that does not say what for. The request calls that a `noun`."""
    question = draw.choice((f"Which {noun} do you mean?", f"What {noun} should I look for?"))
    return Gap(vague, question, _meaning(draw, f"'{sought}'"), (noun, *_SOUGHT, "item", "mention"))


def called(draw: Draw, name: str) -> str:
    """What follows "a file" or "a folder" in a request that does give the name."""
    return draw.choice((" called '{}'", " named '{}'")).format(name)


def _meaning(draw: Draw, phrase: str) -> str:
    wording = draw.say(
        "I mean {}.", "It's {}.", "That would be {}.", "Sorry, {}.", "I meant {}.", "Oh, that's {}."
    )
    return wording.format(phrase)
