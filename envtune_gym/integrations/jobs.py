"""A task as a row of a TRL or verl dataset, from which any worker can rebuild the episode."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import EnvSettings, Reward, Settings
from envtune_gym.errors import UsageError, validating


class Job(Settings):
    """One task, and the env to play it on. It travels as JSON text, which a dataset's schema can't reshape."""

    format: Literal[1] = 1
    env: EnvSettings
    split: str
    task_id: str
    hints: bool
    reward: Reward

    def make(self) -> TextEnv:
        return self.env.make(self.split, hints=self.hints, reward=self.reward)


def write_jobs(env: EnvSettings, split: str, task_ids: Iterable[str], hints: bool, reward: Reward) -> list[str]:
    if "context_cleared" in env.make(split).reset(seed=0)[1]:
        raise UsageError(f"{env.id} clears the context in mid-episode, so it is for evaluation only.")
    if env.task_file:  # a worker has a working directory of its own
        env = env.model_copy(update={"task_file": str(Path(env.task_file).expanduser().resolve())})
    jobs = (Job(env=env, split=split, task_id=task_id, hints=hints, reward=reward) for task_id in task_ids)
    return [job.model_dump_json(exclude_none=True) for job in jobs]


def read_job(text: object, advice: str) -> Job:
    with validating(f"This is no task of format 1: {text!r:.120}, ", advice):
        return Job.model_validate_json(text if isinstance(text, str) else "")
