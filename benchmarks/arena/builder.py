"""Draws the parts that worlds are made of: callers, effects of alternatives, steps."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from benchmarks.arena.flow import REJECTS, Array, Flow, Rewards, Step, World
from benchmarks.arena.protocol import Point

# An alternative does harm through three channels. Its effects are an array
# [channel, cell, alternative], in which more is worse.
CHANNELS = REJECT, HANG, LATE = range(3)
_TYPICAL_EFFECT = np.array([0.4, 0.35, 0.04])  # logit, logit, log of the chance to stay on track
_CHANNEL_CORRELATION = 0.3
_LEVEL_EASE = np.array([-0.9, 0.0, 0.9])  # logits
_HANG_PER_REJECT = 0.7  # logits


def _shift(probability: float, logits: Array) -> Array:
    return 1 / (1 + (1 / probability - 1) * np.exp(-logits))


class Builder:
    """Draws a population of callers, then flows for that population."""

    def __init__(self, rng: np.random.Generator, context: Mapping[str, tuple[str, ...]]) -> None:
        self.rng = rng
        self.context = context
        self.cells = tuple(dict(zip(context, c, strict=True)) for c in product(*context.values()))
        self.shares = np.ones(len(self.cells))
        cell_ease = np.zeros(len(self.cells))
        for variable, values in context.items():
            self.shares *= rng.dirichlet([6.0] * len(values))[self.codes(variable)]
            cell_ease += rng.normal(0, 0.3, len(values))[self.codes(variable)]
        self.ease: Array = cell_ease[:, None] - cell_ease @ self.shares + _LEVEL_EASE
        self.track_harm = np.array([0.0, rng.uniform(0, 1.5)])  # logits of rejects and hang-ups

    def codes(self, variable: str) -> list[int]:
        """Return the index of `variable`'s value in each cell."""
        return [self.context[variable].index(cell[variable]) for cell in self.cells]

    def size(self, inert: float = 0.0) -> float:
        """Draw how much a point matters; with probability `inert`, hardly at all."""
        return 0.1 if self.rng.random() < inert else float(self.rng.lognormal(0, 0.3))

    def effects(self, alternatives: int, size: float, by: str | None = None) -> Array:
        """Draw a point's effects, afresh for each value of the variable `by` if one is given.

        Channels differ in weight from point to point and are only loosely correlated, so the
        alternative with the fewest misrecognitions is often not the best.
        """
        groups = len(self.context[by]) if by else 1
        common = self.rng.normal(size=(groups, alternatives))
        own = self.rng.normal(size=(len(CHANNELS), groups, alternatives))
        harm = np.sqrt(_CHANNEL_CORRELATION) * common + np.sqrt(1 - _CHANNEL_CORRELATION) * own
        weights = _TYPICAL_EFFECT * np.sqrt(len(CHANNELS) * self.rng.dirichlet([1.0] * 3))
        by_group: Array = size * weights[:, None, None] * harm
        return by_group[:, self.codes(by) if by else [0] * len(self.cells)]

    def rates(self, hang: float) -> tuple[float, float]:
        """Draw a step's base rates of misrecognition and, around `hang`, of hanging up."""
        return self.rng.uniform(0.05, 0.2), hang * self.rng.uniform(0.5, 1.5)

    def step(
        self,
        name: str,
        effects: Array,
        rates: tuple[float, float],
        after: int | Sequence[int],
        *,
        other_way: float = 0.0,
        reach: float = 1.0,
    ) -> Step:
        """Turn effects and base rates into the probabilities of a step."""
        count = effects.shape[-1]
        harm, ease = effects[:, :, None, :], self.ease[:, :, None]
        lost = self.track_harm[:, None, None, None]
        reject = _shift(rates[0], harm[REJECT] + lost - ease)
        rejects = np.stack([1 - reject, reject * (1 - reject), reject**2], axis=-1)
        impatience = harm[HANG] + lost - ease / 2
        hang = _shift(rates[1], impatience[..., None] + _HANG_PER_REJECT * REJECTS)
        fates = np.stack([hang, (1 - hang) * other_way, (1 - hang) * (1 - other_way)], axis=-1)
        return Step(
            point=Point(name, tuple(f"a{n}" for n in range(count)), self.context),
            outcomes=rejects[..., None] * fates,
            slip=np.broadcast_to(1 - np.exp(effects[LATE].min() - harm[LATE]), reject.shape[1:]),
            after=(after,) * count if isinstance(after, int) else tuple(after),
            reach=reach,
        )

    def flow(self, steps: Sequence[Step], success: float, rewards: Rewards) -> Flow:
        """Close `steps` with an ending at which a typical caller has this chance of success."""
        return Flow(tuple(steps), _shift(success, self.ease), rewards)

    def world(self, flows: Mapping[int, Flow], calls: int, batch: int) -> World:
        """Put the population and its flows together."""
        return World(self.cells, self.shares, flows, calls, batch)
