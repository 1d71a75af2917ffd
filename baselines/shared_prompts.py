"""The one place that overrides TRL: its forward passes compute what episodes share only once."""

from typing import Any

import torch
from trl.trainer.grpo_trainer import GRPOTrainer

from envtune_gym.agents.token_tree import TokenTree, suits_tree

# A tree's mask and attention grow with the square of its size, so a big one loses to TRL's batches.
MAX_TREE_TOKENS = 4096


class SharedPromptTrainer(GRPOTrainer):
    """`GRPOTrainer` with the same loss and gradients. It falls back on TRL's pass where a tree won't do."""

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        compute_entropy: bool = False,
        **options: Any,
    ) -> Any:
        """The completion tokens' log-probabilities, their entropies if asked for, and no auxiliary loss."""
        base = self.accelerator.unwrap_model(model)
        tree = _build_tree(input_ids, attention_mask) if suits_tree(base.config) else None
        if tree is None:
            return super()._get_per_token_logps_and_entropies(
                model, input_ids, attention_mask, logits_to_keep, compute_entropy=compute_entropy, **options
            )

        # Each completion token is predicted by the node before it on its row.
        scored = attention_mask[:, -logits_to_keep:].bool()
        counts = scored.sum(dim=1).tolist()
        parents = [node for path, n in zip(tree.paths, counts, strict=True) for node in path[-n - 1 : -1]]
        nodes, which = torch.unique(torch.tensor(parents, device=input_ids.device), return_inverse=True)
        inputs = tree.inputs(0, len(tree), input_ids.device, base.dtype)
        with self.accelerator.autocast():
            logits = model(**inputs, logits_to_keep=nodes, use_cache=False).logits[0]
        logprobs = torch.log_softmax(logits.float() / self.temperature, dim=-1)

        def spread(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(scored.shape).masked_scatter(scored, values)

        entropies = None
        if compute_entropy:
            # Without a bonus the entropy is only logged, and needs no gradient.
            source = logprobs if self.entropy_coef else logprobs.detach()
            entropies = spread(-(source.exp() * source).sum(dim=-1)[which])
        return spread(logprobs[which, input_ids[:, -logits_to_keep:][scored]]), entropies, None


def _build_tree(input_ids: torch.Tensor, attention_mask: torch.Tensor) -> TokenTree | None:
    tree = TokenTree(len(input_ids))
    for row, (tokens, present) in enumerate(zip(input_ids.cpu(), attention_mask.cpu().bool(), strict=True)):
        tree.extend(row, tokens[present].tolist())
        if len(tree) > MAX_TREE_TOKENS:
            return None
    return tree
