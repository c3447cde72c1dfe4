"""Reward and traffic over time, in periods that hold equal numbers of calls."""

import numpy as np
from numpy.typing import NDArray

from learning.episodes import Indices
from learning.inference.tallies import BLOCK_CALLS, Tally
from learning.results import Period

MAX_PERIODS = 40
_DAY = 86_400
_PACE_DAYS = 7


class Timeline:
    def __init__(self, facts: NDArray[np.void]) -> None:
        self._facts = facts
        self._ranks = np.ascontiguousarray(facts["rank"])
        blocks = self._ranks // BLOCK_CALLS
        count = max(1, min(MAX_PERIODS, len(facts) // BLOCK_CALLS))
        self._first_blocks = np.unique(
            blocks[np.arange(min(count, len(facts))) * len(facts) // count]
        )

    def periods(self) -> list[Period]:
        return [
            Period(
                at=calls["started_at"][-1],
                calls=len(calls),
                reward=calls["reward"].mean(),
                error=calls["reward"].std() / np.sqrt(len(calls)),
            )
            for calls in np.split(self._facts, self._positions(self._first_blocks[1:]))
            if len(calls)
        ]

    def traffic(self, tally: Tally) -> dict[str, list[int]]:
        periods = np.searchsorted(self._first_blocks, tally.traffic[:, 0], "right") - 1
        return {
            arm: np.bincount(periods, counts, len(self._first_blocks)).astype(int).tolist()
            for arm, counts in zip(tally.arms, tally.traffic[:, 1:].T, strict=True)
        }

    def span(self, tally: Tally) -> tuple[float, float]:
        """When the tally's calls began and ended, to the nearest block."""
        first, after = self._positions(
            np.array([tally.traffic[0, 0], tally.traffic[-1, 0] + 1], np.intp)
        )
        return float(self._facts["started_at"][first]), float(self._facts["started_at"][after - 1])

    def daily_decisions(self, tally: Tally) -> float | None:
        """Over the last week, or as much of it as there is."""
        times = self._facts["started_at"]
        starts = times[self._positions(tally.traffic[:, 0].astype(np.intp))]
        recent = starts >= times[-1] - _PACE_DAYS * _DAY
        seconds = times[-1] - starts[recent].min(initial=times[-1])
        return float(tally.traffic[recent, 1:].sum() * _DAY / seconds) if seconds > 0 else None

    def _positions(self, blocks: Indices) -> Indices:
        return np.searchsorted(self._ranks, blocks * BLOCK_CALLS)
