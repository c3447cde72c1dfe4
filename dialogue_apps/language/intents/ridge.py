"""Kernel ridge regression in which each output may ignore some of the training rows."""

import numpy as np
from numpy.typing import NDArray

from dialogue_apps.language.intents.wording import Floats

Flags = NDArray[np.bool_]


def fit_ridge(gram: Floats, targets: Flags, ignored: Flags, penalty: float) -> Floats:
    """Weights, outputs by rows, as if each output were fitted without the rows that it ignores.

    One system is solved for all outputs. The block-inverse identity then takes an output's ignored
    rows out again, at a cost that depends only on how many they are.
    """
    system = gram.astype(np.float64)
    system[np.diag_indices_from(system)] += penalty
    optional = np.flatnonzero(ignored.any(axis=0))
    unit_columns = np.arange(len(gram))[:, None] == optional
    solution = np.linalg.solve(system, np.hstack([targets.T, unit_columns]).astype(np.float64))
    weights, inverse_columns = solution[:, : len(targets)].T, solution[:, len(targets) :]
    for output, flags in enumerate(ignored):
        columns = inverse_columns[:, flags[optional]]
        weights[output] -= columns @ np.linalg.solve(columns[flags], weights[output, flags])
    return np.ascontiguousarray(weights, np.float32)
