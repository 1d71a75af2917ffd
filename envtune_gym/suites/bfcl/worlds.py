"""Builds our simulators from BFCL's initial states."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from envtune_gym.core.world import Domain
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory

Filler = Mapping[str, Any] | None


class Counterpart(NamedTuple):
    """Ours for one of upstream's classes.

    Attributes:
        docs: The name of upstream's file of tool docs.
        build: Takes the initial state, and the filler if the task is a long-context one.
        incidental: Tools whose results strict scoring does not ask for, since they only lead the way.
    """

    docs: str
    build: Callable[[dict[str, Any], Filler], Domain]
    incidental: tuple[str, ...] = ()


def _file_system(state: dict[str, Any], filler: Filler) -> FileSystem:
    name, top = next(iter(state["root"].items()))  # where there are several roots, the first counts
    return FileSystem(name, _directory(top["contents"], filler))


def _directory(contents: dict[str, Any], filler: Filler) -> Directory:
    directory: Directory = {}
    for name, entry in contents.items():
        if entry["type"] == "directory":
            directory[name] = _directory(entry["contents"], filler)
        elif filler and name not in filler["FILES_TAIL_USED"]:
            directory[name] = entry["content"] + filler["FILE_CONTENT_EXTENSION"]
        else:
            directory[name] = entry["content"]
    if filler and all(isinstance(node, str) for node in directory.values()):
        directory.update(dict.fromkeys(filler["POPULATE_FILE_EXTENSION"], ""))
    return directory


COUNTERPARTS = MappingProxyType(
    {"GorillaFileSystem": Counterpart("gorilla_file_system", _file_system, incidental=("cd",))}
)
