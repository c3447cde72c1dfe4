"""The differences between a point's arms, each with an interval."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from learning.inference import tallies
from learning.inference.sequences import ERROR_RATE, boundary
from learning.inference.tallies import OVERALL, Series, Tally

_MIN_WEIGHT = 10
"""About twenty calls on each side, below which the normal approximation is not trusted."""
_MIN_CONTEXT_DECISIONS = 100
_MOST_CONTEXTS = 12
_CONTEXTS_PART_OF_ERROR = 0.2


class Difference(NamedTuple):
    estimate: float
    low: float
    high: float


class Comparison(BaseModel):
    """Matrices are by pair of arms."""

    arms: list[str]
    scores: list[list[float]]
    weights: list[list[float]]
    variances: list[list[float]]
    decisions: int
    mean: float
    noise: float
    """The variance of one call's value."""
    error_rate: float
    """For each pair."""

    def weight(self, arm: str, other: str) -> float:
        if arm not in self.arms or other not in self.arms:
            return 0
        return self.weights[self.arms.index(arm)][self.arms.index(other)]

    def difference(self, arm: str, other: str) -> Difference:
        """How much more `arm` has earned than `other`, per call."""
        weight = self.weight(arm, other)
        if not weight:
            return Difference(0, -math.inf, math.inf)
        a, b = self.arms.index(arm), self.arms.index(other)
        estimate, reach = self.scores[a][b] / weight, math.inf
        if weight >= _MIN_WEIGHT and self.noise:
            variance = np.array(self.variances[a][b])
            reach = float(boundary(variance, self.noise, self.error_rate)) / weight
        return Difference(estimate, estimate - reach, estimate + reach)


def compare(tally: Tally, series: Series, error_rate: float) -> Comparison:
    """`error_rate` covers all the pairs together."""
    row = tally.series.index(series)
    count, total, squares = tally.moments[row].tolist()
    noise, pairs = squares / max(count - 1, 1), tally.pairs[row]
    return Comparison(
        arms=tally.arms,
        scores=pairs[tallies.SCORE].tolist(),
        weights=pairs[tallies.WEIGHT].tolist(),
        # With rare rewards, the scores seen so far understate the variance.
        variances=np.maximum(pairs[tallies.SQUARES], noise * pairs[tallies.WEIGHT]).tolist(),
        decisions=int(count),
        mean=total / max(count, 1),
        noise=noise,
        error_rate=error_rate / max(1, math.comb(len(tally.arms), 2)),
    )


def compare_rewards(tally: Tally) -> tuple[Comparison, dict[str, Comparison]]:
    """Over all calls, and within the commonest contexts. One error rate covers them all."""
    sizes = {
        context: tally.moments[row, tallies.COUNT]
        for row, (kpi, context) in enumerate(tally.series)
        if context and not kpi
    }
    everyone = tally.moments[tally.series.index(OVERALL), tallies.COUNT]
    telling = [c for c, size in sizes.items() if _MIN_CONTEXT_DECISIONS <= size < everyone]
    shown = sorted(sorted(telling, key=lambda context: -sizes[context])[:_MOST_CONTEXTS])
    for_contexts = ERROR_RATE * _CONTEXTS_PART_OF_ERROR if sizes else 0
    return compare(tally, OVERALL, ERROR_RATE - for_contexts), {
        context: compare(tally, ("", context), for_contexts / _MOST_CONTEXTS) for context in shown
    }
