"""The one place that overrides TRL: its forward passes compute what episodes share only once."""

from collections.abc import Mapping, Sequence
from itertools import compress
from types import MappingProxyType
from typing import Any

import torch
from trl.trainer.grpo_trainer import GRPOTrainer

from envtune_gym.agents.token_policy import TokenTrace
from envtune_gym.models.token_tree import TokenTree, suits_tree

# A tree's mask and attention grow with the square of its size, so a big one loses to TRL's batches.
MAX_TREE_TOKENS = 4096


class SharedPromptTrainer(GRPOTrainer):
    """`GRPOTrainer` with the same loss and gradients. It falls back on TRL's pass where a tree won't do."""

    _sampled: Mapping[tuple[int, ...], list[int]] = MappingProxyType({})

    def note_sampled(self, traces: Sequence[TokenTrace]) -> None:
        """The env's tokens are in no loss, so they need no logits. TRL does not tell a pass which they are."""
        self._sampled = {(*trace.prompt, *trace.completion): trace.sampled for trace in traces}

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        compute_entropy: bool = False,
        **options: Any,
    ) -> Any:
        """The sampled tokens' log-probabilities, their entropies if asked for, and no auxiliary loss."""
        present = attention_mask.cpu().bool()
        rows = [tokens[kept].tolist() for tokens, kept in zip(input_ids.cpu(), present, strict=True)]
        scored = present[:, -logits_to_keep:].clone()
        for row, mask in zip(rows, scored, strict=True):
            if sampled := self._sampled.get(tuple(row)):
                mask[: len(sampled)] = torch.tensor(sampled, dtype=torch.bool)
        # Under FSDP all processes must make as many passes, which they would not if only some fell back.
        suits = suits_tree(self.accelerator.unwrap_model(model).config) and not self.is_fsdp_enabled
        size = options.get("batch_size") or len(rows)
        starts = range(0, len(rows), size)
        trees = [tree for start in starts if suits and (tree := _build_tree(rows[start : start + size]))]
        if len(trees) < len(starts):
            logprobs, *rest = super()._get_per_token_logps_and_entropies(
                model, input_ids, attention_mask, logits_to_keep, compute_entropy=compute_entropy, **options
            )
            return logprobs.masked_fill(~scored.to(logprobs.device), 0.0), *rest  # as a tree would have them

        completions, lengths = input_ids[:, -logits_to_keep:], present[:, :-logits_to_keep].sum(dim=1)
        parts = zip(trees, (slice(start, start + size) for start in starts), strict=True)
        passes = [
            self._pass(model, t, completions[i], scored[i], lengths[i], compute_entropy) for t, i in parts
        ]
        entropies = torch.cat([entropy for _, entropy in passes]) if compute_entropy else None
        return torch.cat([logprobs for logprobs, _ in passes]), entropies, None

    def _pass(
        self,
        model: Any,
        tree: TokenTree,
        completions: torch.Tensor,
        scored: torch.Tensor,
        prompt_lengths: torch.Tensor,
        compute_entropy: bool,
    ) -> tuple[torch.Tensor, Any]:
        # Each token is predicted by the node before it on its row.
        rows = zip(tree.paths, prompt_lengths.tolist(), scored.tolist(), strict=True)
        parents = [node for path, length, mask in rows for node in compress(path[length - 1 :], mask)]
        device = completions.device
        nodes, which = torch.unique(torch.tensor(parents, device=device), return_inverse=True)
        inputs = tree.inputs(0, len(tree), device, self.accelerator.unwrap_model(model).dtype)
        with self.accelerator.autocast():
            logits = model(**inputs, logits_to_keep=nodes, use_cache=False).logits[0]
        logprobs, scored = torch.log_softmax(logits.float() / self.temperature, dim=-1), scored.to(device)

        def spread(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(scored.shape).masked_scatter(scored, values)

        entropies = None
        if compute_entropy:
            # Without a bonus the entropy is only logged, and needs no gradient.
            source = logprobs if self.entropy_coef else logprobs.detach()
            entropies = spread(-(source.exp() * source).sum(dim=-1)[which])
        return spread(logprobs[which, completions[scored]]), entropies


def _build_tree(rows: Sequence[Sequence[int]]) -> TokenTree | None:
    tree = TokenTree(len(rows))
    for row, tokens in enumerate(rows):
        tree.extend(row, tokens)
        if len(tree) > MAX_TREE_TOKENS:
            return None
    return tree
