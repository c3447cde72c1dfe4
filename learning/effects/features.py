"""What followed each decision, as a few numbers that mean the same in every batch."""

import numpy as np

from learning.effects.grouping import Flags
from learning.episodes import Episodes, Floats, Indices, sum_by

FEATURES = 8
(
    MINOR_NOW,
    ENDED_NOW,
    MAJOR_NOW,
    STEPS_LATER,
    LEFT_LATER,
    MAJOR_LATER,
    MINOR_LATER,
    MAJOR_AT_END,
) = range(FEATURES)
RETURN = np.isin(range(FEATURES), [MINOR_NOW, MAJOR_NOW, MAJOR_LATER, MINOR_LATER, MAJOR_AT_END])
"""The features that add up to a decision's return."""

_MINOR_DEVIATIONS = 0.26
"""Just over a quarter, so that round rewards do not fall on the limit."""
_MINOR_OVER_MID_CALL = 1.41


def features_of(episodes: Episodes, point: Indices, is_ordinary: Flags) -> Floats:
    """A row for each decision, given its point's number. `is_ordinary` is by call."""
    ranks = episodes.decisions["rank"]
    minor, major = _rewards_before_next_decision(episodes, _minor_limit(episodes, is_ordinary))
    last = np.searchsorted(ranks, ranks, side="right") - 1
    steps_later = last - np.arange(len(ranks))
    ended = steps_later == 0
    is_final = (2 * np.bincount(point, ended) > np.bincount(point))[point]
    columns = {
        MINOR_NOW: minor,
        ENDED_NOW: ended,
        MAJOR_NOW: major,
        STEPS_LATER: steps_later,
        LEFT_LATER: ~ended & ~is_final[last],
        MAJOR_LATER: episodes.sum_of_later(major * ~is_final, gamma=1),
        MINOR_LATER: episodes.sum_of_later(minor, gamma=1),
        MAJOR_AT_END: episodes.sum_of_later(major * is_final, gamma=1),
    }
    return np.column_stack([columns[feature] for feature in range(FEATURES)])


def _minor_limit(episodes: Episodes, is_ordinary: Flags) -> float:
    totals = episodes.totals[is_ordinary]
    limit = _MINOR_DEVIATIONS * float(totals.std()) if len(totals) else 0.0
    # A batch that happens to hold no large reward must not promote the small ones.
    rewards = episodes.rewards[is_ordinary[episodes.reward_calls]]
    mid_call = rewards["value"][:-1][rewards["rank"][1:] == rewards["rank"][:-1]]
    if len(mid_call):
        return max(limit, _MINOR_OVER_MID_CALL * float(np.median(np.abs(mid_call))))
    return limit


def _rewards_before_next_decision(episodes: Episodes, limit: float) -> tuple[Floats, Floats]:
    rewards = episodes.rewards[episodes.rewards["decisions_before"] > 0]
    latest = np.searchsorted(episodes.decisions["rank"], rewards["rank"])
    latest += rewards["decisions_before"] - 1
    values, size = rewards["value"], len(episodes.decisions)
    is_minor = np.abs(values) < limit
    return sum_by(latest, values * is_minor, size), sum_by(latest, values * ~is_minor, size)
