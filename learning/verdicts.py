"""Whether one alternative has earned more observed reward than all the others.

For a pair served with probabilities p and q, a decision scores its reward times q / (p + q) if
the first was played, and times -p / (p + q) if the second was. If the two are equal, the scores
sum to a martingale however traffic adapts. The sum is held against Robbins's normal-mixture
boundary, which allows for looking at any time.
"""

import math
from collections.abc import Sequence

import numpy as np

from learning.episodes import Floats, Indices, sum_by
from learning.points import PointLog

ERROR_RATE = 0.05
"""For all of a point's pairs together."""
MIN_CALLS = 30
_TIGHTEST_AT = 50
"""In calls' worth of variance."""


def is_better(
    point: PointLog, calls: Indices, rewards: Floats, arm: int, rivals: Sequence[int]
) -> bool:
    """`calls` and `rewards` give each of the point's decisions its call and the reward after it."""
    counts = np.bincount(point.arm, minlength=len(point.arms))
    if not rivals or counts[[arm, *rivals]].min() < MIN_CALLS or not np.ptp(rewards):
        return False
    # Centring on earlier calls alone keeps the scores unbiased.
    earlier = np.searchsorted(calls, calls)
    sums = np.append(0, np.cumsum(rewards))[earlier]
    centred = rewards - sums / np.maximum(earlier, 1)
    centred[earlier == 0] = 0
    error_rate = ERROR_RATE / math.comb(len(point.arms), 2)
    return all(_beats(point, calls, centred, arm, rival, error_rate) for rival in rivals)


def _beats(
    point: PointLog, calls: Indices, rewards: Floats, arm: int, rival: int, error_rate: float
) -> bool:
    p, q = (point.menu_probabilities[point.menu, column] for column in (arm, rival))
    both = np.where(p + q > 0, p + q, 1)
    scores = ((point.arm == arm) * q - (point.arm == rival) * p) / both * rewards
    by_call = sum_by(calls, scores, 0)
    noise = float(np.mean(rewards**2))
    # With rare rewards, the scores seen so far understate the variance.
    variance = max(float(by_call @ by_call), noise * float((p * q / both).sum()))
    prior = _TIGHTEST_AT * noise
    boundary = math.sqrt((variance + prior) * math.log((variance + prior) / prior / error_rate**2))
    return float(by_call.sum()) > boundary
