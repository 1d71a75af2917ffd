"""What the kinds of request share: choosing files and folders, naming them, and getting to them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from envtune_gym.core.world import Call, World
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.tree import Directory, Path
from envtune_gym.domains.filesystem.worlds import FILLER_SUFFIX, sample_world
from envtune_gym.generation.blueprint import Gap, Request
from envtune_gym.generation.draw import Draw


class Place(NamedTuple):
    """A folder that a request is about.

    Attributes:
        where: Such as " in the 'travel' folder"; empty at level 0, where all is in one place.
        route: The calls that lead there.
    """

    path: Path
    entries: Directory
    where: str
    route: list[Call]

    @property
    def files(self) -> list[str]:
        return [name for name, node in self.entries.items() if isinstance(node, str) and _of_interest(name)]

    @property
    def folders(self) -> list[str]:
        return [name for name, node in self.entries.items() if isinstance(node, dict)]

    def then(self, tool: str, /, **arguments: Any) -> list[Call]:
        """The route, and a call at its end."""
        return [*self.route, Call(tool, arguments)]


class File(NamedTuple):
    """A file that a request is about.

    Attributes:
        phrase: How the user refers to it, such as "'plan.md' in the 'travel' folder" or "that file".
    """

    place: Place
    name: str
    text: str
    phrase: str

    @property
    def path(self) -> Path:
        return (*self.place.path, self.name)

    def unnamed(self, wording: str) -> Gap | None:
        """`wording` with "one of the files" for `{file}`, if there are several that it could mean."""
        if len(self.place.files) < 2:
            return None
        vague = wording.format(file=f"one of the files{self.place.where}")
        return Gap(vague, "Which file do you mean?", f"I mean '{self.name}'.")


class FileScene:
    """A file system in the course of a generated conversation.

    Requests name folders outright, never as "the current directory": an agent that looked around
    may well be somewhere other than the reference solution is.
    """

    def __init__(self, draw: Draw, level: int, padded: bool) -> None:
        self.draw = draw
        self.level = level
        self.fs = sample_world(draw, level, padded)
        self.world = World((self.fs,))
        self._original = dict(tree.walk(self.fs.copy().root))
        self._visited: set[Path] = set()
        self._last_file: Path | None = None

    def note(self, request: Request) -> None:
        self._last_file = request.subject
        self._visited.update(tuple(self.fs.cwd[:end]) for end in range(len(self.fs.cwd) + 1))

    def untouched(self, place: Place, name: str) -> bool:
        """Whether an entry is as it was at the start.

        Only such an entry may be deleted. Otherwise an agent that skipped the earlier work on it
        would be let off.
        """
        return self._original.get((*place.path, name)) == place.entries[name]

    def all_files(self) -> dict[Path, str]:
        found = tree.walk(self.fs.root)
        return {path: node for path, node in found if isinstance(node, str) and _of_interest(path[-1])}

    def place(self, suits: Callable[[Place], object] = lambda place: True) -> Place | None:
        """A folder that `suits`, by preference the one that the conversation is in."""
        paths: list[Path] = [()]
        if self.level > 0:
            paths += [path for path, node in tree.walk(self.fs.root) if isinstance(node, dict)]
            self.draw.shuffle(paths)
        if self._visited and self.draw.chance(0.85):
            paths.insert(0, tuple(self.fs.cwd))
        return next(filter(suits, map(self.place_at, paths)), None)

    def file(self, suits: Callable[[File], object] = lambda file: True) -> File | None:
        """A file that `suits`, often the one that the last request was about."""
        if self._last_file and self.draw.chance(0.5):
            last = self._file_in(self.place_at(self._last_file[:-1]), self._last_file[-1])
            if suits(last):
                return last._replace(phrase="that file")

        def candidates(place: Place) -> list[File]:
            return [file for name in place.files if suits(file := self._file_in(place, name))]

        place = self.place(candidates)
        return self.draw.choice(candidates(place)) if place else None

    def place_at(self, path: Path) -> Place:
        entries = tree.directory_at(self.fs.root, path)
        assert entries is not None
        route = self.route_to(path)
        if self.level == 0:
            return Place(path, entries, "", route)
        if not path:
            return Place(path, entries, " in the top directory", route)
        if path[:-1] and path[:-1] not in self._visited:
            # The request names the folder alone, so the way there has to be looked up.
            route.insert(0, Call("find", {"path": "/", "name": path[-1]}, incidental=True))
        return Place(path, entries, f" in the '{path[-1]}' folder", route)

    def route_to(self, path: Path) -> list[Call]:
        here = tuple(self.fs.cwd)
        shared = max(end for end in range(len(here) + 1) if here[:end] == path[:end])
        steps = min([".."] * (len(here) - shared) + list(path[shared:]), ["/", *path], key=len)
        return [Call("cd", {"folder": step}, incidental=True) for step in steps]

    def _file_in(self, place: Place, name: str) -> File:
        return File(place, name, str(place.entries[name]), f"'{name}'{place.where}")


def _of_interest(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(FILLER_SUFFIX)
