"""Samples replies with the vLLM engine that TRL keeps beside the trainer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import nan
from typing import Any

from envtune_gym.agents.driver import TextEnv
from envtune_gym.models.token_source import Sample


def reuse_engine(engine: Any, trainer: Any) -> None:
    """Give the last stage's engine to a trainer that was built without one. A second would not fit in memory.

    TRL has no argument for an existing engine, so this sets the attributes that its constructor would.
    """
    engine.model, engine.accelerator = trainer.model, trainer.accelerator
    trainer.vllm_generation, trainer.use_vllm, trainer._last_loaded_step = engine, True, -1


class VllmSampler:
    """Sends each episode's tokens so far, of which vLLM's prefix cache has all but the new ones.

    Args:
        engine: TRL's `VLLMGeneration`, in its colocate mode. It has the recipe's temperature.
    """

    def __init__(self, engine: Any, envs: Sequence[TextEnv]) -> None:
        self._engine = engine
        self._rows: list[list[int]] = [[] for _ in envs]

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        by_budget = defaultdict(list)  # TRL has one limit for a call, and an episode near its end needs less
        for row, tokens in feed.items():
            self._rows[row] += tokens
            by_budget[budgets[row]].append(row)
        samples = {}
        for budget, rows in by_budget.items():
            self._engine.max_completion_length = budget
            _, replies, logprobs, *_ = self._engine.generate([self._rows[row].copy() for row in rows], None, 1)
            for row, reply, candidates in zip(rows, replies, logprobs, strict=True):
                samples[row] = Sample(list(reply), [nan if own is None else own for (own,) in candidates])
                self._rows[row] += reply
        return samples
