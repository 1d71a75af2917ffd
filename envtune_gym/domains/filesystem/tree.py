"""Directory trees as plain data: a file is its text, and a directory is a dict by name."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from typing_extensions import TypeAliasType

# Pydantic can follow a recursive alias only if it has a name of its own.
Node = TypeAliasType("Node", "str | dict[str, Node]")
Directory: TypeAlias = dict[str, Node]
Path: TypeAlias = tuple[str, ...]


def directory_at(root: Directory, path: Sequence[str]) -> Directory | None:
    """The directory that `path` leads to from `root`, if it leads to one."""
    for name in path:
        node = root.get(name)
        if not isinstance(node, dict):
            return None
        root = node
    return root


def walk(directory: Directory, prefix: Path = ()) -> Iterator[tuple[Path, Node]]:
    """Everything below `directory`, each directory just before its contents."""
    for name, node in directory.items():
        path = (*prefix, name)
        yield path, node
        if isinstance(node, dict):
            yield from walk(node, path)


def files(directory: Directory) -> dict[Path, str]:
    """The text of every file below `directory`."""
    return {path: node for path, node in walk(directory) if isinstance(node, str)}


def size(node: Node) -> int:
    """Bytes of text in a file, or in all the files below a directory."""
    return len(node.encode()) if isinstance(node, str) else sum(map(size, node.values()))


def count(node: Node) -> int:
    """Files and directories in `node`, itself included."""
    return 1 if isinstance(node, str) else 1 + sum(map(count, node.values()))


def depth(node: Node) -> int:
    """Levels of directories in `node`, itself included."""
    return 0 if isinstance(node, str) else 1 + max(map(depth, node.values()), default=0)
