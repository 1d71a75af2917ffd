"""Multi-turn rollouts, in the form that TRL's `rollout_func` hook expects."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import Any

from envtune_gym.agents.driver import Transcript, play
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines import ranks
from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.playing import playing
from envtune_gym.baselines.recipe import Recipe

# An episode, and the env that it was played on.
Played = tuple[EnvSettings, Transcript]


class Rollouts:
    """Plays one episode for each of TRL's prompts.

    TRL hands over the prompts alone, each already repeated for its group. So a prompt is just the
    number of a task in this run, and equal prompts get the same task.

    Args:
        on_batch: Receives each batch's episodes, those of every process.
    """

    def __init__(
        self, recipe: Recipe, on_batch: Callable[[list[Played]], None], variances: Sequence[float] = ()
    ) -> None:
        self._recipe = recipe
        self._on_batch = on_batch
        self.mix = TaskMix(recipe, variances)

    def __call__(self, prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
        mix, size = self.mix, self._recipe.training.rollout_batch
        jobs = [(int(prompt), mix.source(int(prompt))) for prompt in prompts]
        task_ids = {number: mix.task_id(source, number) for number, source in set(jobs)}
        # A group may span two processes, whose samples must differ.
        seed = Random(f"{self._recipe.seed}/{prompts[0]}").getrandbits(63) + ranks.rank()
        transcripts, traces = [], []
        with playing(trainer, self._recipe.sampling, seed, vllm=trainer.use_vllm) as policy:
            for start in range(0, len(jobs), size):
                batch = jobs[start : start + size]
                envs = [mix.env(source, row) for row, (_, source) in enumerate(batch)]
                transcripts += play(envs, [task_ids[number] for number, _ in batch], policy)
                traces += policy.traces

        everyone = ranks.gather([(*job, t) for job, t in zip(jobs, transcripts, strict=True)])
        mix.note([(number, source, t.reward) for number, source, t in everyone if not t.user_error])
        self._on_batch([(mix.settings[source], t) for _, source, t in everyone])
        trainer.note_sampled(traces)
        return {
            "prompt_ids": [trace.prompt for trace in traces],
            "completion_ids": [trace.completion for trace in traces],
            "logprobs": [trace.logprobs for trace in traces],
            "env_mask": [
                [0] * len(trace.sampled) if transcript.user_error else trace.sampled
                for trace, transcript in zip(traces, transcripts, strict=True)
            ],
            "env_reward": rewards([t for *_, t in everyone])[ranks.rank() * len(jobs) :][: len(jobs)],
        }


def rewards(transcripts: Sequence[Transcript]) -> list[float]:
    """An episode whose user failed gets the mean of its task's others, so that it shifts no advantage."""

    def stand_in(task_id: str) -> float:
        return fmean([t.reward for t in transcripts if t.task_id == task_id and not t.user_error] or [0.0])

    return [stand_in(t.task_id) if t.user_error else t.reward for t in transcripts]


def env_reward(env_reward: list[float], **_: Any) -> list[float]:
    """TRL's reward function: it passes on what the envs paid during the rollout."""
    return env_reward
