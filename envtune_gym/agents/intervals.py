"""95% confidence intervals for scores. They stay sensible near 0 and 1."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, pstdev
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(outcomes: Sequence[float]) -> Estimate:
    """The share of true outcomes, with Wilson's score interval. For outcomes between 0 and 1 it errs wide."""
    n, hits = len(outcomes), sum(outcomes)
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    radius = _Z * sqrt(hits * (n - hits) / n + _Z**2 / 4) / (n + _Z**2)
    return Estimate(hits / n, max(0.0, centre - radius), min(1.0, centre + radius))


def paired_change(before: Sequence[bool], after: Sequence[bool]) -> Estimate:
    """The change in that share on the same tasks, with Agresti and Min's adjusted Wald interval."""
    changes = [new - old for old, new in zip(before, after, strict=True)]
    gained, lost, n = changes.count(1) + 0.5, changes.count(-1) + 0.5, len(changes) + 2
    centre = (gained - lost) / n
    radius = _Z * sqrt(gained + lost - (gained - lost) ** 2 / n) / n
    return Estimate(sum(changes) / len(changes), max(-1.0, centre - radius), min(1.0, centre + radius))


def mean_change(before: Sequence[float], after: Sequence[float]) -> Estimate:
    """The change in a mean score from 0 to 1 on the same tasks. For 0s and 1s it is `paired_change`."""
    changes = [new - old for old, new in zip(before, after, strict=True)]
    padded = [*changes, 0.5**0.5, -(0.5**0.5)]
    centre, radius = fmean(padded), _Z * pstdev(padded) / sqrt(len(padded))
    return Estimate(fmean(changes), max(-1.0, centre - radius), min(1.0, centre + radius))
