"""Many token sequences as one, with every common prefix held once.

The rollouts of a task share their whole prompt, and different tasks share the instructions and the
tools. Laid out as a tree in a single row, with a mask that shows each token only its own ancestors,
those tokens go through the model once and take up the KV cache once. There is no padding, and a
finished sequence adds no tokens.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

# Architectures that are tested to follow a given mask and positions, and to mix tokens in no other way.
TREE_MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3")


def suits_tree(config: Any) -> bool:
    """Whether a model with this config gives the same results on a tree as on plain sequences."""
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default")
    return (
        config.model_type in TREE_MODEL_TYPES
        and config._attn_implementation in ("sdpa", "eager")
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

    def inputs(self, start: int, end: int, device: torch.device, dtype: torch.dtype) -> dict[str, Any]:
        """A model's arguments for the nodes from `start` to `end`, with the earlier ones in its cache."""
        inputs = {"input_ids": torch.tensor([self._tokens[start:end]], device=device)}
        if len(self.paths) > 1:  # a lone row is a plain sequence, which suits any model
            on_path = torch.from_numpy(self._on_path[self._first_row[start:end], :end]).to(device)
            mask = torch.full(on_path.shape, torch.finfo(dtype).min, dtype=dtype, device=device)
            inputs["attention_mask"] = mask.masked_fill_(on_path.tril(start), 0.0)[None, None]
            inputs["position_ids"] = torch.tensor([self._positions[start:end]], device=device)
        return inputs
