"""Changes in the arms' effects on the return that are sure enough to report.

Only comparisons within strata count here, so no shift of all arms together can raise an alarm.
"""

import numpy as np

from learning.effects.features import RETURN
from learning.effects.strata import Timeline, timeline_of
from learning.effects.summary import Rows
from learning.episodes import Floats

_THRESHOLD = 4.7
"""In standard errors. It allows for looking at every arm and moment, after every update."""
_THRESHOLD_IF_EXPECTED = 3.0
_MIN_INFORMATION = 5


def latest_change(rows: Rows, arms: int, expected: int | None) -> int | None:
    """The rank of the first call after the latest change. `expected` needs less proof."""
    values = np.column_stack([rows["count"], rows["sums"] @ RETURN, rows["squares"]])
    timeline, change = timeline_of(rows, values, arms), None
    while (found := _clearest_change(timeline, expected)) is not None:
        timeline, change = timeline.since(found), found
    return change


def _clearest_change(timeline: Timeline, expected: int | None) -> int | None:
    """Where some arm's running lead strays furthest from what constant effects would give."""
    is_boundary = np.diff(timeline.rank) > 0
    if not is_boundary.any():
        return None
    information = timeline.count * (1 - timeline.shares)
    variance, reach = _noise(timeline)
    if not reach:
        return None
    strayed = np.abs(_residuals(timeline).cumsum(axis=0)[:-1])
    before, after = _split_sums(information)
    noise_before, noise_after = _split_sums(information * variance[:, None])
    noise = after**2 * noise_before + before**2 * noise_after
    noise /= np.maximum(before + after, 1) ** 2
    # Bernstein's correction: a few rare rewards can stray further than a normal law allows.
    squared_errors = strayed**2 / (noise + reach * (strayed / 3 + 1e-6 * reach))
    shorter = np.minimum(before, after)
    # A long history holds many short stretches, so a short one must stray further.
    needed = _THRESHOLD**2 + 2 * np.log((before + after + 2) / (2 * shorter + 2))
    needed[timeline.rank[1:] == expected] = _THRESHOLD_IF_EXPECTED**2
    is_fair = is_boundary[:, None] & (shorter >= _MIN_INFORMATION)
    clearest = (squared_errors / needed * is_fair).max(axis=1)
    return int(timeline.rank[clearest.argmax() + 1]) if clearest.max() > 1 else None


def _residuals(timeline: Timeline) -> Floats:
    scores, information = timeline.scores()[..., 0], timeline.information()
    effects = np.linalg.solve(information + 1e-6 * np.eye(len(information)), scores.sum(axis=0))
    residuals: Floats = scores - timeline.count * (effects - (timeline.shares @ effects)[:, None])
    return residuals


def _noise(timeline: Timeline) -> tuple[Floats, float]:
    """The variance of the returns in each stratum, and about how far one return can stray."""
    count = timeline.count.sum(axis=1)
    sums, squares = timeline.sums.sum(axis=1).T
    scatter = np.maximum(squares - sums**2 / count, 0)
    pooled = scatter.sum() / max((count - 1).sum(), 1)
    if pooled <= 1e-12 * squares.sum() / count.sum():
        return scatter, 0
    variance = np.maximum(scatter / np.maximum(count - 1, 1), pooled)
    # For a rare reward, the scatter of a stratum grows with its sum by the reward's size.
    leads = sums - count * sums.sum() / count.sum()
    skew = abs(leads @ (scatter - (count - 1) * pooled)) / max(leads @ leads, pooled)
    return variance, float(max(skew, np.sqrt(pooled)))


def _split_sums(values: Floats) -> tuple[Floats, Floats]:
    running = values.cumsum(axis=0)
    return running[:-1], np.maximum(running[-1] - running[:-1], 0)
