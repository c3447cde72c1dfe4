"""Forecasts whether and when a caller will go on, and so how much silence to wait for.

Silence is cut into bins. For each bin, the model gives the odds that the caller resumes in it
against the turn being over: a curve for all moments, bent by the features of this one.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.pause_features import facts

EDGES = (
    *(step / 20 for step in range(12)),
    *(0.6, 0.7, 0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.7, 1.9, 2.1, 2.4, 2.7, 3.0, 3.5, 4.0, 5.0),
)
PRIOR = {
    "kind enough": -1.2,
    "kind closed enough True": -0.7,
    "kind objection": -0.7,
    "kind nothing": 1.0,
    "kind part": 1.0,
    "kind dictating": 2.0,
}


def prior_curve(hears_voice: bool) -> list[float]:
    lag = 0 if hears_voice else 0.25

    def later_than(silence: float) -> float:
        pause = max(silence - lag, 0)
        return 0.7 * math.exp(-pause / 0.5) + 3 * math.exp(-pause / 0.05) - min(silence, lag)

    return [math.log(later_than(start) - later_than(end)) for start, end in pairwise(EDGES)]


class Forecast:
    def __init__(self, odds: Sequence[float]) -> None:
        self._later = [*accumulate(reversed(odds), initial=0.0)][::-1]

    def finished(self, silence: float = 0) -> float:
        """The chance that the turn is over, once this much silence has passed."""
        return 1 / (1 + self._odds_after(silence))

    def wait(self, price: float, ceiling: float) -> float:
        """The silence that minimises the expected delay plus `price` seconds for cutting in."""
        best, least = ceiling, ceiling + price * self._odds_after(ceiling)
        for edge, later in zip(EDGES, self._later, strict=True):
            if edge >= least or edge >= ceiling:
                break
            if (cost := edge + price * later) < least:
                best, least = edge, cost
        return best

    def _odds_after(self, silence: float) -> float:
        if silence >= EDGES[-1]:
            return 0.0
        end = bisect_right(EDGES, max(silence, 0))
        left = (EDGES[end] - max(silence, 0)) / (EDGES[end] - EDGES[end - 1])
        return self._later[end] + left * (self._later[end - 1] - self._later[end])


class PauseModel:
    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        self._weights = data["facts"] if data else PRIOR
        self._curves = data["curves"] if data else [prior_curve(False), prior_curve(True)]

    def forecast(self, moment: Moment) -> Forecast:
        shift = sum(self._weights.get(fact, 0) for fact in facts(moment))
        return Forecast([math.exp(shift + level) for level in self._curves[moment.hears_voice]])
