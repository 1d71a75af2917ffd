"""The interface of a token sampler: a local model, vLLM, or verl's servers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol


class Sample(NamedTuple):
    """Sampled tokens, with a stop token last if one came, and the log-probability of each."""

    tokens: list[int]
    logprobs: list[float]


class TokenSource(Protocol):
    """A batch of growing sequences. One that can start a row anew also has `forget(row)`."""

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        """Append tokens to some rows, then continue each until it stops or has spent its budget."""
