"""The one place that overrides TRL: its forward passes compute what episodes share only once."""

from collections.abc import Mapping, Sequence
from itertools import compress
from types import MappingProxyType
from typing import Any

import torch
from trl.trainer.grpo_trainer import GRPOTrainer

from envtune_gym.agents.token_policy import TokenTrace
from envtune_gym.models.token_tree import TokenTree, suits_tree

# A tree's masks grow with the square of an episode's length, so with a long one it loses to TRL's batches.
MAX_EPISODE_TOKENS = 8192


class SharedPromptTrainer(GRPOTrainer):
    """`GRPOTrainer` with the same loss and gradients. It falls back on TRL's pass where a tree won't do.

    Attributes:
        has_baseline: If not, an episode's advantage is its reward, so the model imitates its successes.
    """

    has_baseline = True
    _traces: Mapping[tuple[int, ...], TokenTrace] = MappingProxyType({})
    _advantages: Sequence[float] = ()

    def note_sampled(self, traces: Sequence[TokenTrace]) -> None:
        """The env's tokens are in no loss, so they need no logits. TRL does not tell a pass which they are."""
        self._traces = {(*trace.prompt, *trace.completion): trace for trace in traces}

    def _calculate_rewards(self, *args: Any, **kwargs: Any) -> Any:
        self._rewards = super()._calculate_rewards(*args, **kwargs)
        return self._rewards

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        batch = super()._generate_and_score_completions(inputs)
        if not self.has_baseline:
            by_process = self._rewards.nansum(dim=1).view(-1, len(inputs))
            batch["advantages"] = by_process[self.accelerator.process_index]
        return batch

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """With no KL term and no entropy bonus, an episode without an advantage has no gradient."""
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
        traces = [self._traces.get(tuple(row)) for row in rows]
        for trace, mask in zip(traces, scored, strict=True):
            if trace:
                mask[: len(trace.sampled)] = torch.tensor(trace.sampled, dtype=torch.bool)
        # Under FSDP all processes must make as many passes, which they would not if only some fell back.
        suits = suits_tree(self.accelerator.unwrap_model(model).config) and not self.is_fsdp_enabled
        if not suits or max(map(len, rows)) > MAX_EPISODE_TOKENS:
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
        needed.sort(key=rows.__getitem__)  # alike ones go in one pass
        entropies, size = -logprobs, options.get("batch_size") or len(rows)
        completions, lengths = input_ids[:, -logits_to_keep:], present[:, :-logits_to_keep].sum(dim=1)
        for part in (needed[start : start + size] for start in range(0, len(needed), size)):
            tree = TokenTree(len(part))
            for row, index in enumerate(part):
                tree.extend(row, rows[index])
            own = self._pass(model, tree, completions[part], scored[part], lengths[part], compute_entropy)
            logprobs[part] = own[0]
            if compute_entropy:
                entropies[part] = own[1]
        return logprobs, entropies if compute_entropy else None, None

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
        nodes, which = torch.unique(torch.tensor(parents, dtype=torch.long, device=device), return_inverse=True)
        inputs = tree.inputs(0, len(tree), self.accelerator.unwrap_model(model))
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
