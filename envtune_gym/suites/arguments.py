"""Checks on the arguments that all benchmarks take."""

from envtune_gym.errors import UsageError, check_choice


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
