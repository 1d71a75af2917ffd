"""Many token sequences as one, with every common prefix held once.

The rollouts of a task share their whole prompt, and different tasks share the instructions and the
tools. Laid out as a tree in a single row, with a mask that shows each token only its own ancestors,
those tokens go through the model once and take up the KV cache once. There is no padding, and a
finished sequence adds no tokens.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import torch

from envtune_gym.models.tree_attention import TREE_ATTENTION, Block, Stretch

# Architectures that are tested to follow a given mask and positions, and to mix tokens in no other way.
TREE_MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "granite", "granitemoehybrid")
_BLOCK, _LONG_RUN = 256, 16
# The fewest nodes that are worth a product of their own, and the fewest in all such stretches together.
_STRETCH, _STRETCHED = 256, 2048


def supports_tree(config: Any) -> bool:
    """Whether a model with this config gives the same results on a tree as on plain sequences."""
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default")
    return (
        config.model_type in TREE_MODEL_TYPES
        and config._attn_implementation in ("sdpa", "eager", TREE_ATTENTION)
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}  # no state-space layers
        and not getattr(config, "num_local_experts", 0)  # their balancing loss counts every token of every row
        and getattr(config, "sliding_window", None) is None
        and rope not in ("dynamic", "longrope")  # these depend on the longest sequence in the batch
    )


class TokenTree:
    """A trie of token sequences, called rows. Its nodes are numbered in the order they were added."""

    def __init__(self, rows: int) -> None:
        self.paths: list[list[int]] = [[] for _ in range(rows)]
        self._tokens: list[int] = []
        self._positions: list[int] = []
        self._first_row: list[int] = []
        self._children: dict[tuple[int, int], int] = {}
        self._on_path = np.zeros((rows, 1024), dtype=bool)

    def __len__(self) -> int:
        return len(self._tokens)

    def extend(self, row: int, tokens: Sequence[int], ends_from: int = 0) -> int:
        """Add tokens to a row, and return its last node.

        Args:
            ends_from: The last node is numbered at least this, even if an equal one exists. A sampler
                needs that node's logits, and has not kept those of older nodes.
        """
        path = self.paths[row]
        for index, token in enumerate(tokens, 1):
            key = (path[-1] if path else -1, token)
            node = self._children.get(key)
            if node is None or (index == len(tokens) and node < ends_from):
                node = self._children[key] = len(self)
                self._tokens.append(token)
                self._positions.append(len(path))
                self._first_row.append(row)
            path.append(node)
        if len(self) > self._on_path.shape[1]:
            self._on_path = np.pad(self._on_path, ((0, 0), (0, len(self))))
        self._on_path[row, path[len(path) - len(tokens) :]] = True
        return path[-1]

    def inputs(self, start: int, end: int, model: Any) -> dict[str, Any]:
        """The model's arguments for the nodes from `start` to `end`, with the earlier ones in its cache."""
        device = model.device
        inputs: dict[str, Any] = {"input_ids": torch.tensor([self._tokens[start:end]], device=device)}
        if len(self.paths) > 1:  # a lone row is a plain sequence, which suits any model
            model.config._attn_implementation = TREE_ATTENTION
            inputs["tree_blocks"] = [self._block(low, high, model) for low, high in self._spans(start, end)]
            inputs["position_ids"] = torch.tensor([self._positions[start:end]], device=device)
            # transformers builds no mask of its own if it is given one with four dimensions.
            inputs["attention_mask"] = torch.zeros(1, 1, 1, 1, device=device)
        return inputs

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """A long run of one row's nodes is a block of its own, so that it gathers no other row's keys."""
        edges, at = {start, end}, start
        for _, run in groupby(self._first_row[start:end]):
            size = len([*run])
            edges |= {at, at + size} if size >= _LONG_RUN else set()
            at += size
        for low, high in pairwise(sorted(edges)):
            yield from pairwise([*range(low, high, _BLOCK), high])

    def _block(self, low: int, high: int, model: Any) -> Block:
        sees = np.tril(self._on_path[self._first_row[low:high], :high], low)
        heads = model.config.num_attention_heads // model.config.num_key_value_heads
        left, stretches = np.asarray(sees.any(axis=0)), []
        # A sampling step has a token of each row, which would be scored against every other row's prompt.
        sampling = high - low <= len(self.paths) and not torch.is_grad_enabled()
        if sampling and model.device.type == "cpu" and model.dtype == torch.float32:
            for nodes in _long_stretches(sees[:, :low]):
                queries = np.flatnonzero(np.tile(sees[:, nodes.start], heads))
                stretches.append(Stretch(torch.from_numpy(queries), nodes))
                left[nodes] = False
        seen = np.flatnonzero(left)
        keys: slice | torch.Tensor = slice(high)
        # Gathering copies the keys, which for the few tokens of a sampling step costs as much as reading them.
        if stretches or len(seen) < high * (1 if high - low > len(self.paths) else 0.5):
            keys, sees = torch.from_numpy(seen).to(model.device), sees[:, seen]
        mask = torch.zeros(sees.shape, dtype=model.dtype, device=model.device)
        mask.masked_fill_(torch.from_numpy(~sees).to(model.device), -torch.inf)
        return Block(high - low, keys, mask.repeat(heads, 1), stretches)


def _long_stretches(sees: np.ndarray[Any, Any]) -> list[slice]:
    """The long runs of nodes that the same tokens see; none if there is little in them."""
    changes = np.flatnonzero((sees[:, 1:] != sees[:, :-1]).any(axis=0)) + 1
    runs = pairwise([0, *changes.tolist(), sees.shape[1]])
    long = [slice(low, high) for low, high in runs if high - low >= _STRETCH and sees[:, low].any()]
    return long if sum(run.stop - run.start for run in long) >= _STRETCHED else []
