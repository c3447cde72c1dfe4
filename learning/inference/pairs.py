"""Sums that compare a point's arms in pairs.

For two arms served with probabilities p and q, a decision scores its reward times q / (p + q) if
the first was played, and times -p / (p + q) if the second was. Its expectation is the difference
between the arms times the weight p q / (p + q), whatever the policy and any trend over time.
"""

import numpy as np

from learning.episodes import Floats, Indices, sum_by
from learning.points import PointLog

SCORE, WEIGHT, SQUARES = range(3)
COUNT, SUM, CENTRED_SQUARES = range(3)


def centred_on_earlier(values: Floats, earlier: Indices) -> Floats:
    """Less the mean of the first `earlier` values, which keeps scores unbiased; zero at first."""
    shifted = values - values[:1]
    means = np.append(0, np.cumsum(shifted))[earlier] / np.maximum(earlier, 1)
    centred: Floats = (shifted - means) * (earlier > 0)
    return centred


class Pairs:
    """Lists only the pairs that were on a menu together, which may be few of all there are."""

    def __init__(self, point: PointLog, ranks: Indices) -> None:
        self._point, self._ranks, self._size = point, ranks, len(point.arms)
        odds = point.menu_probabilities
        menus, arms = np.nonzero(odds)
        offer, rivals = np.nonzero((odds[menus] > 0) & (np.arange(self._size) != arms[:, None]))
        self._menus, arms = menus[offer], arms[offer]
        self._own_odds, rival_odds = odds[self._menus, arms], odds[self._menus, rivals]
        self._shares = rival_odds / (self._own_odds + rival_odds)
        self._cells, self._pairs = self._menus * self._size + arms, arms * self._size + rivals

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """The pairs' SCORE, WEIGHT and SQUARES; and the values' COUNT, SUM and CENTRED_SQUARES.

        `values` has one for each decision, or NaN to leave it out.
        """
        known, point = ~np.isnan(values), self._point
        ranks, values, menu = self._ranks[known], values[known], point.menu[known]
        earlier = np.searchsorted(ranks, ranks)
        centred = centred_on_earlier(values, earlier)
        # The call is the unit: n scores in one call vary at most n times as much as apart.
        together = np.searchsorted(ranks, ranks, "right") - earlier
        cells, count = menu * self._size + point.arm[known], point.menu_probabilities.size
        uses = np.bincount(menu, earlier > 0, len(point.menus))
        scores = self._by_pair(sum_by(cells, centred, count)[self._cells])
        weights = self._by_pair(uses[self._menus] * self._own_odds)
        squares = sum_by(cells, together * centred**2, count)[self._cells]
        squares = self._by_pair(squares * self._shares)
        moments = np.array([len(values), values.sum(), centred @ centred])
        return np.array([scores - scores.T, weights, squares + squares.T]), moments

    def _by_pair(self, values: Floats) -> Floats:
        sums = sum_by(self._pairs, values * self._shares, self._size**2)
        return sums.reshape(self._size, self._size)
