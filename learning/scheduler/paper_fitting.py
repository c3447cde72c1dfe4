"""Fitted-Q as Khouzaimi et al. publish it: WAIT or SPEAK at each word, on their features."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from callwise_client.turn_taking.paper import paper_features
from learning.episodes import Floats
from learning.scheduler.episodes import Transition
from learning.scheduler.fitted_q import design_of, iterate, only_where

_GAMMA = 0.99
_RIDGE = 0.1
_LEAST_USES = 20
_MOST_FEATURES = 300


def fit_paper(transitions: Sequence[Transition]) -> dict[str, float]:
    """The weights of Q(speak) - Q(wait). There are none until both actions have been tried."""
    spoke = np.array([transition.interrupted for transition in transitions], float)
    if min(spoke.sum(), (1 - spoke).sum()) < _LEAST_USES:
        return {}
    rows = [paper_features(transition.moment) for transition in transitions]
    design, names = design_of(rows, _LEAST_USES, _MOST_FEATURES)
    taken = sparse.hstack([only_where(design, 1 - spoke), only_where(design, spoke)], "csr")

    def values(weights: Floats) -> Floats:
        best: Floats = np.maximum(*(design @ own for own in weights.reshape(2, -1)))
        return best

    wait, speak = iterate(transitions, taken, values, gamma=_GAMMA, ridge=_RIDGE)[0].reshape(2, -1)
    return dict(zip(names, (speak - wait).round(4).tolist(), strict=True))
