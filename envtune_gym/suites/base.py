"""What the task sources of all benchmarks share: a list of task ids, and checks on arguments."""

from envtune_gym.errors import UsageError, check_choice


class BenchmarkTasks:
    """A `TaskSource` with a fixed list of tasks. A subclass sets `task_ids` and defines `load`."""

    task_ids: tuple[str, ...]

    def task_id(self, number: int) -> str:
        return self.task_ids[number % len(self.task_ids)]


def check_scoring(scoring: object) -> None:
    """For every benchmark but BFCL's multi-turn tasks."""
    if isinstance(scoring, str) and scoring == "complete":
        raise UsageError(
            "scoring='complete' is for generated tasks, task files and EnvTune/BFCL-v0. This benchmark's data "
            "lacks what it checks. Use 'strict' or 'official'."
        )
    check_choice("scoring", scoring, ("strict", "official"))


def check_unsplit(split: object) -> None:
    if split not in ("all", "test"):
        raise UsageError(f"split={split!r} is not valid. This benchmark is only a test: use 'all' or 'test'.")


def no_such_task(task_id: str) -> UsageError:
    return UsageError(f"The task {task_id!r} does not exist. Use an id from env.unwrapped.task_ids.")
