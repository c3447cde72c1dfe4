"""Splitting a point's return into independent parts, from nearest to farthest.

Each part is what one stage of the call adds to the best linear forecast of the return. The parts
add up to the return, so in the end only the return counts. But the near ones are measured much
more sharply, and alternatives differ more on them, so they are believed sooner.
"""

from dataclasses import dataclass, replace

import numpy as np

from learning.effects import features as f
from learning.effects.grouping import Flags
from learning.effects.history import History
from learning.episodes import Floats

_STAGES = [
    [f.MINOR_NOW],
    [f.ENDED_NOW, f.MAJOR_NOW],
    [f.STEPS_LATER, f.LEFT_LATER, f.MAJOR_LATER],
    [f.MINOR_LATER],
    [f.MAJOR_AT_END],
]
_IN_STAGE = np.array([np.isin(range(f.FEATURES), stage) for stage in _STAGES])
_SIZES = np.array([0.15, 0.08, 0.02, 0.025, 0.04])
"""The usual effect of an alternative on each part, in that part's standard deviations."""
_IS_NEAR = np.array([True, True, False, False, False])
_FAR_CORRELATION = 0.7
_WHOLE_SIZE = 0.15
_MINOR_CORRELATION = 0.1
_MINOR_PRIOR_DECISIONS = 500
_RIDGE = 1e-6
_NEGLIGIBLE = 1e-3
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Parts:
    """Each part has mean 0 and variance 1."""

    centre: Floats
    loadings: Floats
    """By feature and part."""
    weights: Floats
    """The worth of each part, in standard deviations of the return."""
    sizes: Floats
    is_near: Flags


def whole_return(history: History) -> Parts | None:
    """The return as a single part, with a wide prior. None if all returns are equal."""
    centre, covariance = _moments(history)
    variance = f.RETURN @ covariance @ f.RETURN
    if variance <= _ROUNDING * (covariance.diagonal() + centre**2) @ f.RETURN:
        return None
    loadings = f.RETURN[:, None] / np.sqrt(variance)
    return Parts(centre, loadings, np.ones(1), np.array([_WHOLE_SIZE]), np.array([False]))


def split_return(history: History) -> Parts:
    """The returns must not all be equal."""
    centre, covariance = _moments(history)
    covariance = _with_prior_on_minor(covariance, history.blocks["count"].sum())
    deviation = np.sqrt(covariance.diagonal())
    inverse = np.divide(1, deviation, out=np.zeros(f.FEATURES), where=deviation > 0)
    correlation = covariance * inverse * inverse[:, None]
    root = np.linalg.cholesky(_positive(correlation))
    worth = _IN_STAGE * ((f.RETURN * deviation) @ root)
    weights = np.linalg.norm(worth, axis=1)
    loadings = inverse[:, None] * np.linalg.solve(root.T, worth.T)
    total = np.linalg.norm(weights)
    kept = weights > _NEGLIGIBLE * total
    loadings = loadings[:, kept] / weights[kept]
    parts = Parts(centre, loadings, weights[kept] / total, _SIZES[kept], _IS_NEAR[kept])
    return _with_independent_effects(parts)


def _with_independent_effects(parts: Parts) -> Parts:
    """The far parts tend to move together, so they are turned into their sum and differences."""
    far = np.flatnonzero(~parts.is_near)
    correlation = _FAR_CORRELATION + (1 - _FAR_CORRELATION) * np.eye(len(far))
    variances, axes = np.linalg.eigh(correlation * np.outer(parts.sizes[far], parts.sizes[far]))
    rotation, sizes = np.eye(len(parts.sizes)), parts.sizes.copy()
    rotation[np.ix_(far, far)], sizes[far] = axes, np.sqrt(variances)
    return replace(
        parts, loadings=parts.loadings @ rotation, weights=parts.weights @ rotation, sizes=sizes
    )


def _moments(history: History) -> tuple[Floats, Floats]:
    count = history.blocks["count"].sum()
    centre, products = history.blocks["sums"].sum(axis=0) / count, history.products / count
    covariance = products - np.outer(centre, centre)
    varies = covariance.diagonal() > _ROUNDING * products.diagonal()
    return centre, covariance * varies * varies[:, None]


def _positive(correlation: Floats) -> Floats:
    """Features are often copies of each other, and rounding can then go below zero."""
    lowest = min(float(np.linalg.eigvalsh(correlation)[0]), 0)
    return correlation + (_RIDGE - lowest) * np.eye(len(correlation))


def _with_prior_on_minor(covariance: Floats, decisions: float) -> Floats:
    """Until the calls say otherwise, a minor penalty is taken to bode a little ill."""
    others = np.arange(f.FEATURES) != f.MINOR_NOW
    with_rest = covariance @ (f.RETURN & others)
    rest_variance = with_rest @ (f.RETURN & others)
    if rest_variance <= 0:
        return covariance
    slope = _MINOR_CORRELATION * np.sqrt(covariance[f.MINOR_NOW, f.MINOR_NOW] / rest_variance)
    trust = decisions / (decisions + _MINOR_PRIOR_DECISIONS)
    row = trust * covariance[f.MINOR_NOW] + (1 - trust) * slope * with_rest
    blended = covariance.copy()
    blended[f.MINOR_NOW, others] = blended[others, f.MINOR_NOW] = row[others]
    return blended
