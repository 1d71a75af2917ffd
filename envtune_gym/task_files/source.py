"""A task file as a source for the env."""

import os
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from envtune_gym.core.task import Task
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.files import read_text
from envtune_gym.scoring.complete import SCORINGS
from envtune_gym.task_files.reading import BadField, build_task, check_solution, read_entry


class _Stored(NamedTuple):
    """A task that has been checked. It is kept as text, which takes far less memory."""

    number: int
    split: str | None
    line: str


class FileTasks:
    """The tasks of a file, or those of them that are marked with one split."""

    def __init__(self, path: str | os.PathLike[str], split: str | None = None, scoring: str = "strict") -> None:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"task_file={path!r} is not valid. Pass the path of a JSON Lines file.")
        self._path, self._split = Path(path).expanduser().absolute(), split or "all"
        self._scoring = scoring
        check_choice("scoring", scoring, SCORINGS)
        check_choice("split", self._split, ("train", "validation", "test", "all"))
        if not self.task_ids:
            fix = f'Mark some with "split": "{split}", or use the split "all".'
            raise UsageError(f"{self._path} has no tasks of the split {split!r}. {fix}")

    @cached_property
    def _stored(self) -> dict[str, _Stored]:
        return _checked(read_text(self._path), self._path, self._scoring)

    @cached_property
    def task_ids(self) -> tuple[str, ...]:
        return tuple(task_id for task_id, task in self._stored.items() if self._split in (task.split, "all"))

    def task_id(self, number: int) -> str:
        return self.task_ids[number % len(self.task_ids)]

    def load(self, task_id: str) -> Task:
        if task_id not in self._stored:
            raise UsageError(f"{self._path} has no task {task_id!r}. Use an id from env.unwrapped.task_ids.")
        return _build(self._stored[task_id].line, self._scoring)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled fork does not carry the whole file. It reads it again if it is ever reset."""
        return {"_path": self._path, "_split": self._split, "_scoring": self._scoring}


# Keyed by the text, so that the envs of a process check a file once, and never use a stale one.
@lru_cache(maxsize=4)
def _checked(text: str, path: Path, scoring: str) -> dict[str, _Stored]:
    """Every line is checked now, so that a bad one can't end a run hours later."""
    stored: dict[str, _Stored] = {}
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff")  # where files were joined, each may have brought its mark
        if not line.strip():
            continue
        try:
            entry = read_entry(line)
            if entry.id in stored:
                raise BadField("id", f"line {stored[entry.id].number} has it too. Give each task its own")
            check_solution(build_task(entry, scoring), entry)
        except BadField as error:
            field = f", {error.field}" if error.field else ""
            raise UsageError(f"{path}, line {number}{field}: {error}.") from None
        stored[entry.id] = _Stored(number, entry.split, line)
    if not stored:
        raise UsageError(f"{path} holds no tasks. `envtune export` writes a file to start from.")
    return stored


@lru_cache(maxsize=256)
def _build(line: str, scoring: str) -> Task:
    return build_task(read_entry(line), scoring)
