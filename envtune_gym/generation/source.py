"""Generated tasks as a source for the env. A task's id holds all that is needed to make it again."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from envtune_gym.core.task import VARIANTS, Task, TaskSource
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.blueprint import Blueprint
from envtune_gym.generation.generator import SPLITS, Order, generate
from envtune_gym.scoring.complete import SCORINGS, completed

_ID = re.compile(rf"(\w+)/({'|'.join(SPLITS)})/L([0-3])/({'|'.join(VARIANTS)})/(?:0|[1-9][0-9]*)")


def tasks_of(
    name: str,
    blueprints: tuple[Blueprint[Any], ...],
    /,
    split: str | None = None,
    variant: str | None = None,
    level: int | None = None,
    task_file: str | os.PathLike[str] | None = None,
    scoring: str = "strict",
) -> TaskSource:
    """The source behind a generated id: its own tasks, or else those of a file."""
    if task_file is not None:
        if variant is not None or level is not None:
            raise UsageError(
                "A task_file's tasks are fixed, so they have no level or variant. Leave those out."
            )
        from envtune_gym.task_files.source import FileTasks  # few runs need its schemas

        return FileTasks(task_file, split, scoring)
    chosen: dict[str, Any] = {"split": split, "variant": variant, "level": level, "scoring": scoring}
    return GeneratedTasks(name, blueprints, **{key: v for key, v in chosen.items() if v is not None})


@dataclass(frozen=True)
class GeneratedTasks:
    """The unlimited tasks of one blueprint, or of any two of several."""

    name: str
    blueprints: tuple[Blueprint[Any], ...]
    split: str = "train"
    variant: str = "base"
    level: int = 2
    scoring: str = "strict"

    def __post_init__(self) -> None:
        check_choice("split", self.split, SPLITS)
        check_choice("variant", self.variant, (*VARIANTS, "all"))
        check_choice("level", self.level, range(4))
        check_choice("scoring", self.scoring, SCORINGS)

    @property
    def task_ids(self) -> None:
        return None

    def task_id(self, number: int) -> str:
        variant = VARIANTS[number % len(VARIANTS)] if self.variant == "all" else self.variant
        return f"{self.name}/{self.split}/L{self.level}/{variant}/{number:d}"

    def load(self, task_id: str) -> Task:
        return _generate(self.blueprints, self.order(task_id), self.scoring)

    def order(self, task_id: str) -> Order:
        match = _ID.fullmatch(task_id)
        if match is None or match[1] != self.name:
            raise UsageError(
                f"There is no task {task_id!r} here. Use an id that info['task_id'] gave, "
                f"such as '{self.name}/train/L2/base/0'."
            )
        return Order(task_id, match[2], int(match[3]), match[4])


# The rollouts of a GRPO group ask for the same task, each through an env of its own.
@lru_cache(maxsize=256)
def _generate(blueprints: tuple[Blueprint[Any], ...], order: Order, scoring: str) -> Task:
    task = generate(blueprints, order)
    return completed(task) if scoring == "complete" else task
