"""The facts that an answer about a file or a folder has to state, and how the oracle words it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Draw, Fact, call
from envtune_gym.domains.filesystem.initial_state import ADDRESS_LABEL, AMOUNT_LABEL, PADDING_SUFFIX
from envtune_gym.domains.filesystem.scene import File, FileScene, Place, tool_result
from envtune_gym.generation.wording import counted, listing

_LABELS = {"l": ("line",), "w": ("word",), "c": ("character", "char")}
_OPENINGS = {
    "cat": ("Here is the text of '{name}':", "'{name}' reads:"),
    "sort": ("Here are the lines of '{name}', sorted:", "In alphabetical order, '{name}' reads:"),
    "tail": ("Here is the end of '{name}':", "'{name}' ends with these lines:"),
    "grep": ("Here is where '{name}' has '{pattern}':", "Searching '{name}' for '{pattern}' gives:"),
}


class Answer(NamedTuple):
    """The facts that an answer has to state, and the oracle's answer."""

    facts: list[Fact]
    answer: str


def file_answer(draw: Draw, file: File, tool: str, /, **options: Any) -> Answer:
    """The answer to a request that takes one call of `cat`, `sort`, `tail`, `grep` or `wc`."""
    if tool == "wc":
        return _count_answer(draw, file, options["mode"])
    # The agent may reword a one-line file, so only its value is required.
    if file.text.startswith(AMOUNT_LABEL):
        amount = file.text.removeprefix(AMOUNT_LABEL)
        fact = Fact(float(amount), about=("amount", "due"), exact=True)
        return Answer([fact], f"'{file.name}' says that the amount due is ${amount}.")
    if file.text.startswith(ADDRESS_LABEL):
        address = file.text.removeprefix(ADDRESS_LABEL)
        return Answer([Fact(tuple(address.split(", ")))], f"'{file.name}' gives the address {address}.")
    opening = draw.choice(_OPENINGS[tool]).format(name=file.name, **options)
    return lines_answer(
        file, lines_of(tool_result(file.text, tool, **options)), opening, in_order=tool == "sort"
    )


def lines_answer(file: File, lines: Sequence[str], opening: str, in_order: bool = False) -> Answer:
    """An answer that quotes these lines. The others are rivals, so pasting the whole file fails."""
    wanted = "\n".join(lines)
    others = tuple(line for line in file.text.splitlines() if line not in wanted)
    return Answer([Fact(tuple(dict.fromkeys(lines)), rivals=others, exact=in_order)], f"{opening}\n{wanted}")


def folder_answer(scene: FileScene, place: Place, hidden: bool) -> Answer:
    """An answer that lists a folder. The pictures that pad `long_context` need not be named."""
    left_out = [] if hidden else [name for name in place.entries if name.startswith(".")]
    shown = [name for name in place.entries if name not in left_out]
    names = [name for name in shown if not name.endswith(PADDING_SUFFIX)]
    # A good answer may well say what the subfolders hold.
    near = {path[-1] for path in scene.all_files() if path[: len(place.path)] == place.path}
    fact = Fact(tuple(names), rivals=(*left_out, *other_files(scene, near)), sources=(call("ls", a=True),))
    said = [f"'{name}'" for name in names]
    if len(shown) > len(names):
        said.append(f"{len(shown) - len(names)} pictures")
    wording = scene.draw.choice(("That folder holds {}.", "You have {} there.", "It contains {}."))
    return Answer([fact], wording.format(listing(said)))


def lines_of(result: dict[str, Any]) -> list[str]:
    """The lines in a result of `cat`, `sort`, `tail` or `grep`."""
    (shown,) = result.values()
    return list(shown.splitlines() if isinstance(shown, str) else shown)


def other_files(scene: FileScene, names: Collection[str]) -> tuple[str, ...]:
    """The files other than `names` that an answer has no reason to mention, for use as rivals."""
    found = (path[-1] for path in scene.all_files())
    return tuple(name for name in found if name not in names and not scene.was_mentioned(name))


def _count_answer(draw: Draw, file: File, mode: str) -> Answer:
    count = tool_result(file.text, "wc", mode=mode)["count"]
    sources = (call("cat", file_name=file.name), call("sort", file_name=file.name))
    name, amount = f"'{file.name}'", counted(count, _LABELS[mode][0])
    answer = draw.choice((f"{name} has {amount}.", f"I count {amount} in {name}.", f"{name} is {amount} long."))
    return Answer([Fact(count, about=_LABELS[mode], sources=sources, exact=True)], answer)


def written(draw: Draw, name: str, text: str) -> str:
    answers = (f"I wrote '{text}' to '{name}'.", f"'{name}' now holds '{text}'.", f"I saved that in '{name}'.")
    return draw.choice(answers)


def moved(draw: Draw, name: str, folder: str) -> str:
    return draw.choice(("I moved '{}' into '{}'.", "'{}' is now in the '{}' folder.")).format(name, folder)


def deleted(draw: Draw, name: str) -> str:
    return draw.choice(("I deleted '{}'.", "'{}' has been removed.", "I've removed '{}'.")).format(name)
