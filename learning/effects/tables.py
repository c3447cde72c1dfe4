"""From beliefs to a point's table in the policy. This is where exploring is decided."""

from typing import Any

import numpy as np

from learning.effects.beliefs import Belief, Beliefs
from learning.effects.grouping import Flags
from learning.effects.history import History
from learning.episodes import Floats
from learning.thompson import floor_after

_SPREAD = 0.23
"""The share of the posterior's spread that is sampled. Optimism does the rest of the exploring."""
_OPTIMISM = 0.35
_FLOOR = 0.002
_PATIENCE = 3.5
"""Finding out fast, a rival keeps its full share until it is this many errors behind."""
_TRIAL_DECISIONS = 100
_DECIMALS = 6


def table_of(history: History, beliefs: Beliefs, *, fast: bool) -> dict[str, Any]:
    tried, decisions = np.flatnonzero(~_is_on_trial(history)), int(history.blocks["count"].sum())
    floor = floor_after(decisions) if fast else _FLOOR
    return {
        "floor": round(floor, _DECIMALS),
        "patience": _PATIENCE if fast else 0,
        "arms": {history.arms[arm]: position for position, arm in enumerate(tried)},
        "beliefs": [
            {
                "weight": round(weight, _DECIMALS),
                "variables": [history.variables[v].description for v in belief.context.chosen],
                "cells": _scores(belief, fast=fast)[:, tried].round(_DECIMALS).tolist(),
            }
            for weight, belief in beliefs.weighted
        ],
    }


def _is_on_trial(history: History) -> Flags:
    """Newcomers are left out of the table, which gives them an even share, until they are known."""
    rows, arms = history.blocks, len(history.arms)
    is_first = rows["rank"] == rows["rank"].min()
    count = np.bincount(rows["arm"], rows["count"], arms)
    is_newcomer = ~np.isin(range(arms), rows["arm"][is_first])
    on_trial: Flags = is_newcomer & (count < min(_TRIAL_DECISIONS, count.mean() / 4))
    return on_trial


def _scores(belief: Belief, *, fast: bool) -> Floats:
    """By cell and arm: a score and its spread."""
    deviations = np.maximum(np.sqrt(belief.variances), 10.0**-_DECIMALS)
    if fast:
        return np.stack([belief.means, deviations], axis=2)
    # The longer a point has run, the longer it is likely to, and the more a neglected arm is
    # worth another look.
    count = belief.count + 1
    neglect = np.sqrt(np.log(count.sum(axis=1, keepdims=True) / count))
    scores = belief.means + _OPTIMISM * neglect * deviations
    return np.stack([scores, np.maximum(_SPREAD * deviations, 10.0**-_DECIMALS)], axis=2)
