"""Evidence on the arms' effects, while all of them may rise and fall together.

Comparisons within a stratum are safe from any trend. Comparisons across time tell much more once
traffic has moved, but only as far as the baseline holds still. It is taken for a random walk,
whose speed is inferred for each part.
"""

import numpy as np

from learning.effects.shrinkage import Evidence
from learning.effects.strata import Timeline
from learning.episodes import Floats, Indices

_SPEEDS = np.array([0.004, 0.03, 0.1, 0.3, 1.5]) ** 2 / 1000
"""Variances per call: the steps listed are over 1,000 calls, in standard deviations."""
_SPEED_CHANCES = np.array([0.5, 0.25, 0.15, 0.08, 0.02])
_PERIODS = 32
_OFFERS = 3


def evidence_over_time(timeline: Timeline) -> Evidence:
    information = np.tile(timeline.information(), (len(_SPEEDS), 1, 1))
    scores = np.tile(timeline.scores().sum(axis=0), (len(_SPEEDS), 1, 1))
    log_chances = np.tile(np.log(_SPEED_CHANCES)[:, None], scores.shape[2])
    offers, uses = np.unique(timeline.offer, return_counts=True)
    for position in np.argsort(-uses, kind="stable")[:_OFFERS]:
        if uses[position] > 1:
            noise, shares, means = _steps(timeline, timeline.offer == offers[position])
            precision = 1 / (noise + _SPEEDS[:, None])
            weighted = shares.T * precision[:, None]
            information += weighted @ shares
            scores += weighted @ means
            log_chances += (np.log(precision).sum(axis=1)[:, None] - precision @ means**2) / 2
    return Evidence(information, scores, log_chances)


def _steps(timeline: Timeline, chosen: Indices) -> tuple[Floats, Floats, Floats]:
    """The steps in traffic shares and in mean parts from period to period, made independent."""
    rank = timeline.rank[chosen]
    periods = min(len(rank), _PERIODS)
    starts = np.arange(periods) * len(rank) // periods
    count = np.add.reduceat(timeline.count[chosen], starts)
    total = count.sum(axis=1, keepdims=True)
    means = np.add.reduceat(timeline.sums[chosen].sum(axis=1), starts) / total
    differences = np.diff(np.eye(periods), axis=0) / np.sqrt(np.diff(rank[starts]))[:, None]
    noise, axes = np.linalg.eigh(differences @ (differences.T / total))
    rotated = axes.T @ differences
    return noise, rotated @ (count / total), rotated @ means
