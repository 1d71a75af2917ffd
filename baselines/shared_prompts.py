"""An optional speed-up of TRL's training pass: a prefix that episodes share goes through the model once.

This is the only module that overrides a private method of TRL. `training.shared_prompts = false` turns it off.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import torch
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.sft_trainer import SFTTrainer

from envtune_gym.models.token_tree import TokenTree, supports_tree

# A tree's masks grow with the square of an episode's length, so for long ones TRL's padded batches are faster.
MAX_EPISODE_TOKENS = 8192


class _Sampled(NamedTuple):
    """For each token of a completion: whether the model sampled it, and with what log-probability."""

    mask: list[int]
    logprobs: list[float]


class SharedPromptTrainer(GRPOTrainer):
    """`GRPOTrainer` with the same loss and gradients, computed on a `TokenTree`.

    It falls back on TRL's own pass for long episodes, under FSDP, and for models that don't support a tree.
    """

    def __init__(self, *, rollout_func: Callable[..., dict[str, Any]], **arguments: Any) -> None:
        # The env's tokens are in no loss, so they need no logits. TRL does not tell a pass which they are.
        def record_masks(prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
            batch = rollout_func(prompts, trainer)
            columns = (batch[name] for name in ("prompt_ids", "completion_ids", "env_mask", "logprobs"))
            self._sampled = {
                (*prompt, *completion): _Sampled(mask, logprobs)
                for prompt, completion, mask, logprobs in zip(*columns, strict=True)
                if any(mask)  # or an episode that is out of the loss would mask one with the same tokens
            }
            return batch

        self._advantages: Sequence[float] = ()
        super().__init__(rollout_func=record_masks, **arguments)

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """With no KL term and no entropy bonus, an episode with advantage 0 has no gradient, and is skipped."""
        if not (self.beta or self.entropy_coef or self.use_vllm):
            self._advantages = inputs["advantages"].tolist()
        try:
            return super().compute_loss(model, inputs, *args, **kwargs)
        finally:
            self._advantages = ()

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
        traces = [self._sampled.get(tuple(row)) for row in rows]
        for trace, mask in zip(traces, scored, strict=True):
            if trace:
                mask[: len(trace.mask)] = torch.tensor(trace.mask, dtype=torch.bool)
        # Under FSDP all processes must make as many passes, which they would not if only some fell back.
        supported = supports_tree(self.accelerator.unwrap_model(model).config) and not self.is_fsdp_enabled
        if not supported or max(map(len, rows)) > MAX_EPISODE_TOKENS:
            logprobs, *rest = super()._get_per_token_logps_and_entropies(
                model, input_ids, attention_mask, logits_to_keep, compute_entropy=compute_entropy, **options
            )
            return logprobs.masked_fill(~scored.to(logprobs.device), 0.0), *rest  # as a tree would have them

        # An episode with no gradient keeps the probabilities that it was sampled with. Their negative logs
        # estimate its entropy, for the metrics. One episode always takes part, for TRL's backward pass.
        needed, logprobs = [], torch.zeros(scored.shape, device=input_ids.device)
        for index, trace in enumerate(traces):
            if trace and self._advantages and not self._advantages[index]:
                logprobs[index, : len(trace.logprobs)] = torch.tensor(trace.logprobs)
            else:
                needed.append(index)
        needed = needed or [int(scored.sum(dim=1).argmax())]
        needed.sort(key=rows.__getitem__)  # episodes with a common prefix go in the same pass
        entropies, size = -logprobs, options.get("batch_size") or len(rows)
        completions, lengths = input_ids[:, -logits_to_keep:], present[:, :-logits_to_keep].sum(dim=1)
        for part in (needed[start : start + size] for start in range(0, len(needed), size)):
            tree = TokenTree(len(part))
            for row, index in enumerate(part):
                tree.extend(row, rows[index])
            own = self._tree_pass(model, tree, completions[part], scored[part], lengths[part], compute_entropy)
            logprobs[part] = own[0]
            if compute_entropy:
                entropies[part] = own[1]
        return logprobs, entropies if compute_entropy else None, None

    def _tree_pass(
        self,
        model: Any,
        tree: TokenTree,
        completions: torch.Tensor,
        scored: torch.Tensor,
        prompt_lengths: torch.Tensor,
        compute_entropy: bool,
    ) -> tuple[torch.Tensor, Any]:
        rows = zip(tree.paths, prompt_lengths.tolist(), scored.tolist(), strict=True)
        parents = [node for path, length, mask in rows for node in compress(path[length - 1 :], mask)]
        logits, which = _logits(self.accelerator, model, tree, parents)
        logprobs, scored = torch.log_softmax(logits / self.temperature, dim=-1), scored.to(logits.device)

        def scatter(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(scored.shape).masked_scatter(scored, values)

        entropies = None
        if compute_entropy:
            # Without a bonus the entropy is only logged, and needs no gradient.
            source = logprobs if self.entropy_coef else logprobs.detach()
            entropies = scatter(-(source.exp() * source).sum(dim=-1)[which])
        return scatter(logprobs[which, completions[scored]]), entropies


class SharedPromptSFTTrainer(SFTTrainer):
    """`SFTTrainer` with the same loss and gradients, for one process. Its batches are padded on the right."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        tokens, labels = inputs["input_ids"], inputs["labels"][:, 1:]
        if not supports_tree(model.config) or tokens.shape[1] > MAX_EPISODE_TOKENS:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)  # type: ignore[no-untyped-call]
        tree, scored = TokenTree(len(tokens)), labels >= 0
        for row, (own, present) in enumerate(zip(tokens, inputs["attention_mask"].bool(), strict=True)):
            tree.extend(row, own[present].tolist())
        rows = zip(tree.paths, scored.tolist(), strict=True)
        parents = [node for path, mask in rows for node in compress(path, mask)]
        logits, which = _logits(self.accelerator, model, tree, parents)
        total = -torch.log_softmax(logits, dim=-1)[which, labels[scored]].sum()
        return total / max(1, num_items_in_batch or len(parents))


def _logits(
    accelerator: Any, model: Any, tree: TokenTree, parents: Sequence[int]
) -> tuple[torch.Tensor, torch.Tensor]:
    """A token is predicted by its parent. Returns each distinct parent's logits, and each token's row."""
    inputs = tree.inputs(0, len(tree), accelerator.unwrap_model(model))
    device = inputs["input_ids"].device
    nodes, which = torch.unique(torch.tensor(parents, dtype=torch.long, device=device), return_inverse=True)
    with accelerator.autocast():
        return model(**inputs, logits_to_keep=nodes, use_cache=False).logits[0].float(), which
