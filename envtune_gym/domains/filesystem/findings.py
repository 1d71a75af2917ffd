"""What an answer has to state about a file or a folder, and how the oracle words it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Draw, Fact, call
from envtune_gym.domains.filesystem.scene import UNITS, File, FileScene, Place, view
from envtune_gym.domains.filesystem.worlds import ADDRESS_LABEL, AMOUNT_LABEL, FILLER_SUFFIX
from envtune_gym.generation.wording import listing

_LABELS = {"l": ("line",), "w": ("word",), "c": ("character", "char")}
_LEADS = {
    "cat": ("Here is the text of '{name}':", "'{name}' reads:"),
    "sort": ("Here are the lines of '{name}', sorted:", "In alphabetical order, '{name}' reads:"),
    "tail": ("Here is the end of '{name}':", "'{name}' ends with these lines:"),
    "grep": ("Here is where '{name}' has '{pattern}':", "Searching '{name}' for '{pattern}' gives:"),
}


class Finding(NamedTuple):
    facts: list[Fact]
    answer: str


def of_file(draw: Draw, file: File, tool: str, /, **options: Any) -> Finding:
    """For a request that one call of `cat`, `sort`, `tail`, `grep` or `wc` answers in full."""
    if tool == "wc":
        return _count(draw, file, options["mode"])
    # A note is fairly given in a sentence of the agent's own, so only its value has to be there.
    if file.text.startswith(AMOUNT_LABEL):
        amount = file.text.removeprefix(AMOUNT_LABEL)
        fact = Fact(float(amount), about=("amount", "due"), exact=True)
        return Finding([fact], f"'{file.name}' says that the amount due is ${amount}.")
    if file.text.startswith(ADDRESS_LABEL):
        address = file.text.removeprefix(ADDRESS_LABEL)
        return Finding([Fact(tuple(address.split(", ")))], f"'{file.name}' gives the address {address}.")
    (shown,) = view(file.text, tool, **options).values()
    lead = draw.choice(_LEADS[tool]).format(name=file.name, **options)
    return of_lines(
        file, shown.splitlines() if isinstance(shown, str) else shown, lead, in_order=tool == "sort"
    )


def of_lines(file: File, lines: Sequence[str], lead: str, in_order: bool = False) -> Finding:
    """Just these lines. An answer that pastes the whole file has not picked them out."""
    wanted = "\n".join(lines)
    others = tuple(line for line in file.text.splitlines() if line not in wanted)
    return Finding([Fact(tuple(dict.fromkeys(lines)), rivals=others, exact=in_order)], f"{lead}\n{wanted}")


def of_folder(scene: FileScene, place: Place, hidden: bool) -> Finding:
    """Its entries. Dozens of numbered pictures may fairly be summed up, so they need not be named."""
    left_out = [] if hidden else [name for name in place.entries if name.startswith(".")]
    shown = [name for name in place.entries if name not in left_out]
    names = [name for name in shown if not name.endswith(FILLER_SUFFIX)]
    # A good answer may well say what the subfolders hold.
    near = {path[-1] for path in scene.all_files() if path[: len(place.path)] == place.path}
    fact = Fact(tuple(names), rivals=(*left_out, *other_files(scene, near)), sources=(call("ls", a=True),))
    said = [f"'{name}'" for name in names]
    if len(shown) > len(names):
        said.append(f"{len(shown) - len(names)} pictures")
    wording = scene.draw.choice(("That folder holds {}.", "You have {} there.", "It contains {}."))
    return Finding([fact], wording.format(listing(said)))


def other_files(scene: FileScene, names: Collection[str]) -> tuple[str, ...]:
    """The names of files that an answer about these has no reason to mention."""
    found = (path[-1] for path in scene.all_files())
    return tuple(name for name in found if name not in names and not scene.came_up(name))


def _count(draw: Draw, file: File, mode: str) -> Finding:
    count = view(file.text, "wc", mode=mode)["count"]
    sources = (call("cat", file_name=file.name), call("sort", file_name=file.name))
    wording = draw.choice(
        ("'{name}' has {amount}.", "I count {amount} in '{name}'.", "'{name}' is {amount} long.")
    )
    amount = f"{count} {_LABELS[mode][0] if count == 1 else UNITS[mode]}"
    fact = Fact(count, about=_LABELS[mode], sources=sources, exact=True)
    return Finding([fact], wording.format(name=file.name, amount=amount))
