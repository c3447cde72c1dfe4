"""Bookkeeping common to the peers."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.arena.flow import Array
from benchmarks.arena.protocol import Point

Cell = tuple[str, ...]
BLOCK = 100


class Decision(NamedTuple):
    """A decision of a finished call."""

    point: str
    cell: Cell
    alternative: int
    later: int  # how many decisions followed in the call
    to_go: float  # rewards after the decision
    total: float  # rewards of the whole call


class Peer(ABC):
    """Records calls, and serves choices from blocks drawn ahead from the current policy."""

    uses_context = False

    def __init__(self, points: Sequence[Point], seed: int) -> None:
        self.points = {point.id: point for point in points}
        self.rng = np.random.default_rng(seed)
        self._blocks: dict[tuple[str, Cell], list[int]] = {}
        self._open: dict[int, list[tuple[str, Cell, int, float]]] = defaultdict(list)
        self._earned: dict[int, float] = defaultdict(float)
        self._finished: list[Decision] = []

    @abstractmethod
    def draw(self, point: Point, cell: Cell) -> list[int]:
        """Return one or more independent choices of the current policy."""

    @abstractmethod
    def learn(self, decisions: list[Decision]) -> None:
        """Update the policy from a batch of decisions, given in the order they were made."""

    def choose(self, call_id: int, point: str, context: Mapping[str, str]) -> str:
        spec = self.points[point]
        cell = tuple([context[name] for name in spec.context]) if self.uses_context else ()
        block = self._blocks.get((point, cell))
        if not block:
            block = self._blocks[point, cell] = self.draw(spec, cell)
        alternative = block.pop()
        self._open[call_id].append((point, cell, alternative, self._earned[call_id]))
        return spec.alternatives[alternative]

    def reward(self, call_id: int, value: float) -> None:
        self._earned[call_id] += value

    def end(self, call_id: int) -> None:
        made, total = self._open.pop(call_id, []), self._earned.pop(call_id, 0.0)
        for n, (point, cell, alternative, before) in enumerate(made, start=1):
            decision = Decision(point, cell, alternative, len(made) - n, total - before, total)
            self._finished.append(decision)

    def refit(self) -> None:
        finished, self._finished = self._finished, []
        if finished:
            self.learn(finished)
            self._blocks.clear()

    def any_of(self, point: Point) -> list[int]:
        """Draw a block of uniform choices."""
        choices: list[int] = self.rng.integers(len(point.alternatives), size=BLOCK).tolist()
        return choices


class Tally:
    """The count, sum and sum of squares of the returns of each alternative of a point."""

    def __init__(self, point: Point) -> None:
        self.count, self.total, self.squares = np.zeros((3, len(point.alternatives)))

    def add(self, alternatives: Sequence[int], values: Sequence[float], keep: float = 1) -> None:
        """Add returns, after scaling the weight of the earlier ones by `keep`."""
        for power, sums in enumerate((self.count, self.total, self.squares)):
            sums *= keep
            sums += np.bincount(alternatives, np.power(values, power), len(sums))

    def pooled(self) -> tuple[float, float]:
        """Return the mean and the standard deviation over all alternatives."""
        count = max(self.count.sum(), 1.0)
        mean = self.total.sum() / count
        return mean, np.sqrt(max(self.squares.sum() / count - mean**2, 1e-12))

    def posterior(self, prior: float = 1) -> tuple[Array, Array]:
        """Return each mean and its standard error, given `prior` returns at the pooled mean."""
        mean, deviation = self.pooled()
        count = self.count + prior
        return (self.total + prior * mean) / count, deviation / np.sqrt(count)


def by_point(decisions: list[Decision]) -> dict[str, list[Decision]]:
    """Group decisions by their point."""
    groups = defaultdict(list)
    for decision in decisions:
        groups[decision.point].append(decision)
    return groups
