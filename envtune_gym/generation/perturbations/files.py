"""The perturbed tasks of a task file."""

from dataclasses import dataclass

from envtune_gym.core.perturbation_ids import perturbed_id, split_id
from envtune_gym.core.task import Task, TaskSource
from envtune_gym.generation.perturbations.transform import perturbed


@dataclass(frozen=True)
class PerturbedFile:
    """Draws the file's tasks with these perturbations, and loads them with any."""

    file: TaskSource
    perturb: tuple[str, ...]

    @property
    def task_ids(self) -> list[str]:
        return [perturbed_id(plain, self.perturb) for plain in self.file.task_ids or ()]

    def task_id(self, number: int) -> str:
        return perturbed_id(self.file.task_id(number), self.perturb)

    def load(self, task_id: str) -> Task:
        plain, names = split_id(task_id)
        if not names or task_id in (self.file.task_ids or ()):  # a file's own id may end in any way
            return self.file.load(task_id)
        return perturbed(self.file.load(plain), names)
