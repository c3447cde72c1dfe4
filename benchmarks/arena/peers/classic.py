"""Peers that treat each point as a separate experiment and ignore context."""

from collections.abc import Sequence

import numpy as np

from benchmarks.arena.peers.base import BLOCK, Cell, Decision, Peer, Tally, by_point
from benchmarks.arena.protocol import Point


class Uniform(Peer):
    """Never learns."""

    def draw(self, point: Point, cell: Cell) -> list[int]:
        return self.any_of(point)

    def learn(self, decisions: list[Decision]) -> None:
        pass


class ABTest(Peer):
    """Splits evenly, then commits once the leader is `z` errors ahead or each has `cap` calls."""

    def __init__(self, points: Sequence[Point], seed: int, z: float = 2, cap: int = 500) -> None:
        super().__init__(points, seed)
        self.z, self.cap = z, cap
        self.tallies = {point.id: Tally(point) for point in points}
        self.winners: dict[str, int] = {}

    def draw(self, point: Point, cell: Cell) -> list[int]:
        return [self.winners[point.id]] * BLOCK if point.id in self.winners else self.any_of(point)

    def learn(self, decisions: list[Decision]) -> None:
        for key, group in by_point(decisions).items():
            if key in self.winners:
                continue
            tally = self.tallies[key]
            tally.add([d.alternative for d in group], [d.total for d in group])
            means, errors = tally.posterior()
            second, first = np.argsort(means)[-2:]
            clear = means[first] - means[second] > self.z * np.hypot(errors[first], errors[second])
            if tally.count.min() >= (self.cap / 10 if clear else self.cap):
                self.winners[key] = int(first)


class Thompson(Peer):
    """Gaussian Thompson sampling on the reward to go, or on that of the whole call.

    `spread` scales the posterior's standard deviation, and `prior` is the weight of the prior in
    returns. The weight of a return halves every `half_life` decisions at its point.
    """

    def __init__(
        self,
        points: Sequence[Point],
        seed: int,
        *,
        spread: float = 1.0,
        prior: float = 1.0,
        whole_call: bool = False,
        half_life: float = np.inf,
    ) -> None:
        super().__init__(points, seed)
        self.spread, self.prior = spread, prior
        self.whole_call, self.half_life = whole_call, half_life
        self.tallies = {point.id: Tally(point) for point in points}

    def draw(self, point: Point, cell: Cell) -> list[int]:
        means, errors = self.tallies[point.id].posterior(self.prior)
        samples = means + self.spread * errors * self.rng.standard_normal((BLOCK, len(means)))
        choices: list[int] = samples.argmax(axis=1).tolist()
        return choices

    def learn(self, decisions: list[Decision]) -> None:
        for key, group in by_point(decisions).items():
            returns = [d.total if self.whole_call else d.to_go for d in group]
            keep = 0.5 ** (len(group) / self.half_life)
            self.tallies[key].add([d.alternative for d in group], returns, keep)
