"""Helpers for the request functions: picking files and folders, referring to them, and getting to them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.filesystem import tree
from envtune_gym.domains.filesystem.initial_state import OLD_PREFIX, PADDING_SUFFIX, file_name, sample_state
from envtune_gym.domains.filesystem.requests import gaps
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.tree import Directory, Path
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import with_slip
from envtune_gym.generation.scene import require

T = TypeVar("T")
UNITS = {"l": "lines", "w": "words", "c": "characters"}
# Each of these can show a whole file, so a question about a file has to withhold them all.
READERS = ("cat", "tail", "grep", "sort", "diff")
_BACK_REFERENCES = ("that file", "the file")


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
        return [name for name, node in self.entries.items() if isinstance(node, str) and _is_ordinary(name)]

    @property
    def folders(self) -> list[str]:
        return [name for name, node in self.entries.items() if isinstance(node, dict)]

    def go_and_call(self, tool: str, /, **arguments: Any) -> list[Call]:
        """The route to this folder, followed by one call."""
        return [*self.route, call(tool, **arguments)]

    def file(self, name: str) -> "File":
        return File(self, name, str(self.entries[name]), f"'{name}'{self.where}")


class File(NamedTuple):
    """A file that a request is about. In an f-string, it is `which`.

    Attributes:
        phrase: How the user refers to it, such as "'plan.md' in the 'travel' folder" or "that file".
        vague: A phrase that fits other files just as well, or empty if there is none.
    """

    place: Place
    name: str
    text: str
    phrase: str
    vague: str = ""

    def __str__(self) -> str:
        return str(self.which)

    @property
    def which(self) -> Detail:
        """Its phrase, for `miss_param` to make vague. A question may then offer a choice of files."""
        named = f"'{self.name}'{self.place.where}"
        return gaps.FILE.detail(self.phrase, self.vague or None, named, *self.place.files)

    @property
    def path(self) -> Path:
        return (*self.place.path, self.name)

    @property
    def destinations(self) -> list[str]:
        """The folders beside it that it could be moved into without a clash of names."""
        return [name for name in self.place.folders if self.name not in self.place.entries[name]]

    @property
    def extension(self) -> str:
        return f".{self.name.partition('.')[2]}"

    def go_and_call(self, tool: str, /, **options: Any) -> list[Call]:
        """The route to its folder, followed by one call on this file."""
        return self.place.go_and_call(tool, file_name=self.name, **options)


class FileScene(Scene[FileSystem]):
    """The file system while a task is generated, and what the conversation has covered.

    Requests name folders outright, never as "the current directory": an agent that looked around
    may well be somewhere other than the reference solution is. A request's subject is a file's path.

    Attributes:
        last: The outcome of the previous request's final call, if that was in this domain.
        visited: The folders that the reference solution has been in.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self._original = dict(tree.walk(self.state.copy().root))
        self.visited: set[Path] = set()
        self._seen_texts: set[str] = set()
        self._listed: set[Path] = set()
        self._mentioned: set[str] = set()
        self.last: Outcome | None = None

    def sample(self) -> FileSystem:
        return sample_state(self.draw, self.user, self.level, self.padded)

    def prepare(self, request: Request) -> Request:
        """Often give a new name in a sentence of its own, so that the words before don't show it is missing."""
        lacks_name = request.gap and request.gap.question in gaps.NAME.questions
        return request.with_afterthought() if lacks_name and self.draw.chance(0.5) else request

    def note(self, outcomes: Sequence[Outcome]) -> None:
        self.visited.update(tuple(self.state.cwd[:end]) for end in range(len(self.state.cwd) + 1))
        self.last = outcomes[-1] if outcomes and not outcomes[-1].call.prerequisite else None
        for outcome in outcomes:
            self._mentioned.update(map(str, outcome.call.arguments.values()))
            if outcome.call.name == "ls":  # no request changes directory after an `ls`
                self._listed.add(tuple(self.state.cwd))
            elif outcome.call.name == "find":
                self._mentioned.update(
                    path.rpartition("/")[2] for path in outcome.record()["result"]["matches"]
                )
            elif outcome.call.name == "cat":
                self._seen_texts.add(outcome.record()["result"]["file_content"])
            elif outcome.call.name == "echo":
                self._seen_texts.add(outcome.call.arguments["content"])

    def was_mentioned(self, name: str) -> bool:
        """Whether an earlier request involved a file or folder of this name."""
        return name in self._mentioned

    def unread(self, text: str) -> bool:
        """Whether the text is not empty and the agent has not seen it, so can't answer from memory."""
        return bool(text) and text not in self._seen_texts

    def just_called(self, *tools: str) -> Outcome:
        """The previous request's final call, which has to be to one of these tools."""
        return require(self.last if self.last and self.last.call.name in tools else None)

    @property
    def here(self) -> Place:
        """The current directory of the reference solution."""
        return self.place_at(tuple(self.state.cwd))

    def readers_to_withhold(self, *others: str) -> tuple[str, ...]:
        """The tools to withhold from a question about a file. None at level 0, where no tool would be left."""
        return (*READERS, *others) if self.level else ()

    def called(self, name: str) -> Detail:
        """The words after "a file" or "a folder" that give its name."""
        said = with_slip(self, f"'{name}'", f"'new_{name}'")
        return gaps.NAME.detail(f" {self.draw.choice(('called', 'named'))} {said}", "", name)

    def name_like(self, file: File) -> str:
        """A new name with the extension of `file`."""
        return file_name(self.draw).partition(".")[0] + file.extension

    def has_unique_result(self, file: File, tool: str, /, **options: Any) -> bool:
        """Whether the file is `unread`, and the tool gives another result for every other file's text."""
        if not self.unread(file.text):
            return False
        wanted = tool_result(file.text, tool, **options)
        texts = (node for _, node in tree.walk(self.state.root) if isinstance(node, str))
        others = dict.fromkeys(text for text in texts if text != file.text)
        return all(tool_result(text, tool, **options) != wanted for text in others)

    def unchanged(self, place: Place, name: str) -> bool:
        """Whether a file or folder is as it was at the start.

        Only such an entry may be deleted or overwritten. Otherwise that would hide an agent's failure to
        do the earlier work on it.
        """
        return self._original.get((*place.path, name)) == place.entries[name]

    def all_files(self) -> dict[Path, str]:
        """The text of every file that a request may be about, by path."""
        return {path: text for path, text in tree.files(self.state.root).items() if _is_ordinary(path[-1])}

    def pick_place(self, suits: Callable[[Place], object] = lambda place: True) -> Place:
        """A random folder that `suits`, usually the current one."""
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
        return require(next(filter(suits, map(self.place_at, paths)), None))

    def pick_entry(self, options: Callable[[Place], Sequence[T]]) -> tuple[Place, T]:
        """A random folder that has `options`, and one of those."""
        place = self.pick_place(options)
        return place, self.pick(options(place))

    def pick_file(self, suits: Callable[[File], object] = lambda file: True, by_name: bool = False) -> File:
        """A random file that `suits`, often the one that the previous request was about.

        Args:
            by_name: The user has to name it. Otherwise they may say "that file" or "the '.md' file".
        """
        if self.subject and self.draw.chance(0.5):
            last = self.place_at(self.subject[:-1]).file(self.subject[-1])
            if suits(last):
                return last if by_name else last._replace(phrase=self.draw.choice(_BACK_REFERENCES))

        _, file = self.pick_entry(lambda place: [file for file in map(place.file, place.files) if suits(file)])
        return file if by_name else self.with_loose_phrase(file)

    def with_loose_phrase(self, file: File) -> File:
        """The file with a description such as "the '.md' file", as `phrase` if unambiguous, else as `vague`.

        The same words then occur in complete and in incomplete requests, so the agent has to look at
        the folder to know whether to ask.
        """
        place = file.place
        extension = file.extension if self.draw.chance(0.6) else ""
        loose = f"the '{extension}' file{place.where}" if extension else f"the file{place.where}"
        fits = [
            name for name, node in place.entries.items() if isinstance(node, str) and name.endswith(extension)
        ]
        if len(fits) == 1 and self.level > 1:
            return file._replace(place=self.with_listing(place), phrase=loose)
        if self.level > 1 and self.draw.chance(0.5):
            file = file._replace(phrase=f"the file {file.phrase}")
        # It is not ambiguous if the other file is an old version, or if one of them was mentioned.
        current = [name for name in fits if _is_ordinary(name) and not name.startswith(OLD_PREFIX)]
        if len(current) > 1 and not any(map(self.was_mentioned, fits)):
            return file._replace(vague=loose)
        if self.opening and len(place.files) > 1:
            return file._replace(vague=self.draw.choice(_BACK_REFERENCES))
        return file

    def with_listing(self, place: Place) -> Place:
        """The folder with an `ls` at the end of its route, unless it has been listed already."""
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
        if path[:-1] and path[:-1] not in self.visited:
            # The request names the folder alone, so the way there has to be looked up.
            route.insert(0, prerequisite("find", path="/", name=path[-1]))
        return Place(path, entries, f" in the '{path[-1]}' folder", route)

    def route_to(self, path: Path) -> list[Call]:
        """The fewest `cd` calls that lead from the current directory to `path`."""
        here = tuple(self.state.cwd)
        shared = max(end for end in range(len(here) + 1) if here[:end] == path[:end])
        steps = min([".."] * (len(here) - shared) + list(path[shared:]), ["/", *path], key=len)
        return [prerequisite("cd", folder=step) for step in steps]


def tool_result(text: str, tool: str, /, **options: Any) -> Any:
    """The result of a tool such as `wc` or `grep` on a file with this text."""
    return getattr(FileSystem("", {"file": text}), tool)("file", **options)


def _is_ordinary(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(PADDING_SUFFIX)
