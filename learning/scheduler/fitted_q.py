"""Fitted-Q value iteration with linear features."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy import linalg, sparse

from learning.episodes import Floats
from learning.scheduler.episodes import TASK_REWARD, Transition

_MOST_ROUNDS = 400
_SETTLED = 0.01
"""Seconds. Iteration stops once no value moves by more."""


def design_of(
    rows: Sequence[Mapping[str, float]], least_uses: int, most_features: int
) -> tuple[sparse.csr_array, list[str]]:
    """A matrix of the frequent features, and their names."""
    uses = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in uses.most_common(most_features) if count >= least_uses)
    column = {name: position for position, name in enumerate(names)}
    kept = [[(column[name], v) for name, v in row.items() if name in column] for row in rows]
    cells = np.array([cell for row in kept for cell in row], float).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, kept)])
    shape = len(rows), len(names)
    return sparse.csr_array((cells[:, 1], cells[:, 0].astype(int), starts), shape=shape), names


def iterate(
    transitions: Sequence[Transition],
    taken: sparse.csr_array,
    values: Callable[[Floats], Floats],
    *,
    gamma: float,
    ridge: float,
) -> tuple[Floats, Floats]:
    """The weights, and each transition's last error.

    `taken` has the features of each state with the action taken in it. Given weights, `values`
    says what each state is worth under the best action.
    """
    rewards = np.array([transition.reward for transition in transitions])
    goes_on = gamma * np.array([not transition.ends_episode for transition in transitions])
    # The indicators sum to the constant, so there is no solution without the ridge.
    factor = linalg.cho_factor((taken.T @ taken).toarray() + ridge * np.eye(taken.shape[1]))
    worth = np.zeros(len(transitions))
    for _ in range(_MOST_ROUNDS):
        targets = rewards + goes_on * np.roll(worth, -1)
        weights = linalg.cho_solve(factor, taken.T @ targets)
        # Linear value iteration can diverge, and no task is worth more than its reward.
        before, worth = worth, np.clip(values(weights), -10 * TASK_REWARD, TASK_REWARD)
        if np.abs(worth - before).max() < _SETTLED:
            break
    return weights, targets - taken @ weights


def only_where(design: sparse.csr_array, rows: Sequence[bool] | Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(np.asarray(rows, float)) @ design)
