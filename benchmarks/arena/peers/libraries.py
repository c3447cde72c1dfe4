"""Peers from other libraries: one contextual model per point, on standardised reward to go."""

from collections.abc import Sequence

import numpy as np

from benchmarks.arena.peers.base import BLOCK, Cell, Decision, Peer, Tally, by_point
from benchmarks.arena.protocol import Point


class _Library(Peer):
    uses_context = True

    def __init__(self, points: Sequence[Point], seed: int) -> None:
        super().__init__(points, seed)
        self.tallies = {point.id: Tally(point) for point in points}

    def standardise(self, key: str, group: list[Decision]) -> list[float]:
        """Centre and scale the returns, so that one setting suits every scale of reward."""
        self.tallies[key].add([d.alternative for d in group], [d.to_go for d in group])
        mean, deviation = self.tallies[key].pooled()
        return [(d.to_go - mean) / deviation for d in group]


class VowpalWabbit(_Library):
    """`--cb_explore_adf` with every context value crossed with every alternative."""

    def __init__(self, points: Sequence[Point], seed: int, options: str) -> None:
        from vowpalwabbit import Workspace  # type: ignore[import-not-found, unused-ignore]

        super().__init__(points, seed)
        command = f"--cb_explore_adf --cb_type mtr -q ca -b 12 --quiet {options}"
        self.models = {point.id: Workspace(command) for point in points}
        self.chances: dict[tuple[str, Cell], list[float]] = {}

    @staticmethod
    def lines(point: Point, cell: Cell) -> list[str]:
        pairs = zip(point.context, cell, strict=True)
        shared = "shared |c " + " ".join(f"{name}={value}" for name, value in pairs)
        return [shared, *(f"|a {name}" for name in point.alternatives)]

    def draw(self, point: Point, cell: Cell) -> list[int]:
        chances = self.models[point.id].predict(self.lines(point, cell))
        self.chances[point.id, cell] = chances
        edges = np.cumsum(chances)
        choices: list[int] = edges.searchsorted(edges[-1] * self.rng.random(BLOCK)).tolist()
        return choices

    def learn(self, decisions: list[Decision]) -> None:
        for key, group in by_point(decisions).items():
            for d, value in zip(group, self.standardise(key, group), strict=True):
                lines = self.lines(self.points[key], d.cell)
                label = f"0:{-value:.5f}:{self.chances[key, d.cell][d.alternative]:.6f} "
                lines[d.alternative + 1] = label + lines[d.alternative + 1]
                self.models[key].learn(lines)


class LinTS(_Library):
    """MABWiser's linear Thompson sampling on an intercept and one-hot context."""

    def __init__(self, points: Sequence[Point], seed: int, alpha: float, ridge: float) -> None:
        from mabwiser.mab import MAB, LearningPolicy  # type: ignore[import-not-found, unused-ignore]

        super().__init__(points, seed)
        policy = LearningPolicy.LinTS(alpha=alpha, l2_lambda=ridge)
        self.models = {
            point.id: MAB(list(range(len(point.alternatives))), policy, seed=1000 * seed + n)
            for n, point in enumerate(points)
        }
        self.fitted: set[str] = set()

    @staticmethod
    def features(point: Point, cell: Cell) -> list[float]:
        pairs = zip(point.context.values(), cell, strict=True)
        return [1.0, *(float(value == seen) for values, seen in pairs for value in values)]

    def draw(self, point: Point, cell: Cell) -> list[int]:
        if point.id not in self.fitted:
            return self.any_of(point)
        rows = np.tile(self.features(point, cell), (BLOCK, 1))
        return list(self.models[point.id].predict(rows))

    def learn(self, decisions: list[Decision]) -> None:
        for key, group in by_point(decisions).items():
            rows = np.array([self.features(self.points[key], d.cell) for d in group])
            chosen = [d.alternative for d in group]
            self.models[key].partial_fit(chosen, self.standardise(key, group), rows)
            self.fitted.add(key)
