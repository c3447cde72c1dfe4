"""Compliance-Based Reinforcement Learning as published (Laroche et al.), with no discount."""

from collections.abc import Sequence

import numpy as np

from benchmarks.arena.peers.base import BLOCK, Cell, Decision, Peer
from benchmarks.arena.protocol import Point


class CBRL(Peer):
    """Epsilon-greedy on compliance-weighted mean returns, reweighing all history at each refit.

    `tau` is in units of one over the standard deviation of the returns. The first `warm_up`
    decisions in a state are uniform, as in the paper's opening phase.
    """

    def __init__(
        self,
        points: Sequence[Point],
        seed: int,
        *,
        tau: float = 1.0,
        epsilon: float = 0.1,
        warm_up: int = 100,
        uses_context: bool = False,
    ) -> None:
        super().__init__(points, seed)
        self.tau, self.epsilon, self.warm_up = tau, epsilon, warm_up
        self.uses_context = uses_context
        self.width = max(len(point.alternatives) for point in points)
        self.states: dict[tuple[str, Cell], int] = {}
        self.slots = self.last = np.empty(0, dtype=np.intp)  # state and action; end of the call
        self.returns = np.empty(0)
        self.q = self.counts = np.empty((0, self.width))

    def draw(self, point: Point, cell: Cell) -> list[int]:
        state = self.states.get((point.id, cell))
        if state is None or self.counts[state].sum() < self.warm_up:
            return self.any_of(point)
        explore = self.rng.random(BLOCK) < self.epsilon
        choices: list[int] = np.where(explore, self.any_of(point), self.q[state].argmax()).tolist()
        return choices

    def learn(self, decisions: list[Decision]) -> None:
        states = [self.states.setdefault((d.point, d.cell), len(self.states)) for d in decisions]
        slots = np.array(states) * self.width + [d.alternative for d in decisions]
        last = [n + d.later for n, d in enumerate(decisions, start=len(self.last))]
        self.slots, self.last = np.append(self.slots, slots), np.append(self.last, last)
        self.returns = np.append(self.returns, [d.to_go for d in decisions])

        size = len(self.states) * self.width
        gaps = np.zeros(size)
        gaps[: self.q.size] = (self.q - self.q.max(axis=1, keepdims=True)).ravel()
        running = np.where(np.isfinite(gaps), gaps, 0)[self.slots].cumsum()
        compliance = running[self.last] - running
        weights = np.exp(self.tau * compliance / (self.returns.std() or 1.0))
        mass = np.bincount(self.slots, weights, size)
        total = np.bincount(self.slots, weights * self.returns, size)
        q = np.divide(total, mass, out=np.full(size, -np.inf), where=mass > 0)
        self.q = q.reshape(-1, self.width)
        self.counts = np.bincount(self.slots, minlength=size).astype(float).reshape(self.q.shape)
