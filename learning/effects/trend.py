"""The arms' effects, while the rest of the flow and the callers change around them.

Comparisons within a stratum are safe from any trend. Comparisons across time tell much more once
traffic has moved, but only as far as the baseline holds still. It is taken for a random walk,
whose speed is inferred for each part.

An arm may also do badly at first only because the later points have not learned yet. So each arm
has a second effect on the far parts, which may be absent and is otherwise large but soon fades.
"""

import numpy as np

from learning.effects.history import History
from learning.effects.parts import Parts
from learning.effects.shrinkage import Evidence, Posterior, shrink
from learning.effects.strata import Timeline
from learning.episodes import Floats, Indices

_SPEEDS = np.array([0.004, 0.04, 0.2, 1]) ** 2 / 1000
"""Variances per call: the steps listed are over 1,000 calls, in standard deviations."""
_SPEED_CHANCES = np.array([0.45, 0.45, 0.08, 0.02])
_PERIODS = 32
_OFFERS = 3
_FADING_SIZE = 5.0
"""At the first call, over the size of the lasting effects."""
_FADING_CALLS = 200
_FADING_CHANCE = 0.35


def lasting_effects(timeline: Timeline, parts: Parts, history: History) -> Posterior:
    arms = timeline.count.shape[1]
    age = timeline.rank - history.blocks["rank"].min()
    fading = _FADING_SIZE * np.exp(-age / _FADING_CALLS)[:, None]
    both = _evidence(timeline, fading)
    is_lasting = np.arange(2 * arms) < arms
    chance = np.where(parts.is_near, 1e-100, _FADING_CHANCE)
    either = Evidence(
        np.concatenate([both.information, both.information * np.outer(is_lasting, is_lasting)]),
        np.concatenate([both.scores, both.scores * is_lasting[:, None]]),
        np.concatenate([both.log_chances + np.log(chance), both.log_chances + np.log1p(-chance)]),
    )
    found = shrink(either, parts)
    return Posterior(found.means[:arms], found.covariance[:arms, :arms], found.log_evidence)


def _evidence(timeline: Timeline, fading: Floats) -> Evidence:
    """On each arm's lasting effect and then on its fading one, for each speed of the baseline."""
    plain, mixed, faded = (timeline.information(fading**power) for power in range(3))
    own_scores = timeline.scores()
    within = np.vstack([own_scores.sum(axis=0), (own_scores * fading[..., None]).sum(axis=0)])
    information = np.tile(np.block([[plain, mixed], [mixed, faded]]), (len(_SPEEDS), 1, 1))
    scores = np.tile(within, (len(_SPEEDS), 1, 1))
    log_chances = np.log(_SPEED_CHANCES)[:, None].repeat(within.shape[1], axis=1)
    offers, uses = np.unique(timeline.offer, return_counts=True)
    for position in np.argsort(-uses, kind="stable")[:_OFFERS]:
        if uses[position] > 1:
            chosen = np.flatnonzero(timeline.offer == offers[position])
            noise, shares, means = _steps(timeline, fading, chosen)
            precision = 1 / (noise + _SPEEDS[:, None])
            weighted = shares.T * precision[:, None]
            information += weighted @ shares
            scores += weighted @ means
            log_chances += (np.log(precision).sum(axis=1)[:, None] - precision @ means**2) / 2
    return Evidence(information, scores, log_chances)


def _steps(timeline: Timeline, fading: Floats, chosen: Indices) -> tuple[Floats, Floats, Floats]:
    """The steps in traffic shares and in mean parts from period to period, made independent."""
    rank, count = timeline.rank[chosen], timeline.count[chosen]
    periods = min(len(rank), _PERIODS)
    starts = np.arange(periods) * len(rank) // periods
    total = np.add.reduceat(count.sum(axis=1, keepdims=True), starts)
    shares = np.add.reduceat(np.hstack([count, count * fading[chosen]]), starts) / total
    means = np.add.reduceat(timeline.sums[chosen].sum(axis=1), starts) / total
    differences = np.diff(np.eye(periods), axis=0) / np.sqrt(np.diff(rank[starts]))[:, None]
    noise, axes = np.linalg.eigh(differences @ (differences.T / total))
    rotated = axes.T @ differences
    return noise, rotated @ shares, rotated @ means
