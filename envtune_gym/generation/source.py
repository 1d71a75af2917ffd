"""Generated tasks as a source for the env. A task's id holds all that is needed to make it again."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from envtune_gym.core.task import VARIANTS, Task
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.blueprint import Blueprint
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import generate

_SPLITS = ("train", "validation", "test")
_ID = re.compile(rf"(\w+)/({'|'.join(_SPLITS)})/L([0-3])/({'|'.join(VARIANTS)})/(?:0|[1-9][0-9]*)")


@dataclass(frozen=True)
class GeneratedTasks:
    """The unlimited tasks of one blueprint."""

    blueprint: Blueprint[Any]
    split: str = "train"
    variant: str = "base"
    level: int = 2

    def __post_init__(self) -> None:
        check_choice("split", self.split, _SPLITS)
        check_choice("variant", self.variant, (*VARIANTS, "all"))
        check_choice("level", self.level, range(4))

    @property
    def task_ids(self) -> None:
        return None

    def task_id(self, number: int) -> str:
        variant = VARIANTS[number % len(VARIANTS)] if self.variant == "all" else self.variant
        return f"{self.blueprint.name}/{self.split}/L{self.level}/{variant}/{number:d}"

    def load(self, task_id: str) -> Task:
        return _load(self.blueprint, task_id)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


# The rollouts of a GRPO group ask for the same task, each through an env of its own.
@lru_cache(maxsize=256)
def _load(blueprint: Blueprint[Any], task_id: str) -> Task:
    match = _ID.fullmatch(task_id)
    if match is None or match[1] != blueprint.name:
        raise UsageError(
            f"There is no task {task_id!r} here. Use an id that info['task_id'] gave, "
            f"such as '{blueprint.name}/train/L2/base/0'."
        )
    return generate(blueprint, task_id, Draw(task_id, test=match[2] == "test"), int(match[3]), match[4])
