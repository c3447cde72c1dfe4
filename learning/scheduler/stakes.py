"""The default Fitted-Q: what is it worth to hear a caller out, if they have more to say?

A task's return is too noisy to show a tenth of a second, so whether they have more to say is left
to the pause model. Here each micro-turn is told apart by what did follow it.
"""

from bisect import bisect
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.policy import is_worth_interrupting, penalty, situation_of
from learning.episodes import Floats
from learning.scheduler.episodes import Sequel, Transition
from learning.scheduler.fitted_q import design_of, iterate, only_where

_GAMMA = 1.0
_RIDGE = 0.01
_LEAST_TRIES = 10
_LEAST_USES = 10
_MOST_FEATURES = 600
_WORD_COUNTS = (2, 3, 5, 7, 10, 13, 16, 20)
_PHASE_SECONDS = 30
_PHASES = 10


def fit_stakes(transitions: Sequence[Transition], cut_in: float) -> dict[str, list[float]]:
    """By situation: Q(wait) - Q(speak) before any price on cutting in, and its standard error."""
    sequel = np.array([transition.sequel for transition in transitions])
    is_heard, is_cut = sequel == Sequel.HEARD, sequel == Sequel.CUT
    names, situation = np.unique([situation_of(t.moment) for t in transitions], return_inverse=True)
    counts = np.array([np.bincount(situation, rows, len(names)) for rows in (is_heard, is_cut)])
    is_tried = counts.min(axis=0) >= _LEAST_TRIES
    if not is_tried.any():
        return {}
    common = design_of([_features(t.moment) for t in transitions], _LEAST_USES, _MOST_FEATURES)[0]
    cells = sparse.csr_array(sparse.eye_array(len(names), format="csr")[situation])
    taken = sparse.hstack(
        [common, cells, only_where(cells, is_heard), only_where(cells, is_cut)], "csr"
    )
    prices = np.zeros(len(names))
    prices[situation] = [penalty(transition.moment.kind, cut_in) for transition in transitions]
    interrupts = np.zeros(len(names), bool)

    def values(weights: Floats) -> Floats:
        over, heard, cut = weights[common.shape[1] :].reshape(3, -1)
        with_more = np.where(interrupts, cut - prices, heard)[situation]
        worth: Floats = common @ weights[: common.shape[1]] + over[situation]
        worth += (sequel != Sequel.OVER) * with_more
        return worth

    # The greedy choice moves only on clear evidence, so noise cannot inflate the values.
    for _ in range(3):
        weights, errors = iterate(transitions, taken, values, gamma=_GAMMA, ridge=_RIDGE)
        _, heard, cut = weights[common.shape[1] :].reshape(3, -1)
        error = np.sqrt(
            sum(_variance_of_mean(errors[r], situation[r], len(names)) for r in (is_heard, is_cut))
        )
        choice = is_tried & list(map(is_worth_interrupting, heard - cut + prices, error))
        if (choice == interrupts).all():
            break
        interrupts[:] = choice
    table = np.column_stack([heard - cut, error]).round(2)
    return dict(zip(names[is_tried].tolist(), table[is_tried].tolist(), strict=True))


def _features(moment: Moment) -> dict[str, float]:
    """Whatever bears on how the task will go. They cancel out of a stake, and so only cut noise."""
    place = f"{moment.question} > {moment.kind} {moment.response}"
    phase = min(moment.elapsed // _PHASE_SECONDS, _PHASES)
    return {
        place: 1,
        f"{place} after {bisect(_WORD_COUNTS, len(moment.words))}": 1,
        f"{moment.question} in phase {phase}": 1,
        f"{moment.expects} {moment.kind} confidence": moment.confidence or 1,
    }


def _variance_of_mean(errors: Floats, situation: Floats, size: int) -> Floats:
    """A few tries may happen to agree, so each situation also gets a few of the usual errors."""
    count = np.bincount(situation, minlength=size)
    squares = np.bincount(situation, errors**2, size) + _LEAST_TRIES * np.mean(errors**2)
    variance: Floats = squares / (count + _LEAST_TRIES) / np.maximum(count, 1)
    return variance
