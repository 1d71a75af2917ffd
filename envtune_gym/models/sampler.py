"""Samples continuations of many sequences, and keeps their KV cache from one reply to the next."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

from envtune_gym.errors import EnvTuneError, warn_once
from envtune_gym.models.cpu_linear import FastLinear
from envtune_gym.models.token_source import Sample
from envtune_gym.models.token_tree import TokenTree, supports_tree

# Bounds the size of the attention mask when a long prompt goes in.
_CHUNK = 512
_FEW_TOKENS = 128


class _PreallocatedLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """A layer's KV cache with room to grow. The usual one is copied whole for each new token."""

    _stores: tuple[torch.Tensor, ...] = ()

    def update(self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if not self.is_initialized:
            self.lazy_initialization(key_states, value_states)
        start, news = self.get_seq_length(), (key_states, value_states)
        end = start + key_states.shape[2]
        if not self._stores or end > self._stores[0].shape[2]:
            old = self._stores
            self._stores = tuple(new.new_empty(*new.shape[:2], end + _CHUNK, new.shape[3]) for new in news)
            for store, before in zip(self._stores, old, strict=False):
                store[:, :, :start] = before[:, :, :start]
        for store, new in zip(self._stores, news, strict=True):
            store[:, :, start:end] = new
        self.keys, self.values = (store[:, :, :end] for store in self._stores)
        return self.keys, self.values


class _CachedTree:
    """Rows that share one tree and its KV cache."""

    def __init__(self, model: Any, rows: int, linear: FastLinear) -> None:
        self._model = model
        self._tree = TokenTree(rows)
        self._cache = (
            Cache(layer_class_to_replicate=_PreallocatedLayer) if supports_tree(model.config) else None
        )
        self._linear = linear

    def advance(self, feed: Mapping[int, Sequence[int]]) -> torch.Tensor:
        """Append tokens to rows, and return the logits that follow each of those rows."""
        model, tree, start = self._model, self._tree, len(self._tree)
        ends = [tree.extend(row, tokens, ends_from=start) for row, tokens in feed.items()]
        logits: dict[int, torch.Tensor] = {}
        for low in range(start, len(tree), _CHUNK):
            high = min(low + _CHUNK, len(tree))
            wanted = sorted({end for end in ends if low <= end < high} or {high - 1})
            with self._linear if self._linear.helps and high - low <= _FEW_TOKENS else nullcontext():
                output = model(
                    **tree.inputs(low, high, model),
                    cache=self._cache,
                    use_cache=True,
                    logits_to_keep=torch.tensor(wanted, device=model.device) - low,
                )
            self._cache = output.cache
            logits.update(zip(wanted, output.logits[0], strict=True))
        return torch.stack([logits[end] for end in ends]).float()


class Sampler:
    """A batch of growing sequences. No token goes through the model twice.

    Args:
        temperatures: One for each row; 0 takes the likeliest token. No other filter applies, so that
            the samples come from the very distribution that training computes gradients for.
    """

    def __init__(
        self, model: Any, temperatures: Sequence[float], stop: Collection[int], generator: torch.Generator
    ) -> None:
        self._stop = stop
        self._temperatures = torch.tensor(temperatures, device=model.device)[:, None]
        rows = len(temperatures)
        self._generator = generator
        self._new_tree = partial(_CachedTree, model, linear=FastLinear(model))
        self._shared = self._new_tree(rows)
        self._separate = {} if supports_tree(model.config) else {row: self._new_tree(1) for row in range(rows)}
        if len(self._separate) > 1:
            warn_once(
                f"Episodes can't share their prompts in this {model.config.model_type} model. They are sampled "
                "one at a time, and training uses TRL's stock passes, which is slower."
            )
        self._pending: list[list[int]] = [[] for _ in range(rows)]  # the tokens that the model has yet to read
        self._running: dict[int, tuple[Sample, int]] = {}  # each unfinished reply, with its budget

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        """Append tokens to some rows, then continue each until it stops or has spent its budget."""
        samples = self.sample_some(feed, budgets)
        while self._running:
            samples |= self.sample_some({}, {})
        return {row: samples[row] for row in feed}

    @torch.no_grad()
    def sample_some(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        """The same, but it returns as soon as any reply has ended. The next call goes on with the others."""
        for row, tokens in feed.items():
            self._pending[row] += tokens
            self._running[row] = Sample([], []), budgets[row]
        ended: dict[int, Sample] = {}
        while self._running and not ended:
            rows = list(self._running)
            logits = self._advance({row: self._pending[row] for row in rows})
            for row, token, logprob in zip(rows, *self._choose(logits, self._temperatures[rows]), strict=True):
                (sample, budget), self._pending[row] = self._running[row], [token]
                sample.tokens.append(token)
                sample.logprobs.append(logprob)
                if token in self._stop or len(sample.tokens) >= budget:
                    ended[row] = self._running.pop(row)[0]
        return ended

    def forget(self, row: int) -> None:
        """Start a row anew. It leaves the tree, which would otherwise keep all that it has ever read."""
        self._separate[row], self._pending[row] = self._new_tree(1), []

    def _advance(self, feed: Mapping[int, Sequence[int]]) -> torch.Tensor:
        if not self._separate:
            return self._shared.advance(feed)
        together = {row: tokens for row, tokens in feed.items() if row not in self._separate}
        logits = dict(zip(together, self._shared.advance(together), strict=True)) if together else {}
        logits |= {row: self._separate[row].advance({0: feed[row]})[0] for row in feed if row in self._separate}
        return torch.stack([logits[row] for row in feed])

    def _choose(self, logits: torch.Tensor, temperatures: torch.Tensor) -> tuple[list[int], list[float]]:
        greedy = temperatures == 0
        logprobs = torch.log_softmax(logits / temperatures.masked_fill(greedy, 1.0), dim=-1)
        # One uniform draw for each row; `torch.multinomial` makes one for each word of the vocabulary.
        totals = logprobs.exp().cumsum(dim=-1, dtype=torch.float64)
        if not totals[:, -1].isfinite().all():
            raise EnvTuneError(
                "The model's outputs are not finite. If it is in training, lower the learning rate."
            )
        draws = torch.rand(greedy.shape, generator=self._generator, dtype=totals.dtype, device=totals.device)
        sampled = torch.searchsorted(totals, (1 - draws) * totals[:, -1:])
        tokens = torch.where(greedy, logprobs.argmax(dim=-1, keepdim=True), sampled)
        return tokens[:, 0].tolist(), logprobs.gather(1, tokens)[:, 0].tolist()
