"""When a stage of a curriculum ends, and whether training is collapsing. It needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from statistics import fmean, median

from envtune_gym.errors import UsageError

__all__ = ["StageController"]

# A gradient norm this many times the usual one is a spike.
_SPIKE = 4
_COLLAPSE_STEPS = 5
_KNOWS_THE_FORMAT = 0.9


@dataclass
class StageController:
    """Ends a stage when validation has levelled off and the gradient norm is steady.

    Its fields are its whole state, so `dataclasses.asdict` saves it and the constructor restores it.

    Attributes:
        patience: Validation has levelled off once this many scores add at most `min_gain` to the best.
        window: The gradient norm is steady if its median over this many steps is within `tolerance`, as a
            share, of its median over as many steps before, and there was no spike in them.

    Example:
        >>> stage = StageController(min_steps=2, max_steps=50, patience=2, window=2)
        >>> [stage.step(gradient_norm=1.0, validation=score) for score in (0.1, 0.3, 0.5, 0.5, 0.49)]
        [None, None, None, None, 'levelled_off']
    """

    min_steps: int
    max_steps: int
    patience: int = 3
    min_gain: float = 0.01
    window: int = 10
    tolerance: float = 0.5
    gradient_norms: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 0 <= self.min_steps <= self.max_steps or min(self.max_steps, self.patience, self.window) < 1:
            raise UsageError("Use min_steps from 0 to max_steps, and max_steps, patience and window from 1 up.")

    def step(self, gradient_norm: float, validation: float | None = None) -> str | None:
        """Note a training step, and the validation score after it if one was taken.

        Returns:
            Why the stage ends here, `levelled_off` or `max_steps`; None if it goes on.
        """
        self.gradient_norms.append(float(gradient_norm))
        if validation is not None:
            self.scores.append(float(validation))
            if len(self.gradient_norms) >= self.min_steps and self.levelled_off and self.steady:
                return "levelled_off"
        return "max_steps" if len(self.gradient_norms) >= self.max_steps else None

    @property
    def levelled_off(self) -> bool:
        earlier, recent = self.scores[: -self.patience], self.scores[-self.patience :]
        return bool(earlier) and max(recent) <= max(earlier) + self.min_gain

    @property
    def steady(self) -> bool:
        norms = self.gradient_norms[-2 * self.window :]
        if len(norms) < 2 * self.window or not all(map(isfinite, norms)):
            return False
        before, now = median(norms[: self.window]), median(norms[self.window :])
        return abs(now - before) <= self.tolerance * before and max(norms[self.window :]) <= _SPIKE * now


def signs_of_collapse(
    rewards: Sequence[float],
    norms: Sequence[float],
    flat_shares: Sequence[float],
    well_formed: Sequence[float] = (),
) -> list[str]:
    """Warnings for the latest step. `flat_shares` is each step's share of groups with equal rewards."""
    n = _COLLAPSE_STEPS
    signs = []
    means = [fmean(rewards[start : start + n]) for start in range(len(rewards) - n + 1)]
    if means and max(means) >= 0.1 and means[-1] < max(means) / 2:
        signs.append("the reward has fallen to under half of its best")
    if len(norms) >= 2 * n and 0 < _SPIKE * median(norms[:-n]) < median(norms[-n:]):
        signs.append(f"the gradient norm has grown more than {_SPIKE} times")
    if len(flat_shares) >= n and min(flat_shares[-n:]) == 1:
        signs.append(f"no group has had any reward variance for {n} steps, so there is nothing to learn from")
    # One step is enough, since a model that has learned the format does not lose half of it by chance.
    if well_formed and max(well_formed) >= _KNOWS_THE_FORMAT and well_formed[-1] < max(well_formed) / 2:
        signs.append("the share of well-formed replies has fallen by over half, so try a lower learning rate")
    return signs
