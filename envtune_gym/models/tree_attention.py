"""Attention over a tree of tokens, block by block, so that no token is scored against another branch.

One mask over the whole tree would cost the square of its size. Here each block of tokens gathers just
the keys of its own ancestors. It is registered with transformers, and is plain SDPA in any other call.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

TREE_ATTENTION = "envtune_tree"
# The kernel behind SDPA on a CPU. It also returns the log of each softmax's denominator.
_SDPA_WITH_TOTALS = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu


class Stretch(NamedTuple):
    """Consecutive nodes, such as a prompt, with the queries that see all of them. The others see none."""

    queries: torch.Tensor
    keys: slice


class Block(NamedTuple):
    """Consecutive tokens of a pass.

    Attributes:
        keys: The nodes that any of them sees, apart from those in `stretches`.
        mask: For each of them and each of those nodes, 0 if it sees the node and else minus infinity. Its
            rows are repeated for each of the query heads that share a key head.
    """

    size: int
    keys: slice | torch.Tensor
    mask: torch.Tensor
    stretches: Sequence[Stretch] = ()


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    tree_blocks: Sequence[Block] | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if tree_blocks is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    outputs = []
    parts = torch.split(query, [block.size for block in tree_blocks], 2)
    for block, part in zip(tree_blocks, parts, strict=True):
        # The heads that share a key head go in as more queries, which spares a copy of the keys for each.
        states = (
            part.reshape(1, key.shape[1], -1, part.shape[3]),
            _select(key, block.keys),
            _select(value, block.keys),
        )
        if block.stretches:
            output = _by_stretch(states, key, value, block, options["scaling"])
        elif query.is_cpu and query.dtype == torch.bfloat16 and not torch.is_grad_enabled():
            output = _by_head(*states, block.mask, options["scaling"])
        else:
            output = torch.nn.functional.scaled_dot_product_attention(
                *states, block.mask, options.get("dropout", 0.0), scale=options.get("scaling")
            )
        outputs.append(output.reshape(1, query.shape[1], block.size, -1).transpose(1, 2))
    return torch.cat(outputs, 1), None


def _by_head(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor, scale: float
) -> torch.Tensor:
    """Plain matrix products use a CPU's bfloat16 instructions, and are up to twice as fast as its SDPA."""
    heads = zip(query[0] * scale, key[0], value[0], strict=True)
    return torch.stack([(q @ k.T).add_(mask).softmax(-1) @ v for q, k, v in heads])


def _by_stretch(
    rest: Sequence[torch.Tensor], key: torch.Tensor, value: torch.Tensor, block: Block, scale: float
) -> torch.Tensor:
    """Attend to each stretch and to the `rest` apart, and weigh each result by its share of the softmax."""
    # Under autocast the states differ in dtype, and this kernel does not cast them as SDPA does.
    rest, key, value = [states.float() for states in rest], key.float(), value.float()
    query = rest[0]
    outputs = query.new_zeros(len(block.stretches) + 1, *query.shape[1:])
    totals = torch.full_like(outputs[..., 0], -torch.inf)
    outputs[-1:], totals[-1:] = _SDPA_WITH_TOTALS(*rest, attn_mask=block.mask, scale=scale)
    for index, (queries, keys) in enumerate(block.stretches):
        output, total = _SDPA_WITH_TOTALS(query[:, :, queries], key[:, :, keys], value[:, :, keys], scale=scale)
        outputs[index, :, queries], totals[index, :, queries] = output[0], total[0]
    return (totals.softmax(0)[..., None] * outputs).sum(0)


def _select(states: torch.Tensor, nodes: slice | torch.Tensor) -> torch.Tensor:
    return states[:, :, nodes] if isinstance(nodes, slice) else states.index_select(2, nodes)


AttentionInterface.register(TREE_ATTENTION, _attend)
AttentionMaskInterface.register(TREE_ATTENTION, sdpa_mask)
