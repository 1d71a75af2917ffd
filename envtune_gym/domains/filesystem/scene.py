"""What the kinds of request share: choosing files and folders, naming them, and getting to them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Outcome, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory, Path
from envtune_gym.domains.filesystem.worlds import FILLER_SUFFIX, OLD_PREFIX, file_name, sample_world

UNITS = {"l": "lines", "w": "words", "c": "characters"}
# Each can show all that a file says, from which any question about it could be answered.
READERS = ("cat", "tail", "grep", "sort", "diff")
WRITERS = ("touch", "echo")
_IN_CONTEXT = ("that file", "the file")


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
        return [*self.route, call(tool, **arguments)]

    def file(self, name: str) -> "File":
        return File(self, name, str(self.entries[name]), f"'{name}'{self.where}")


class File(NamedTuple):
    """A file that a request is about.

    Attributes:
        phrase: How the user refers to it, such as "'plan.md' in the 'travel' folder" or "that file".
        vague: A phrase that fits other files just as well, or empty if there is none.
    """

    place: Place
    name: str
    text: str
    phrase: str
    vague: str = ""

    @property
    def path(self) -> Path:
        return (*self.place.path, self.name)

    @property
    def destinations(self) -> list[str]:
        """The folders beside it that have no entry of its name."""
        return [name for name in self.place.folders if self.name not in self.place.entries[name]]

    @property
    def ending(self) -> str:
        return f".{self.name.partition('.')[2]}"


class FileScene(Scene[FileSystem]):
    """A file system in the course of a generated conversation.

    Requests name folders outright, never as "the current directory": an agent that looked around
    may well be somewhere other than the reference solution is. A request's subject is a file's path.

    Attributes:
        last: What came of the final call of the request just before, if that was in this domain.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self._original = dict(tree.walk(self.state.copy().root))
        self._visited: set[Path] = set()
        self._known: set[str] = set()
        self._listed: set[Path] = set()
        self._names: set[str] = set()
        self.last: Outcome | None = None

    def sample(self) -> FileSystem:
        return sample_world(self.draw, self.user, self.level, self.padded)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        self._visited.update(tuple(self.state.cwd[:end]) for end in range(len(self.state.cwd) + 1))
        self.last = outcomes[-1] if outcomes and not outcomes[-1].call.prerequisite else None
        for outcome in outcomes:
            self._names.update(map(str, outcome.call.arguments.values()))
            if outcome.call.name == "ls":  # no request moves on after one
                self._listed.add(tuple(self.state.cwd))
            elif outcome.call.name == "find":
                self._names.update(path.rpartition("/")[2] for path in outcome.record()["result"]["matches"])
            elif outcome.call.name == "cat":
                self._known.add(outcome.record()["result"]["file_content"])
            elif outcome.call.name == "echo":
                self._known.add(outcome.call.arguments["content"])

    def came_up(self, name: str) -> bool:
        """Whether an earlier request had to do with a file or folder of this name."""
        return name in self._names

    def unread(self, text: str) -> bool:
        """It is not empty, and the agent has neither read nor written it, so can't answer from memory."""
        return bool(text) and text not in self._known

    def just_did(self, *tools: str) -> Outcome | None:
        return self.last if self.last and self.last.call.name in tools else None

    @property
    def here(self) -> Place:
        """Where the reference calls so far have ended."""
        return self.place_at(tuple(self.state.cwd))

    def visited(self, path: Path) -> bool:
        return path in self._visited

    def readers(self, *others: str) -> tuple[str, ...]:
        """What to withhold from a question about a file. At level 0 that would be every tool shown."""
        return (*READERS, *others) if self.level else ()

    def name_like(self, file: File) -> str:
        """A new name with the extension of `file`."""
        return file_name(self.draw).partition(".")[0] + file.ending

    def telling(self, file: File, tool: str, /, **options: Any) -> bool:
        """It is `unread`, and no file with other contents gives the same result."""
        if not self.unread(file.text):
            return False
        wanted = view(file.text, tool, **options)
        texts = (node for _, node in tree.walk(self.state.root) if isinstance(node, str))
        others = dict.fromkeys(text for text in texts if text != file.text)
        return all(view(text, tool, **options) != wanted for text in others)

    def untouched(self, place: Place, name: str) -> bool:
        """Whether an entry is as it was at the start.

        Only such an entry may be deleted. Otherwise an agent that skipped the earlier work on it
        would be let off.
        """
        return self._original.get((*place.path, name)) == place.entries[name]

    def all_files(self) -> dict[Path, str]:
        return {path: text for path, text in tree.files(self.state.root).items() if _of_interest(path[-1])}

    def place(self, suits: Callable[[Place], object] = lambda place: True) -> Place | None:
        """A folder that `suits`, by preference the one that the conversation is in."""
        paths: list[Path] = [()]
        if self.level > 0:
            paths += [path for path, node in tree.walk(self.state.root) if isinstance(node, dict)]
            self.draw.shuffle(paths)
        if self.level == 2 and self.draw.chance(0.7):  # a nested folder takes three calls to reach
            paths.sort(key=lambda path: len(path) > 1)
        # Most of BFCL's turns need no change of directory. Level 1 opens with one, as its prerequisite.
        stay = 0.9 if not self.opening else 0.4 if self.level > 1 else 0
        if self.draw.chance(stay):
            paths.insert(0, tuple(self.state.cwd))
        return next(filter(suits, map(self.place_at, paths)), None)

    def file(self, suits: Callable[[File], object] = lambda file: True, loosely: bool = True) -> File | None:
        """A file that `suits`, often the one that the last request was about.

        Args:
            loosely: The user may leave its name out, where the conversation or its folder settles it.
        """
        if self.subject and self.draw.chance(0.5):
            last = self.place_at(self.subject[:-1]).file(self.subject[-1])
            if suits(last):
                return last._replace(phrase=self.draw.choice(_IN_CONTEXT)) if loosely else last

        def candidates(place: Place) -> list[File]:
            return [file for name in place.files if suits(file := place.file(name))]

        place = self.place(candidates)
        if place is None:
            return None
        file = self.draw.choice(candidates(place))
        return self.loosened(file) if loosely else file

    def loosened(self, file: File) -> File:
        """Try a loose phrase on it. That is its `phrase` if it fits no other file, or else `vague`.

        So a request's words do not show whether it lacks something. Only the folder does.
        """
        place = file.place
        ending = file.ending if self.draw.chance(0.6) else ""
        loose = f"the '{ending}' file{place.where}" if ending else f"the file{place.where}"
        fits = [name for name, node in place.entries.items() if isinstance(node, str) and name.endswith(ending)]
        if len(fits) == 1 and self.level > 1:
            return file._replace(place=self.listed(place), phrase=loose)
        if self.level > 1 and self.draw.chance(0.5):
            file = file._replace(phrase=f"the file {file.phrase}")
        # An agent might fairly pass over an old version, or take the file that was talked about.
        current = [name for name in fits if _of_interest(name) and not name.startswith(OLD_PREFIX)]
        if len(current) > 1 and not any(map(self.came_up, fits)):
            return file._replace(vague=loose)
        if self.opening and len(place.files) > 1:
            return file._replace(vague=self.draw.choice(_IN_CONTEXT))
        return file

    def listed(self, place: Place) -> Place:
        """With a look at its entries on the way, unless there has been one."""
        look = prerequisite("ls")
        if place.path in self._listed or look in place.route:
            return place
        return place._replace(route=[*place.route, look])

    def place_at(self, path: Path) -> Place:
        entries = tree.directory_at(self.state.root, path)
        assert entries is not None
        route = self.route_to(path)
        if self.level == 0:
            return Place(path, entries, "", route)
        if not path:
            return Place(path, entries, " in the top directory", route)
        if path[:-1] and path[:-1] not in self._visited:
            # The request names the folder alone, so the way there has to be looked up.
            route.insert(0, prerequisite("find", path="/", name=path[-1]))
        return Place(path, entries, f" in the '{path[-1]}' folder", route)

    def route_to(self, path: Path) -> list[Call]:
        here = tuple(self.state.cwd)
        shared = max(end for end in range(len(here) + 1) if here[:end] == path[:end])
        steps = min([".."] * (len(here) - shared) + list(path[shared:]), ["/", *path], key=len)
        return [prerequisite("cd", folder=step) for step in steps]


def view(text: str, tool: str, /, **options: Any) -> Any:
    """What a tool that reads one file gives for this text."""
    return getattr(FileSystem("", {"file": text}), tool)("file", **options)


def write_new(name: str, content: str) -> list[Call]:
    """The calls that make a file with this text in the current directory."""
    return [prerequisite("touch", file_name=name), call("echo", content=content, file_name=name)]


def _of_interest(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(FILLER_SUFFIX)
