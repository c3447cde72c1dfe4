"""From estimates to probabilities of serving: Thompson sampling, worked out by integration."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from learning.cbrl import Values
from learning.episodes import Floats

MIN_FLOOR = 0.01
_FLOOR_DECAY = 2
_PRIOR_CALLS = 10
_SMALLEST = 1e-12
_GRID = np.linspace(-6, 6, 97)


@dataclass(frozen=True)
class Beliefs:
    """Normal beliefs about each arm's value, by state. Row 0 is about all states together."""

    mean: Floats
    deviation: Floats


def beliefs_from(values: Values, return_variance: float) -> Beliefs:
    """Each arm starts with one imagined call at its state's mean, so that few calls say little."""
    q, size = np.nan_to_num(values.q), values.size
    # An arm's own variance is too low until it has met the rare rewards, so pool it.
    within = (values.variance * size).sum() + _PRIOR_CALLS * return_variance
    pooled = within / (size.sum() + _PRIOR_CALLS)
    variance = np.maximum(values.variance, pooled) / (size + 1) * (return_variance > 0)
    mean = (q * size + _state_means(q, size)) / (size + 1)
    mean[0], variance[0] = over_states(mean, size), _variance_over_states(variance, size)
    return Beliefs(mean, np.sqrt(variance))


def over_states(table: Floats, size: Floats) -> Floats:
    """Each arm's lead over its states' means, averaged, plus the overall mean.

    A plain mean would flatter an arm that is served mostly to easy callers.
    """
    leads = _state_weights(size) * (table - _state_means(table, size))
    averaged: Floats = np.average(table, weights=size) + leads.sum(axis=0)
    return averaged


def _state_means(table: Floats, size: Floats) -> Floats:
    sizes = np.maximum(size.sum(axis=1, keepdims=True), _SMALLEST)
    means: Floats = (table * size).sum(axis=1, keepdims=True) / sizes
    return means


def _variance_over_states(variance: Floats, size: Floats) -> Floats:
    combined: Floats = (_state_weights(size) ** 2 * variance).sum(axis=0)
    never_played = ~size.any(axis=0)
    combined[never_played] = variance.max(axis=0)[never_played]
    return combined


def _state_weights(size: Floats) -> Floats:
    weights = size.sum(axis=1, keepdims=True) * (size > 0)
    normalised: Floats = weights / np.maximum(weights.sum(axis=0), _SMALLEST)
    return normalised


def chance_of_being_best(mean: Floats, deviation: Floats) -> Floats:
    if not deviation.all():
        return np.full(len(mean), 1 / len(mean))  # No reward has differed from another yet.
    draws = mean[:, None] + deviation[:, None] * _GRID
    log_below = log_ndtr((draws[:, :, None] - mean) / deviation)
    log_beats_others = log_below.sum(axis=2) - log_ndtr(_GRID)
    chances: Floats = np.exp(log_beats_others - _GRID**2 / 2).sum(axis=1)
    return (chances / float(chances.sum())).clip(min=_SMALLEST)


def floor_after(decisions: int) -> float:
    """The share of traffic that is spread evenly, so that no alternative is ever written off."""
    return float(np.clip(_FLOOR_DECAY / np.sqrt(decisions), MIN_FLOOR, 1))
