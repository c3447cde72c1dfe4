"""What the pause model believes before it has heard a caller. All numbers are round guesses."""

import math
from itertools import pairwise

from callwise_client.turn_taking.pause_features import RECOGNITION_LAG

EDGES = (
    *(step / 20 for step in range(12)),
    *(0.6, 0.7, 0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.7, 1.9, 2.1, 2.4, 2.7, 3.0, 3.5, 4.0, 5.0),
)
"""Seconds of silence at which one bin ends and the next begins."""

_MEAN_PAUSE, _PAUSE_ODDS = 0.5, 0.7
_MEAN_JOIN, _JOIN_ODDS = 0.05, 3.0

SHIFTS = {
    "kind enough": -1.2,
    "kind enough yes-or-no": -0.7,
    "kind objection": -0.7,
    "kind nothing": 1.0,
    "kind part": 1.0,
    "kind dictating": 2.0,
    "class filler": 1.0,
    "class article": 1.0,
    "class conjunction": 1.0,
    "class preposition": 1.0,
    "class subject": 1.0,
    "class subject_verb": 1.0,
    "caller slow": 0.5,
}
"""What a fact adds to the log odds of going on. Each unit adds one mean pause to the wait."""


def curve(hears_voice: bool) -> list[float]:
    """The log odds of resuming in each bin: either straight away, or after a pause."""
    lag = 0 if hears_voice else RECOGNITION_LAG

    def later_than(silence: float) -> float:
        pause = max(silence - lag, 0)
        return (
            max(lag - silence, 0)  # Some words are recognised sooner than the usual lag.
            + _JOIN_ODDS * math.exp(-pause / _MEAN_JOIN)
            + _PAUSE_ODDS * math.exp(-pause / _MEAN_PAUSE)
        )

    return [math.log(later_than(start) - later_than(end)) for start, end in pairwise(EDGES)]
