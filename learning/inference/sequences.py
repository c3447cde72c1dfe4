"""Confidence sequences: intervals that hold at every look at once."""

import numpy as np

from learning.episodes import Floats

ERROR_RATE = 0.05
_PRIOR_CALLS = 25
"""Makes the boundary tightest at a few hundred calls a side. It loosens only slowly after."""


def boundary(variance: Floats, unit: float, error_rate: float) -> Floats:
    """What a sum of unbiased errors with this variance exceeds, ever, with this chance.

    It is Robbins's two-sided normal-mixture boundary. `unit` is the variance of one call.
    """
    prior = _PRIOR_CALLS * unit
    total = variance + prior
    limit: Floats = np.sqrt(total * np.log(total / prior / error_rate**2))
    return limit
