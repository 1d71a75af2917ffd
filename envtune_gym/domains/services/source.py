"""The tasks of `EnvTune/Services-v0`. An id names its service, as in `Services+clinic/train/L2/base/0`."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

from envtune_gym.core.perturbation_ids import split_id
from envtune_gym.core.task import Task, TaskSource
from envtune_gym.domains.services.loading import SpecFile, builtin_services, find_spec, load_service
from envtune_gym.errors import UsageError
from envtune_gym.generation.source import GeneratedTasks, generated_or_file

_Service: TypeAlias = str | os.PathLike[str]


def service_tasks(
    split: str | None = None,
    variant: str | None = None,
    level: int | None = None,
    task_file: str | os.PathLike[str] | None = None,
    scoring: str = "strict",
    service: _Service | Sequence[_Service] | None = None,
    perturb: Sequence[str] | None = None,
) -> TaskSource:
    """By default, a split has the services that are its own."""
    ours = builtin_services()
    if service is None:
        service = [name for name in ours if ours[name] == (split if split in ours.values() else "train")]
    files = tuple(map(find_spec, service if isinstance(service, list | tuple) else [service]))  # type: ignore[arg-type]
    if not files:
        raise UsageError("service is empty. Name at least one, or leave it out.")
    for file in files:
        if file.data:
            load_service(file)
        elif ours[file.name] != "train" and task_file is None:
            split = _check_split(file.name, split or ours[file.name])
    source = generated_or_file(
        ServiceTasks, "Services", (), task_file, scoring, perturb, split=split, variant=variant, level=level
    )
    return replace(source, files=files) if isinstance(source, ServiceTasks) else source


def _check_split(name: str, split: str) -> str:
    if (own := builtin_services().get(name, "train")) not in ("train", split):
        raise UsageError(f"The service {name!r} is held out, so that only split={own!r} has it.")
    return split


@cache
def _tasks_of(file: SpecFile, scoring: str) -> GeneratedTasks:
    return GeneratedTasks(f"Services+{file.name}", (load_service(file)[1],), scoring=scoring)


@dataclass(frozen=True)
class ServiceTasks(GeneratedTasks):
    files: tuple[SpecFile, ...] = ()

    def task_id(self, number: int) -> str:
        """The number also fixes the variant, so it is hashed, or each service might get just one."""
        file = self.files[zlib.crc32(str(number).encode()) % len(self.files)]
        return super().task_id(number).replace("/", f"+{file.name}/", 1)

    def load(self, task_id: str) -> Task:
        prefix, _, name = task_id.partition("/")[0].partition("+")
        file = next((file for file in self.files if file.name == name), None)
        if prefix != self.name or not (file or name in builtin_services()):
            raise UsageError(
                f"There is no task {task_id!r} here. Use an id that info['task_id'] gave, such as "
                f"{self.task_id(0)!r}. For a spec of your own, pass the same file, unchanged, as `service`."
            )
        tasks = _tasks_of(file or find_spec(name), self.scoring)
        _check_split(name, tasks.parse_id(split_id(task_id)[0]).split)
        return tasks.load(task_id)
