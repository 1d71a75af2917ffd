"""Multi-turn rollouts, in the form that TRL's `rollout_func` hook expects."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import Any

from envtune_gym.agents.driver import Transcript, play
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.baselines.recipe import Recipe


class Rollouts:
    """Plays one episode for each of TRL's prompts.

    TRL hands over the prompts alone, each already repeated for its group. So a prompt is just the
    number of a task in this run, and equal prompts get the same task.

    Args:
        on_batch: Receives each batch's transcripts.
    """

    def __init__(self, recipe: Recipe, on_batch: Callable[[list[Transcript]], None]) -> None:
        training = recipe.training
        self._recipe = recipe
        self._on_batch = on_batch
        self._envs = [
            recipe.env.make("train", hints=training.hints, reward=training.reward)
            for _ in range(min(training.rollout_batch, training.episodes_per_step))
        ]
        self._suite: list[str] | None = self._envs[0].get_wrapper_attr("task_ids")

    def task_id(self, number: int) -> str:
        """A run goes through a finite suite in shuffled epochs, and otherwise draws new tasks."""
        if self._suite is None:
            return str(self._envs[0].reset(seed=self._recipe.seed * 2**32 + number)[1]["task_id"])
        epoch, index = divmod(number, len(self._suite))
        return Random(f"{self._recipe.seed}/{epoch}").sample(self._suite, len(self._suite))[index]

    def __call__(self, prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
        task_ids = {prompt: self.task_id(int(prompt)) for prompt in set(prompts)}
        model = trainer.model
        seed = Random(f"{self._recipe.seed}/{prompts[0]}").getrandbits(63)
        policy = LocalModelPolicy(model, trainer.processing_class, self._recipe.sampling, seed)
        # TRL leaves the model in training mode, where activation checkpointing switches the KV cache off.
        was_training = model.training
        model.eval()
        transcripts, traces = [], []
        try:
            for start in range(0, len(prompts), len(self._envs)):
                batch = prompts[start : start + len(self._envs)]
                transcripts += play(self._envs, [task_ids[prompt] for prompt in batch], policy)
                traces += policy.traces
        finally:
            model.train(was_training)
        self._on_batch(transcripts)
        return {
            "prompt_ids": [trace.prompt for trace in traces],
            "completion_ids": [trace.completion for trace in traces],
            "logprobs": [trace.logprobs for trace in traces],
            "env_mask": [
                [0] * len(trace.sampled) if transcript.user_error else trace.sampled
                for trace, transcript in zip(traces, transcripts, strict=True)
            ],
            "env_reward": rewards(transcripts),
        }


def rewards(transcripts: Sequence[Transcript]) -> list[float]:
    """An episode whose user failed gets the mean of its task's others, so that it shifts no advantage."""

    def stand_in(task_id: str) -> float:
        return fmean([t.reward for t in transcripts if t.task_id == task_id and not t.user_error] or [0.0])

    return [stand_in(t.task_id) if t.user_error else t.reward for t in transcripts]


def env_reward(env_reward: list[float], **_: Any) -> list[float]:
    """TRL's reward function: it passes on what the envs paid during the rollout."""
    return env_reward
