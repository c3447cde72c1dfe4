"""The differences between a point's arms, each with an interval."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from learning.episodes import Floats
from learning.inference import pairs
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
    largest: float
    """The size of the largest reward that the app has named."""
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
        estimate = self.scores[a][b] / weight
        reach = float(self.reach(np.array(weight), np.array(self.variances[a][b])))
        return Difference(estimate, estimate - reach, estimate + reach)

    def reach(self, weight: Floats, variance: Floats) -> Floats:
        """Half an interval's width."""
        if not self.noise:
            return np.full_like(weight, math.inf)
        # Bernstein's term allows for a large reward that is too rare to have been seen yet.
        unseen = self.largest * math.log(1 / self.error_rate) / 3
        limit = boundary(variance, self.noise, self.error_rate) + unseen
        return np.where(weight >= _MIN_WEIGHT, limit / weight, math.inf)


def compare(tally: Tally, series: Series, error_rate: float, largest: float = 0) -> Comparison:
    """`error_rate` covers all the pairs together."""
    row = tally.series.index(series)
    count, total, squares = tally.moments[row].tolist()
    noise, sums = squares / max(count - 1, 1), tally.pairs[row]
    return Comparison(
        arms=tally.arms,
        scores=sums[pairs.SCORE].tolist(),
        weights=sums[pairs.WEIGHT].tolist(),
        # With rare rewards, the scores seen so far understate the variance.
        variances=np.maximum(sums[pairs.SQUARES], noise * sums[pairs.WEIGHT]).tolist(),
        decisions=int(count),
        mean=total / max(count, 1),
        noise=noise,
        largest=largest,
        error_rate=error_rate / max(1, math.comb(len(tally.arms), 2)),
    )


def compare_rewards(tally: Tally, largest: float = 0) -> tuple[Comparison, dict[str, Comparison]]:
    """Over all calls, and within the commonest contexts. One error rate covers them all."""
    sizes = {
        context: tally.moments[row, pairs.COUNT]
        for row, (kpi, context) in enumerate(tally.series)
        if context and not kpi
    }
    everyone = tally.moments[tally.series.index(OVERALL), pairs.COUNT]
    telling = [c for c, size in sizes.items() if _MIN_CONTEXT_DECISIONS <= size < everyone]
    shown = sorted(sorted(telling, key=lambda context: -sizes[context])[:_MOST_CONTEXTS])
    for_contexts = ERROR_RATE * _CONTEXTS_PART_OF_ERROR if sizes else 0
    return compare(tally, OVERALL, ERROR_RATE - for_contexts, largest), {
        context: compare(tally, ("", context), for_contexts / _MOST_CONTEXTS, largest)
        for context in shown
    }
