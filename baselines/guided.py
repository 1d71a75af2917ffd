"""The trainer with which the model imitates its successes, under guidance or with hints."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from trl.trainer.grpo_trainer import GRPOTrainer


class GuidedTrainer(GRPOTrainer):
    """GRPO with no baseline: an episode's advantage is its reward.

    TRL always subtracts the group's mean, and no option or hook changes that. So the advantages are replaced
    in `compute_loss`, the public method that transformers provides for a custom loss.
    """

    def __init__(self, *, rollout_func: Callable[..., dict[str, Any]], **arguments: Any) -> None:
        self._episode_rewards: defaultdict[tuple[tuple[int, ...], ...], list[float]] = defaultdict(list)

        def record_rewards(prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
            batch = rollout_func(prompts, trainer)
            self._episode_rewards.clear()
            columns = (batch[name] for name in ("prompt_ids", "completion_ids", "env_mask", "env_reward"))
            for *episode, reward in zip(*columns, strict=True):
                self._episode_rewards[tuple(map(tuple, episode))].append(reward or 0.0)
            return batch

        super().__init__(rollout_func=record_rewards, **arguments)

    def compute_loss(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        # TRL has shuffled the episodes, so each is looked up by its tokens. Identical episodes get the mean of
        # their rewards, which gives the same gradient: the loss is linear in an advantage of 0 or more.
        episodes = zip(
            _unpadded(inputs["prompt_ids"], inputs["prompt_mask"]),
            _unpadded(inputs["completion_ids"], inputs["completion_mask"]),
            _unpadded(inputs["tool_mask"], inputs["completion_mask"]),
            strict=True,
        )
        rewards = inputs["advantages"].new_tensor([fmean(self._episode_rewards[each]) for each in episodes])
        return super().compute_loss(model, inputs | {"advantages": rewards}, *args, **kwargs)


def _unpadded(rows: Any, masks: Any) -> list[tuple[int, ...]]:
    return [tuple(row[mask.bool()].tolist()) for row, mask in zip(rows, masks, strict=True)]
