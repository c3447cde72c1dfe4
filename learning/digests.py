"""All that an update needs from one batch of calls, without its episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learning.effects import Summary, summarise
from learning.episodes import FACT, Episodes
from learning.inference.tallies import Tally, tally_points
from learning.packing import pack, unpack

BATCH_CALLS = 1_000
FORMAT = 1
"""Raise it when a digest's contents change, and the worker makes them all again."""


@dataclass(frozen=True)
class Recipe:
    """The settings that a digest depends on."""

    kpis: tuple[str, ...] = ()
    excluded: Sequence[tuple[float, float]] = ()
    """Calls that started in these periods are left out."""

    def name(self) -> str:
        return repr((FORMAT, self.kpis, list(self.excluded)))

    def usable(self, episodes: Episodes) -> Episodes:
        for start, end in self.excluded:
            times = episodes.facts["started_at"]
            episodes = episodes.without(episodes.facts["rank"][(start <= times) & (times < end)])
        return episodes


class Digest:
    """Each part is worked out when it is first needed."""

    def __init__(self, episodes: Episodes, recipe: Recipe) -> None:
        self._episodes, self._recipe = recipe.usable(episodes), recipe
        self.facts: NDArray[np.void] = self._episodes.facts

    @cached_property
    def summary(self) -> Summary:
        return summarise(self._episodes)

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return tally_points(self._episodes, self._recipe.kpis)

    def to_bytes(self) -> bytes:
        head = {p: [t.arms, t.series, t.calls, t.defaults] for p, t in self.tallies.items()}
        arrays = [
            a for t in self.tallies.values() for a in (t.pairs, t.moments, t.counts, t.traffic)
        ]
        return pack(head, [self.summary.to_bytes(), *(a.tobytes() for a in (self.facts, *arrays))])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Digest":
        head, (summary, facts, *bodies) = unpack(data)
        digest = cls.__new__(cls)
        digest.summary, digest.facts = Summary.from_bytes(summary), np.frombuffer(facts, FACT)
        arrays = map(np.frombuffer, bodies)
        digest.tallies = {
            point: Tally(
                arms,
                list(map(tuple, series)),
                next(arrays).reshape(-1, 3, len(arms), len(arms)),
                next(arrays).reshape(-1, 3),
                next(arrays).reshape(-1, len(arms)),
                next(arrays).reshape(-1, 1 + len(arms)),
                calls,
                defaults,
            )
            for point, (arms, series, calls, defaults) in head.items()
        }
        return digest
