"""Fits the pause model to the silences that followed callers' words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.pause_features import facts
from callwise_client.turn_taking.pauses import EDGES, PRIOR, PauseModel, prior_curve

Array = NDArray[np.float64]
MIN_CALLS = 3


class Gap(NamedTuple):
    """The silence after one word."""

    moment: Moment
    silence: float
    went_on: bool
    """The caller resumed after `silence`. Otherwise they had not resumed by then."""
    call: int


def _possible(gaps: Sequence[Gap]) -> tuple[Array, Array]:
    edges = np.array(EDGES)
    silence = np.array([gap.silence for gap in gaps])[:, None]
    went_on = np.array([gap.went_on for gap in gaps])[:, None]
    within = np.searchsorted(edges[1:-1], silence + 1e-6) == np.arange(len(edges) - 1)
    later = np.clip((edges[1:] - silence) / np.diff(edges), 0, 1)
    return np.where(went_on, within, later), 1.0 - went_on[:, 0]


def fit_pauses(gaps: Sequence[Gap]) -> dict[str, Any]:
    """Returns JSON data for `PauseModel`."""
    curves = np.array([prior_curve(False), prior_curve(True)])
    if not gaps:
        return {"facts": dict(PRIOR), "curves": curves.tolist()}
    rows = [facts(gap.moment) for gap in gaps]
    calls = defaultdict(set)
    for gap, row in zip(gaps, rows, strict=True):
        for fact in row:
            calls[fact].add(gap.call)
    names = sorted({fact for fact in calls if len(calls[fact]) >= MIN_CALLS} | set(PRIOR))
    index = {name: column for column, name in enumerate(names)}
    cells = np.array([(r, index[f]) for r, row in enumerate(rows) for f in row if f in index])
    design = sparse.csr_array(
        (np.ones(len(cells)), cells.reshape(-1, 2).T.astype(int)), shape=(len(gaps), len(names))
    )
    hears = np.eye(2)[[int(gap.moment.hears_voice) for gap in gaps]]
    possible, over = _possible(gaps)
    prior = np.concatenate([curves.ravel(), [PRIOR.get(name, 0) for name in names]])

    def loss(weights: Array) -> tuple[float, Array]:
        levels = hears @ weights[: curves.size].reshape(2, -1)
        odds = np.exp(levels + (design @ weights[curves.size :])[:, None])
        total, seen = 1 + odds.sum(1), over + (odds * possible).sum(1)
        slope = odds * (1 / total[:, None] - possible / seen[:, None])
        gradient = np.concatenate([(hears.T @ slope).ravel(), design.T @ slope.sum(1)])
        moved = weights - prior
        return np.log(total / seen).sum() + moved @ moved, gradient + 2 * moved

    best = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return {
        "facts": dict(zip(names, best[curves.size :].round(3).tolist(), strict=True)),
        "curves": best[: curves.size].reshape(2, -1).round(3).tolist(),
    }


def surprise(model: PauseModel, gaps: Sequence[Gap]) -> float:
    """The mean negative log likelihood of the gaps: lower is better."""
    if not gaps:
        return 0.0
    possible, over = _possible(gaps)
    later = np.array(
        [[1 / f.finished(edge) for edge in EDGES] for f in (model.forecast(g.moment) for g in gaps)]
    )
    seen = over + (-np.diff(later) * possible).sum(1)
    return float(np.log(later[:, 0] / np.maximum(seen, 1e-12)).mean())
