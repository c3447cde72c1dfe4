"""Compliance-Based Reinforcement Learning (Laroche et al., equations 1, 3 and 5).

Q is a weighted mean of returns. A call weighs exp(tau * compliance), where compliance sums how
far each later decision in the call fell short of the best one, so that an alternative is not
blamed for poor choices made after it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learning.episodes import Episodes, Floats
from learning.points import PointLog

MAX_ROUNDS = 20
TOLERANCE = 1e-4
"""Q has stopped moving when it changes by less than this many standard deviations of return."""


@dataclass(frozen=True)
class Values:
    """By state and arm."""

    q: Floats
    """NaN where there is no data."""
    size: Floats
    """The number of equally weighted decisions that would be as informative."""
    variance: Floats
    """Of the returns."""


def fit(episodes: Episodes, points: Sequence[PointLog], gamma: float, tau: float) -> list[Values]:
    returns = episodes.returns(gamma)
    spread = spread_of(returns)
    own_returns = [returns[point.rows] for point in points]
    log_weights, previous = np.zeros(len(returns)), None
    for _ in range(MAX_ROUNDS):
        weights = [_weights(point, log_weights[point.rows]) for point in points]
        tables = list(map(_weighted_mean, points, weights, own_returns))
        current = np.nan_to_num(np.concatenate([[], *(table.ravel() for table in tables)]))
        if previous is not None and np.all(np.abs(current - previous) <= TOLERANCE * spread):
            break
        previous = current
        log_weights = log_weights_under(tables, episodes, points, gamma, tau / spread)
    return list(map(_values, points, tables, weights, own_returns))


def spread_of(returns: Floats) -> float:
    """Dividing tau by it gives the same weights whatever the unit of reward."""
    return (float(returns.std()) if len(returns) else 0) or 1


def log_weights_under(
    tables: Sequence[Floats],
    episodes: Episodes,
    points: Sequence[PointLog],
    gamma: float,
    scaled_tau: float,
) -> Floats:
    """For each decision, given each point's table of Q."""
    shortfall = np.zeros(len(episodes.decisions))
    for point, q in zip(points, tables, strict=True):
        shortfall[point.rows] = _shortfall(point, q)
    # An arm with no data has no known disadvantage.
    return scaled_tau * episodes.sum_of_later(np.nan_to_num(shortfall), gamma)


def _weights(point: PointLog, log_weights: Floats) -> Floats:
    """Scaled so that each cell's largest is 1: they cannot all underflow to zero."""
    largest = np.full(point.shape[0] * point.shape[1], -np.inf)
    np.maximum.at(largest, point.cell, log_weights)
    weights: Floats = np.exp(log_weights - largest[point.cell])
    return weights


def _weighted_mean(point: PointLog, weights: Floats, values: Floats) -> Floats:
    mass = point.table(weights)
    return point.table(weights * values) / np.where(mass > 0, mass, np.nan)


def _shortfall(point: PointLog, q: Floats) -> Floats:
    """Q of the arm played, less the best Q among the arms that were eligible and have data."""
    known = np.where(np.isnan(q), -np.inf, q)[point.menu_states]
    best = np.where(point.menu_probabilities > 0, known, -np.inf).max(axis=1)
    shortfall: Floats = q.ravel()[point.cell] - best[point.menu]
    return shortfall


def _values(point: PointLog, q: Floats, weights: Floats, returns: Floats) -> Values:
    squares = point.table(weights**2)
    size = point.table(weights) ** 2 / np.where(squares > 0, squares, 1)
    variance = _weighted_mean(point, weights, (returns - q.ravel()[point.cell]) ** 2)
    return Values(q, size, np.nan_to_num(variance))
