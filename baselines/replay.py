"""Plays sampled replies again in other envs, to get the tokens that they would have had there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from envtune_gym.agents.driver import TextEnv, play
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.agents.settings import Sampling
from envtune_gym.agents.token_policy import TokenTrace
from envtune_gym.models.token_source import Sample


class _Recorded:
    def __init__(self, traces: Sequence[TokenTrace]) -> None:
        self._replies = [_replies(trace) for trace in traces]

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        """An episode that was cut has no further reply, and so is cut here too."""
        return {row: reply for row in feed if (reply := next(self._replies[row], None))}


def _replies(trace: TokenTrace) -> Iterator[Sample]:
    for own, run in groupby(range(len(trace.sampled)), trace.sampled.__getitem__):
        if own and (at := [*run]):
            yield Sample([trace.completion[i] for i in at], [trace.logprobs[i] for i in at])


def replay(
    envs: Sequence[TextEnv],
    task_ids: Sequence[str],
    traces: Sequence[TokenTrace],
    trainer: Any,
    sampling: Sampling,
) -> list[TokenTrace]:
    """The same replies, token for token, between what these envs say. The model is not run."""
    policy = LocalModelPolicy(
        trainer.model,
        trainer.processing_class,
        sampling,
        0,
        make_sampler=lambda _: _Recorded(traces),
        template_options=trainer.chat_template_kwargs,
    )
    play(envs, task_ids, policy)
    return policy.traces
