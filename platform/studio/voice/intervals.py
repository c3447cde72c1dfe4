"""Means and shares, with intervals that allow for one participant giving several dialogues.

The variance is the jackknife's, leaving out one participant at a time, with Student's t on one
degree of freedom fewer than there are participants. A share's interval is Wilson's, on the number
of independent trials that would give that variance.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scipy.special import stdtrit

FEWEST_PARTICIPANTS = 3
_ROUNDING = 1e-18


class Sample(NamedTuple):
    """What one dialogue adds to a mean: a score, or the sum over several turns."""

    participant: int
    total: float
    size: int = 1


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None
    """None if there are too few participants, or no spread among them, to tell."""


def mean(samples: Iterable[Sample], low: float = 0, high: float = math.inf) -> Estimate | None:
    """With its 95% interval, kept within the scale's `low` and `high`."""
    if not (sums := _Sums(samples)).size:
        return None
    if len(sums.own) < FEWEST_PARTICIPANTS or not (variance := sums.variance()):
        return Estimate(sums.mean, None)
    margin = _t(len(sums.own)) * math.sqrt(variance)
    return Estimate(sums.mean, (max(sums.mean - margin, low), min(sums.mean + margin, high)))


def share(samples: Iterable[Sample]) -> Estimate | None:
    """Of `size` trials, `total` were successes."""
    if not (sums := _Sums(samples)).size:
        return None
    value, participants = sums.mean, len(sums.own)
    if participants < FEWEST_PARTICIPANTS:
        return Estimate(value, None)
    # With no spread to go by, a participant's trials may all be one and the same.
    variance = sums.variance()
    trials = min(value * (1 - value) / variance, sums.size) if variance else participants
    pull = _t(participants) ** 2 / trials
    centre = (value + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Estimate(value, (max(centre - margin, 0), min(centre + margin, 1)))


def difference(
    samples: Iterable[Sample], baseline: Iterable[Sample], comparisons: int = 1
) -> Estimate | None:
    """One mean less another. A participant who is in both is compared with themselves.

    The intervals of that many `comparisons` hold together 95% of the time (Bonferroni).
    """
    first, second = _Sums(samples), _Sums(baseline)
    if not (first.size and second.size):
        return None
    value, participants = first.mean - second.mean, min(len(first.own), len(second.own))
    if participants < FEWEST_PARTICIPANTS:
        return Estimate(value, None)
    everyone = sorted({*first.own, *second.own})
    variance = _jackknife([first.without(one) - second.without(one) for one in everyone])
    margin = _t(participants, 0.05 / comparisons) * math.sqrt(variance)
    return Estimate(value, (value - margin, value + margin) if variance else None)


class _Sums:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self.own: dict[int, tuple[float, int]] = {}
        for participant, total, size in samples:
            if size:
                total_before, size_before = self.own.get(participant, (0, 0))
                self.own[participant] = (total_before + total, size_before + size)
        self.total = sum(total for total, _ in self.own.values())
        self.size = sum(size for _, size in self.own.values())

    @property
    def mean(self) -> float:
        return self.total / self.size

    def without(self, participant: int) -> float:
        total, size = self.own.get(participant, (0, 0))
        return (self.total - total) / (self.size - size)

    def variance(self) -> float:
        return _jackknife([self.without(participant) for participant in self.own])


def _jackknife(estimates: Sequence[float]) -> float:
    count = len(estimates)
    centre = sum(estimates) / count
    variance = (count - 1) / count * sum((estimate - centre) ** 2 for estimate in estimates)
    return variance if variance > _ROUNDING else 0


def _t(participants: int, risk: float = 0.05) -> float:
    return float(stdtrit(participants - 1, 1 - risk / 2))
