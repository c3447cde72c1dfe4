"""CBRL's estimates for a set of episodes, and the policy that they give."""

from collections import Counter
from typing import Any

import numpy as np

from callwise_client.policy import FORMAT
from dialogue_apps.flow.settings import Learning
from learning import cbrl
from learning.episodes import Episodes, Floats
from learning.points import PointLog, split_by_point
from learning.results import Estimate, Situation
from learning.thompson import Beliefs, beliefs_from, chance_of_being_best, floor_after, over_states

_MAX_ROWS = 8
"""Sets of eligible arms per context."""
_RECENT_DECISIONS = 200
_MIN_CALLS_FOR_INTERVAL = 5


class CbrlFit:
    def __init__(self, episodes: Episodes, settings: Learning) -> None:
        points = split_by_point(episodes)
        returns = episodes.returns(settings.gamma)
        fitted = cbrl.fit(episodes, points, settings.gamma, settings.tau)
        self.spread = cbrl.spread_of(returns)
        self._points = {
            point.name: (point, values, beliefs_from(values, _variance(returns[point.rows])))
            for point, values in zip(points, fitted, strict=True)
        }

    def policy(self) -> dict[str, Any]:
        tables = {
            name: _policy_table(log, beliefs) for name, (log, _, beliefs) in self._points.items()
        }
        return {"format": FORMAT, "points": tables}

    def estimates(self, name: str) -> dict[str, Estimate]:
        if name not in self._points:
            return {}
        point, values, beliefs = self._points[name]
        means = over_states(np.nan_to_num(values.q), values.size).tolist()
        margins = (1.96 * beliefs.deviation[0]).tolist()
        counts = np.bincount(point.arm, minlength=len(point.arms)).tolist()
        return {
            arm: (
                q,
                (q - margin, q + margin) if margin and count >= _MIN_CALLS_FOR_INTERVAL else None,
            )
            for arm, q, margin, count in zip(point.arms, means, margins, counts, strict=True)
            if count
        }

    def situations(self, name: str) -> list[Situation]:
        """What recent decisions were offered. A pinned one does not show what was eligible."""
        if name not in self._points:
            return []
        point = self._points[name][0]
        unpinned = np.array([not menu.default for menu in point.menus])
        latest = point.menu[unpinned[point.menu]][-_RECENT_DECISIONS:]
        recent = [point.menus[menu] for menu in latest.tolist()]
        counts = Counter((menu.context, menu.arms) for menu in recent)
        return [
            Situation(context=context, arms=list(arms), weight=count / len(recent))
            for (context, arms), count in counts.items()
        ]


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
