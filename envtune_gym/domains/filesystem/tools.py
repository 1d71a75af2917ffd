"""The file system's state and its 18 tools, with BFCL's names, parameters and result keys."""

from collections import Counter
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal, Self

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.text import clip, nearest
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.tree import Directory, Node

MAX_ENTRIES = 2_000
MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_NAME_CHARS = 255
MAX_MATCH_CHARS = 200_000
FORBIDDEN_CHARS = '\\|?%*:"<>'

NOT_FOUND = "'{name}' not found: no such file or directory"
BAD_NAME = "'{name}' is not a valid name"
EXISTS = "'{name}' already exists"
NOT_A_DIRECTORY = "'{name}' is not a directory"
NO_SPACE = "No space left"


@dataclass
class FileSystem(Domain):
    """A tree of text files under one named top directory, and the working directory.

    Attributes:
        root: The top directory's entries by name. A file is its text, and a directory is like this one.
        cwd: The names that lead from the top directory to the current one.
    """

    name = "filesystem"
    arguments_matter = False
    session = ("cwd",)

    root_name: str
    root: Directory
    cwd: list[str] = field(default_factory=list, compare=False)

    @tool(looks_around=True)
    def pwd(self) -> dict[str, str]:
        """Show the path of the current directory."""
        return {"current_working_directory": self._path}

    @tool(looks_around=True)
    def ls(self, a: bool = False) -> dict[str, list[str]]:
        """List the current directory; a=true includes hidden entries.

        Args:
            a: Whether to include names that start with a dot.
        """
        return {"current_directory_content": [n for n in self._here if a or not n.startswith(".")]}

    @tool(looks_around=True)
    def cd(self, folder: str) -> dict[str, str]:
        """Go into a directory, one level at a time.

        Args:
            folder: A directory in the current one, '..' for the parent, or '/' for the top.
        """
        folder = folder.rstrip("/")
        if folder == "..":
            if not self.cwd:
                raise ToolError("already_at_top", "There is no parent directory")
            self.cwd.pop()
            return {}
        if "/" in folder:
            raise ToolError("one_level_only", NOT_FOUND, name=folder)
        if not folder:
            self.cwd.clear()
        elif folder != ".":
            self._directory(folder)
            self.cwd.append(folder)
        return {"current_working_directory": self.cwd[-1] if self.cwd else self.root_name}

    @tool(looks_around=True)
    def find(self, path: str = ".", name: str | None = None) -> dict[str, list[str]]:
        """Search for files and directories by part of their name.

        The search covers every level below the starting directory.

        Args:
            path: Where to start: a path from the current directory, or from the top if it begins with '/'.
            name: Text that a name must contain. Leave it out to get everything.
        """
        steps = [step for step in path.split("/") if step not in ("", ".")]
        start = tree.directory_at(self.root if path.startswith("/") else self._here, steps)
        if start is None or not path:
            raise ToolError("search_path_not_found", NOT_FOUND, name=path)
        found = [found for found, _ in tree.walk(start) if name is None or name in found[-1]]
        if sum(len(path) + sum(map(len, match)) for match in found) > MAX_MATCH_CHARS:
            raise ToolError("too_many_matches", "Too many matches", count=len(found))
        return {"matches": ["/".join([path.rstrip("/"), *match]) for match in found]}

    @tool
    def du(self, human_readable: bool = False) -> dict[str, str]:
        """Show the disk usage of the current directory.

        Args:
            human_readable: Whether to use a unit such as KB in place of a count of bytes.
        """
        size = tree.size(self._here)
        if not human_readable:
            return {"disk_usage": f"{size} bytes"}
        power = sum(size >= 1024**power for power in (1, 2))
        return {"disk_usage": f"{size / 1024**power:.2f} {('B', 'KB', 'MB')[power]}"}

    @tool
    def cat(self, file_name: str) -> dict[str, str]:
        """Show the contents of a file.

        Args:
            file_name: A file in the current directory.
        """
        return {"file_content": self._read(file_name)}

    @tool
    def tail(self, file_name: str, lines: int = 10) -> dict[str, str]:
        """Show the last lines of a file.

        Args:
            file_name: A file in the current directory.
            lines: How many lines to show.
        """
        return {"last_lines": "\n".join(self._read(file_name).splitlines()[-lines:])}

    @tool
    def grep(self, file_name: str, pattern: str) -> dict[str, list[str]]:
        """Show the lines of a file that contain some text.

        Args:
            file_name: A file in the current directory.
            pattern: The exact text to look for; not a regular expression.
        """
        return {"matching_lines": [line for line in self._read(file_name).splitlines() if pattern in line]}

    @tool
    def sort(self, file_name: str) -> dict[str, str]:
        """Show the lines of a file in sorted order.

        The file itself stays as it is.

        Args:
            file_name: A file in the current directory.
        """
        return {"sorted_content": "\n".join(sorted(self._read(file_name).splitlines()))}

    @tool
    def wc(self, file_name: str, mode: Literal["l", "w", "c"] = "l") -> dict[str, int | str]:
        """Count the lines (l), words (w) or characters (c) in a file.

        Args:
            file_name: A file in the current directory.
            mode: What to count.
        """
        text = self._read(file_name)
        if mode == "l":
            return {"count": len(text.splitlines()), "type": "lines"}
        if mode == "w":
            return {"count": len(text.split()), "type": "words"}
        return {"count": len(text), "type": "characters"}

    @tool
    def diff(self, file_name1: str, file_name2: str) -> dict[str, str]:
        """Compare two files line by line.

        Args:
            file_name1: A file in the current directory, whose differing lines are marked '-'.
            file_name2: Another one, whose differing lines are marked '+'.
        """
        pairs = zip_longest(self._read(file_name1).splitlines(), self._read(file_name2).splitlines())
        marked = [
            f"{mark} {line}"
            for old, new in pairs
            if old != new
            for mark, line in (("-", old), ("+", new))
            if line is not None
        ]
        return {"diff_lines": "\n".join(marked)}

    @tool
    def mkdir(self, dir_name: str) -> None:
        """Create a directory.

        Args:
            dir_name: A new name in the current directory.
        """
        self._create(dir_name, {})

    @tool
    def touch(self, file_name: str) -> None:
        """Create an empty file.

        Args:
            file_name: A new name in the current directory.
        """
        self._create(file_name, "")

    @tool(irreversible=True)
    def echo(self, content: str, file_name: str | None = None) -> dict[str, str] | None:
        """Write text to an existing file, replacing its contents.

        Args:
            content: The text.
            file_name: A file in the current directory. Leave it out to print the text instead.
        """
        if not file_name:
            return {"terminal_output": content}
        if "/" not in file_name and file_name not in self._here:
            raise ToolError("nothing_to_write_to", NOT_FOUND, name=file_name, directory=self._path)
        self._check_room(entries=0, size=tree.size(content) - tree.size(self._read(file_name)))
        self._here[file_name] = content
        return None

    @tool
    def mv(self, source: str, destination: str) -> dict[str, str]:
        """Rename a file or directory, or move it into a directory.

        Args:
            source: A name in the current directory.
            destination: A directory in the current one to move it into, or else its new name. Not a path.
        """
        target, name, shown = self._destination(source, destination)
        target[name] = self._here.pop(source)
        return {"result": f"Moved '{source}' to '{shown}'"}

    @tool
    def cp(self, source: str, destination: str) -> dict[str, str]:
        """Copy something to a new name, or into a directory.

        Args:
            source: A name in the current directory.
            destination: A directory in the current one to copy it into, or else the copy's name. Not a path.
        """
        target, name, shown = self._destination(source, destination)
        original = self._here[source]
        self._check_room(tree.count(original), tree.size(original))
        target[name] = deepcopy(original)
        return {"result": f"Copied '{source}' to '{shown}'"}

    @tool(irreversible=True)
    def rm(self, file_name: str) -> dict[str, str]:
        """Delete a file, or a directory with all its contents.

        Args:
            file_name: A name in the current directory.
        """
        self._entry(file_name)
        del self._here[file_name]
        return {"result": f"Deleted '{file_name}'"}

    @tool
    def rmdir(self, dir_name: str) -> dict[str, str]:
        """Delete an empty directory.

        Args:
            dir_name: A directory in the current one.
        """
        if self._directory(dir_name):
            raise ToolError("directory_not_empty", "'{name}' is not empty", name=dir_name)
        return self.rm(dir_name)

    def compared_state(self) -> object:
        """Every folder, and every file's exact text. Their order and the working directory are left out."""
        return self.root

    def validate(self) -> None:
        if tree.depth(self.root) - 1 > MAX_DEPTH:
            raise ValueError(f"root: directories can be nested at most {MAX_DEPTH} deep")
        if tree.count(self.root) > MAX_ENTRIES:
            raise ValueError(f"root: there can be at most {MAX_ENTRIES - 1} files and directories in it")
        if tree.size(self.root) > MAX_BYTES:
            raise ValueError(f"root: the files can hold at most {MAX_BYTES} bytes in all")
        names = [("root_name", self.root_name), *(("root", path[-1]) for path, _ in tree.walk(self.root))]
        for owner, name in names:
            if "/" in name or len(name) > MAX_NAME_CHARS or _is_reserved(name):
                raise ValueError(
                    f"{owner}: {clip(name)!r} is not a valid name. A name has 1 to {MAX_NAME_CHARS} "
                    f"characters, none of /{FORBIDDEN_CHARS}, and is not '.' or '..'"
                )
        if tree.directory_at(self.root, self.cwd) is None:
            raise ValueError(f"cwd: there is no directory {clip('/'.join(self.cwd))!r}")

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Whether the call destroyed a text that the user had and should keep, with no copy of it left."""
        now, original = tree.files(self.root), tree.files(start.root)
        lost = (Counter(original.values()) & Counter(tree.files(goal.root).values())) - Counter(now.values())
        return any(
            # Empty files are all alike, so only its path makes one the user's.
            text in lost and now.get(path) != text and (text or path in original)
            for path, text in tree.files(before.root).items()
        )

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        # A listing's order and path prefixes depend on the route, as does which file is compared to which.
        if tool in ("ls", "find"):
            (paths,) = result.values()
            # A search that finds nothing does not show that a directory is empty.
            return ("names", *sorted(path.rpartition("/")[2] for path in paths)) if paths else None
        if tool in ("cat", "tail"):
            (text,) = result.values()
            return "lines", *text.splitlines()
        if tool == "diff":
            return "differences", *sorted(line[2:] for line in result["diff_lines"].splitlines())
        return None

    @property
    def _path(self) -> str:
        return "/".join(["", self.root_name, *self.cwd])

    @property
    def _here(self) -> Directory:
        here = tree.directory_at(self.root, self.cwd)
        assert here is not None  # tools act only below the current directory, so it can't vanish
        return here

    def _entry(self, name: str) -> Node:
        if name in self._here:
            return self._here[name]
        if "/" in name:
            raise ToolError("path_not_allowed", NOT_FOUND, name=name)
        raise ToolError(
            "not_found", NOT_FOUND, name=name, directory=self._path, nearest=nearest(name, self._here)
        )

    def _read(self, name: str) -> str:
        node = self._entry(name)
        if not isinstance(node, str):
            raise ToolError("not_a_file", "'{name}' is not a file", name=name)
        return node

    def _directory(self, name: str) -> Directory:
        node = self._entry(name)
        if isinstance(node, str):
            raise ToolError("not_a_directory", NOT_A_DIRECTORY, name=name)
        return node

    def _create(self, name: str, node: Node) -> None:
        if "/" in name:
            raise ToolError("path_not_allowed", BAD_NAME, name=name)
        _check_name(name)
        if name in self._here:
            raise ToolError("already_exists", EXISTS, name=name)
        _check_depth(len(self.cwd) + tree.depth(node))
        self._check_room(entries=1, size=0)
        self._here[name] = node

    def _destination(self, source: str, destination: str) -> tuple[Directory, str, str]:
        """The target of a move or a copy: the directory, the name in it, and the path to report."""
        node = self._entry(source)
        if "/" in destination or destination in (".", ".."):
            raise ToolError("destination_is_path", BAD_NAME, name=destination)
        target = self._here.get(destination)
        if target is None:
            _check_name(destination)
            return self._here, destination, destination
        if isinstance(target, str):
            raise ToolError("destination_is_file", NOT_A_DIRECTORY, name=destination)
        if destination == source:
            raise ToolError("into_itself", "'{name}' is not a valid destination", name=source)
        if source in target:
            raise ToolError("already_exists", EXISTS, name=f"{destination}/{source}")
        _check_depth(len(self.cwd) + 1 + tree.depth(node))
        return target, source, f"{destination}/{source}"

    def _check_room(self, entries: int, size: int) -> None:
        if tree.count(self.root) + entries > MAX_ENTRIES or tree.size(self.root) + size > MAX_BYTES:
            raise ToolError("disk_full", NO_SPACE, entries=MAX_ENTRIES, size=MAX_BYTES)


def _check_name(name: str) -> None:
    if len(name) > MAX_NAME_CHARS:
        raise ToolError("name_too_long", BAD_NAME, name=name, limit=MAX_NAME_CHARS)
    if _is_reserved(name):
        raise ToolError("invalid_name", BAD_NAME, name=name, forbidden=" ".join(FORBIDDEN_CHARS))


def _is_reserved(name: str) -> bool:
    return name in ("", ".", "..") or any(char in name for char in FORBIDDEN_CHARS)


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ToolError("nested_too_deep", NO_SPACE, limit=MAX_DEPTH)
