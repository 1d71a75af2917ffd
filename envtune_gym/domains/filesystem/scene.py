"""What the kinds of request share: choosing files and folders, naming them, and getting to them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from envtune_gym.core.world import Call, Outcome
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory, Path
from envtune_gym.domains.filesystem.worlds import FILLER_SUFFIX, sample_world
from envtune_gym.generation.blueprint import Scene, Setting
from envtune_gym.generation.request import Gap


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


class FileScene(Scene[FileSystem]):
    """A file system in the course of a generated conversation.

    Requests name folders outright, never as "the current directory": an agent that looked around
    may well be somewhere other than the reference solution is.
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._original = dict(tree.walk(self.domain.copy().root))
        self._visited: set[Path] = set()

    def sample(self) -> FileSystem:
        return sample_world(self.draw, self.level, self.padded)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        self._visited.update(tuple(self.domain.cwd[:end]) for end in range(len(self.domain.cwd) + 1))

    def untouched(self, place: Place, name: str) -> bool:
        """Whether an entry is as it was at the start.

        Only such an entry may be deleted. Otherwise an agent that skipped the earlier work on it
        would be let off.
        """
        return self._original.get((*place.path, name)) == place.entries[name]

    def all_files(self) -> dict[Path, str]:
        found = tree.walk(self.domain.root)
        return {path: node for path, node in found if isinstance(node, str) and _of_interest(path[-1])}

    def place(self, suits: Callable[[Place], object] = lambda place: True) -> Place | None:
        """A folder that `suits`, by preference the one that the conversation is in."""
        paths: list[Path] = [()]
        if self.level > 0:
            paths += [path for path, node in tree.walk(self.domain.root) if isinstance(node, dict)]
            self.draw.shuffle(paths)
        if self._visited and self.draw.chance(0.85):
            paths.insert(0, tuple(self.domain.cwd))
        return next(filter(suits, map(self.place_at, paths)), None)

    def file(self, suits: Callable[[File], object] = lambda file: True) -> File | None:
        """A file that `suits`, often the one that the last request was about."""
        if self.subject and self.draw.chance(0.5):
            last = self._file_in(self.place_at(self.subject[:-1]), self.subject[-1])
            if suits(last):
                return last._replace(phrase="that file")

        def candidates(place: Place) -> list[File]:
            return [file for name in place.files if suits(file := self._file_in(place, name))]

        place = self.place(candidates)
        return self.draw.choice(candidates(place)) if place else None

    def place_at(self, path: Path) -> Place:
        entries = tree.directory_at(self.domain.root, path)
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
        here = tuple(self.domain.cwd)
        shared = max(end for end in range(len(here) + 1) if here[:end] == path[:end])
        steps = min([".."] * (len(here) - shared) + list(path[shared:]), ["/", *path], key=len)
        return [Call("cd", {"folder": step}, incidental=True) for step in steps]

    def _file_in(self, place: Place, name: str) -> File:
        return File(place, name, str(place.entries[name]), f"'{name}'{place.where}")


def _of_interest(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(FILLER_SUFFIX)
