"""Episodes in; a policy and its results out."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from callwise_client.policy import FORMAT
from dialogue_apps.flow.settings import Learning
from learning import cbrl
from learning.episodes import Episodes, Floats, Indices, sum_by
from learning.points import PointLog, split_by_point
from learning.results import ArmResult, Period, PointResult, Results, Situation
from learning.thompson import Beliefs, beliefs_from, chance_of_being_best, floor_after, over_states
from learning.verdicts import is_better

MAX_PERIODS = 40
MIN_CALLS_PER_PERIOD = 25
_MAX_ROWS = 8
"""Sets of eligible arms per context."""
_RECENT_DECISIONS = 200
_MIN_CALLS_FOR_INTERVAL = 5


class Lesson:
    """Everything learned from these episodes. The same episodes always teach the same."""

    def __init__(self, episodes: Episodes, settings: Learning) -> None:
        self._episodes = episodes
        self._points = split_by_point(episodes)
        self._values = cbrl.fit(episodes, self._points, settings.gamma, settings.tau)
        returns = episodes.returns(settings.gamma)
        self._beliefs = [
            beliefs_from(values, _variance(returns[point.rows]))
            for point, values in zip(self._points, self._values, strict=True)
        ]

    def policy(self) -> dict[str, Any]:
        tables = map(_policy_table, self._points, self._beliefs)
        names = (point.name for point in self._points)
        return {"format": FORMAT, "points": dict(zip(names, tables, strict=True))}

    def results(self) -> Results:
        found = map(self._point_result, self._points, self._values, self._beliefs)
        return Results(
            calls=len(self._episodes.calls),
            periods=self._periods(),
            points=dict(zip((point.name for point in self._points), found, strict=True)),
        )

    @cached_property
    def _period_of_call(self) -> Indices:
        calls = len(self._episodes.calls)
        periods = max(1, min(MAX_PERIODS, calls // MIN_CALLS_PER_PERIOD))
        return np.arange(calls) * periods // max(calls, 1)

    @cached_property
    def _observed(self) -> Floats:
        return self._episodes.returns(gamma=1)

    def _periods(self) -> list[Period]:
        bounds = np.flatnonzero(np.diff(self._period_of_call)) + 1
        times = np.split(self._episodes.calls["started_at"], bounds)
        return [
            Period(at=at[-1], calls=len(r), reward=r.mean(), error=r.std() / np.sqrt(len(r)))
            for at, r in zip(times, np.split(self._episodes.totals, bounds), strict=True)
            if len(r)
        ]

    def _point_result(self, point: PointLog, values: cbrl.Values, beliefs: Beliefs) -> PointResult:
        calls, rewards = self._episodes.decision_calls[point.rows], self._observed[point.rows]
        situations = _recent_situations(point)
        current = sorted({point.arms.index(arm) for s in situations for arm in s.arms})
        best = max(current, key=lambda arm: beliefs.mean[0, arm])
        rivals = [arm for arm in current if arm != best]
        wins = is_better(point, calls, rewards, best, rivals)
        periods = int(self._period_of_call[-1]) + 1
        traffic = np.bincount(
            point.arm * periods + self._period_of_call[calls], minlength=len(point.arms) * periods
        )
        return PointResult(
            calls=int(np.count_nonzero(np.diff(calls))) + 1,
            arms=_arm_results(point, values, beliefs, calls, rewards),
            situations=situations,
            winner=point.arms[best] if wins else None,
            beaten=[point.arms[arm] for arm in rivals if wins],
            traffic=dict(zip(point.arms, traffic.reshape(-1, periods).tolist(), strict=True)),
        )


def _variance(returns: Floats) -> float:
    """Exactly zero for equal returns, where rounding would otherwise pass for evidence."""
    return float(returns.var()) if np.ptp(returns) > 1e-12 * np.abs(returns).max() else 0


def _policy_table(point: PointLog, beliefs: Beliefs) -> dict[str, Any]:
    last_use = np.zeros(len(point.menus), np.intp)
    last_use[point.menu] = np.arange(len(point.menu))
    offered: list[dict[frozenset[str], None]] = [{} for _ in point.contexts]
    for menu in np.argsort(-last_use).tolist():
        for state in (0, point.menu_states[menu]):
            if len(offered[state]) < _MAX_ROWS:
                offered[state][frozenset(point.menus[menu].arms)] = None
    rows = {
        context: [_row(point, beliefs, state, sorted(arms)) for arms in offered[state]]
        for state, context in enumerate(point.contexts)
    }
    return {"floor": _rounded(floor_after(len(point.rows))), "rows": rows}


def _row(point: PointLog, beliefs: Beliefs, state: int, arms: list[str]) -> dict[str, float]:
    columns = [point.arms.index(arm) for arm in arms]
    chances = chance_of_being_best(beliefs.mean[state, columns], beliefs.deviation[state, columns])
    return dict(zip(arms, map(_rounded, chances.tolist()), strict=True))


def _rounded(probability: float) -> float:
    return float(f"{probability:.3g}")


def _recent_situations(point: PointLog) -> list[Situation]:
    recent = [point.menus[menu] for menu in point.menu[-_RECENT_DECISIONS:].tolist()]
    counts = Counter((menu.context, menu.arms) for menu in recent)
    return [
        Situation(context=context, arms=list(arms), weight=count / len(recent))
        for (context, arms), count in counts.items()
    ]


def _arm_results(
    point: PointLog, values: cbrl.Values, beliefs: Beliefs, calls: Indices, rewards: Floats
) -> dict[str, ArmResult]:
    size = len(point.arms)
    decisions = np.bincount(point.arm, minlength=size)
    distinct_calls = np.bincount(np.unique(calls * size + point.arm) % size, minlength=size)
    totals = sum_by(point.arm, rewards, size)
    estimates = over_states(np.nan_to_num(values.q), values.size)
    results = {}
    for column, arm in enumerate(point.arms):
        count, estimate = int(distinct_calls[column]), float(estimates[column])
        margin = 1.96 * float(beliefs.deviation[0, column])
        has_interval = count >= _MIN_CALLS_FOR_INTERVAL and margin > 0
        results[arm] = ArmResult(
            calls=count,
            observed=totals[column] / decisions[column] if count else None,
            estimate=estimate if count else None,
            interval=(estimate - margin, estimate + margin) if has_interval else None,
        )
    return results
