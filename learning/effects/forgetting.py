"""How far back the evidence still holds. Quick to suspect a change, which only costs exploring."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from learning.effects.parts import Parts
from learning.effects.strata import Timeline
from learning.episodes import Floats, Indices

_HAZARD = 1e-5
"""The chance, per call, that a point's effects change."""
_JUMP = 2.0
"""A change in an effect, over its usual size."""
_SHIFTS = np.array([0.015, 0.15, 1])
"""Of all arms together, in standard deviations."""
_NEAR_SHIFT_CHANCES = np.array([0.95, 0.045, 0.005])
_FAR_SHIFT_CHANCES = np.array([0.5, 0.45, 0.05])
_FEW_DECISIONS = 20
_CERTAIN = 0.97
_CANDIDATES = 24


@dataclass(frozen=True)
class Memory:
    start: int
    """The effects have surely changed since any earlier call."""
    suspect: int
    chance: float
    """That they changed again, at about the call `suspect`."""


def memory_of(timelines: Sequence[Timeline], parts: Parts) -> Memory:
    """From a point's timeline, or one for each of its contexts."""
    ranks = np.unique(np.concatenate([timeline.rank for timeline in timelines]))
    while len(ranks) > 1:
        start, candidates = int(ranks[0]), _candidates(ranks)
        log_odds = np.log(_HAZARD * np.diff(candidates, prepend=start))
        for timeline in timelines:
            log_odds += _log_ratios(timeline.since(start), candidates, parts)
        chance = float(expit(np.logaddexp.reduce(log_odds)))
        suspect = int(candidates[log_odds.argmax()])
        if chance < _CERTAIN:
            return Memory(start, suspect, chance)
        ranks = ranks[ranks >= suspect]
    return Memory(int(ranks[0]), int(ranks[0]), 0)


def _candidates(ranks: Indices) -> Indices:
    """Evenly through the past, and closely in the recent past."""
    last = len(ranks) - 1
    steps = np.arange(_CANDIDATES) / (_CANDIDATES - 1)
    ages = np.concatenate([last**steps, 1 + (last - 1) * steps]).round().astype(np.intp)
    return ranks[np.unique(len(ranks) - ages)]


def _log_ratios(timeline: Timeline, candidates: Indices, parts: Parts) -> Floats:
    """For each candidate: "each arm jumped" against "at most, all shifted together"."""
    positions = np.searchsorted(timeline.rank, candidates)
    count_before, count_after = _before_and_after(timeline.count[..., None], positions)
    sums_before, sums_after = _before_and_after(timeline.sums, positions)
    steps = sums_after / np.maximum(count_after, 1) - sums_before / np.maximum(count_before, 1)
    count = count_before * count_after / np.maximum(count_before + count_after, 1)
    # The mean of a few decisions is far from normal, so it is given less say.
    precision = count**2 / (count + _FEW_DECISIONS)
    with_jumps = precision / (1 + precision * (_JUMP * parts.sizes) ** 2)
    log_ratios: Floats = -np.log1p(precision * (_JUMP * parts.sizes) ** 2).sum(axis=(1, 2)) / 2
    return log_ratios + _log_fit(steps, with_jumps, parts) - _log_fit(steps, precision, parts)


def _before_and_after(values: Floats, positions: Indices) -> tuple[Floats, Floats]:
    running = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=running[1:])
    return running[positions], running[-1] - running[positions]


def _log_fit(steps: Floats, precision: Floats, parts: Parts) -> Floats:
    """Of steps by candidate, arm and part, if the arms share a shift of unknown size."""
    narrowing = 1 + precision.sum(axis=1)[..., None] * _SHIFTS**2
    explained = ((precision * steps).sum(axis=1)[..., None] * _SHIFTS) ** 2 / narrowing
    chances = np.where(parts.is_near[:, None], _NEAR_SHIFT_CHANCES, _FAR_SHIFT_CHANCES)
    shared = np.logaddexp.reduce((explained - np.log(narrowing)) / 2 + np.log(chances), axis=2)
    log_fit: Floats = (shared - (precision * steps**2).sum(axis=1) / 2).sum(axis=1)
    return log_fit
