"""Generated tasks as a source for the env. A task's id holds all that is needed to make it again."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from envtune_gym.core.perturbation_ids import checked_perturbations, perturbed_id, split_id
from envtune_gym.core.task import VARIANTS, Task, TaskSource
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.generator import SPLITS, TaskKey, generate
from envtune_gym.generation.spec import DomainSpec
from envtune_gym.registry import BUILTIN_DOMAINS, load_domain, registered_domain
from envtune_gym.scoring.complete import SCORINGS, completed

_ID = re.compile(rf"([\w+]+)/({'|'.join(SPLITS)})/L([0-3])/({'|'.join(VARIANTS)})/(?:0|[1-9][0-9]*)")


def domain_tasks(
    domain: str,
    split: str | None = None,
    variant: str | None = None,
    level: int | None = None,
    task_file: str | os.PathLike[str] | None = None,
    scoring: str = "strict",
    perturb: Sequence[str] | None = None,
) -> TaskSource:
    """The source of a registered domain's id: its own tasks, or else those of a file."""
    spec = load_domain(domain)
    return generated_or_file(
        GeneratedTasks,
        spec.name,
        (spec,),
        task_file,
        scoring,
        perturb,
        split=split,
        variant=variant,
        level=level,
    )


def mixed_tasks(
    split: str | None = None,
    variant: str | None = None,
    level: int | None = None,
    task_file: str | os.PathLike[str] | None = None,
    scoring: str = "strict",
    domains: Sequence[str] | None = None,
    perturb: Sequence[str] | None = None,
) -> TaskSource:
    """The source of `Mixed`, whose tasks span two of `domains`. By default, those are all the built-in ones."""
    if domains is None:
        domains = list(BUILTIN_DOMAINS)
    if not isinstance(domains, list | tuple) or not all(isinstance(name, str) for name in domains):
        raise UsageError(f"domains={domains!r} is not valid. Pass a list, such as ['filesystem', 'math'].")
    name, specs = _mix([load_domain(name) for name in domains])
    return generated_or_file(
        MixedTasks, name, specs, task_file, scoring, perturb, split=split, variant=variant, level=level
    )


def generated_or_file(
    kind: type["GeneratedTasks"],
    name: str,
    specs: tuple[DomainSpec, ...],
    task_file: str | os.PathLike[str] | None,
    scoring: str,
    perturb: Sequence[str] | None,
    **chosen: Any,
) -> TaskSource:
    given = {key: value for key, value in chosen.items() if value is not None}
    names = checked_perturbations(perturb)
    if task_file is None:
        return kind(name, specs, scoring=scoring, perturb=names, **given)
    if given.keys() - {"split"}:
        raise UsageError("A task_file's tasks are fixed, so they have no level or variant. Leave those out.")
    from envtune_gym.generation.perturbations.files import PerturbedFile
    from envtune_gym.task_files.source import FileTasks  # few runs need its schemas

    return PerturbedFile(FileTasks(task_file, given.get("split"), scoring), names)


def _mix(specs: Sequence[DomainSpec]) -> tuple[str, tuple[DomainSpec, ...]]:
    """The start of the ids of tasks on these domains, and the domains in a fixed order."""
    by_name = {spec.domain.name: spec for spec in specs}
    if len(by_name) < max(2, len(specs)):
        raise UsageError("Mixed needs two or more domains, each named once.")
    if by_name.keys() == BUILTIN_DOMAINS.keys():
        return "Mixed", tuple(by_name[name] for name in BUILTIN_DOMAINS)
    tool, count = Counter(tool for spec in specs for tool in spec.domain.tools).most_common(1)[0]
    if count > 1:
        owners = " and ".join(spec.name for spec in specs if tool in spec.domain.tools)
        raise UsageError(f"{owners} can't be mixed, as each has a tool called {tool!r}. Rename one.")
    ordered = tuple(sorted(specs, key=lambda spec: spec.name))
    return "+".join(["Mixed", *(spec.name for spec in ordered)]), ordered


@dataclass(frozen=True)
class GeneratedTasks:
    """The unlimited tasks of one domain."""

    name: str
    specs: tuple[DomainSpec, ...]
    split: str = "train"
    variant: str = "base"
    level: int = 2
    scoring: str = "strict"
    perturb: tuple[str, ...] = ()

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
        return perturbed_id(f"{self.name}/{self.split}/L{self.level}/{variant}/{number:d}", self.perturb)

    def load(self, task_id: str) -> Task:
        plain, names = split_id(task_id)
        key = self.parse_id(plain)
        return (
            _perturb(self.specs, key, self.scoring, names)
            if names
            else _generate(self.specs, key, self.scoring)
        )

    def parse_id(self, task_id: str) -> TaskKey:
        match = _ID.fullmatch(task_id)
        if match is None or match[1] != self.name:
            raise UsageError(
                f"There is no task {task_id!r} here. Use an id that info['task_id'] gave, "
                f"such as '{self.name}/train/L2/base/0'."
            )
        return TaskKey(task_id, match[2], int(match[3]), match[4])


class MixedTasks(GeneratedTasks):
    """Tasks on two of several domains. An id names those, as in `Mixed+Math+Travel/train/L2/base/0`."""

    def load(self, task_id: str) -> Task:
        name = task_id.partition("/")[0]
        if name != self.name and name.partition("+")[0] == "Mixed":
            specs = [registered_domain(each) for each in name.split("+")[1:] or BUILTIN_DOMAINS]
            if not all(specs):
                raise UsageError(
                    f"{task_id!r} needs a domain that is not registered. Add its module to `domains`."
                )
            return GeneratedTasks(*_mix(list(filter(None, specs))), scoring=self.scoring).load(task_id)
        return super().load(task_id)


# The rollouts of a GRPO group ask for the same task, each through an env of its own.
@lru_cache(maxsize=256)
def _generate(specs: tuple[DomainSpec, ...], key: TaskKey, scoring: str) -> Task:
    task = generate(specs, key)
    return completed(task) if scoring == "complete" else task


@lru_cache(maxsize=256)
def _perturb(specs: tuple[DomainSpec, ...], key: TaskKey, scoring: str, names: tuple[str, ...]) -> Task:
    from envtune_gym.generation.perturbations.transform import perturbed  # a plain run need not wait for it

    return perturbed(_generate(specs, key, scoring), names)
