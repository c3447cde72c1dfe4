"""The true model of a call flow, which learners never see.

A caller belongs to a *cell* (one value of each context variable, visible) and has a *level*
of difficulty (hidden). At each step they are misrecognised 0 to 2 times, then hang up, leave
by another way or go on. The alternative played may also put them off *track* (hidden): they
then fare worse at the later steps, and fail at the end if they get there.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.arena.protocol import Point

Array = NDArray[np.float64]

LEVEL_SHARES = np.array([0.25, 0.5, 0.25])
REJECTS = np.arange(3)
TRACKS = ON_TRACK, OFF_TRACK = range(2)
FATES = HANG_UP, OTHER_WAY, GO_ON = range(3)


@dataclass(frozen=True)
class Rewards:
    """What each event is worth. Events worth zero are not reported to the learner."""

    reject: float
    hang_up: float
    failure: float
    success: float
    other_way: float = 0.0


@dataclass(frozen=True)
class Step:
    """One place in the flow. Steps on different branches may share a design point."""

    point: Point
    outcomes: Array  # [track, cell, level, alternative, rejects, fate] -> probability
    slip: Array  # [cell, level, alternative] -> probability of going off track
    after: tuple[int, ...]  # [alternative] -> index of a later step; len(steps) is the end
    reach: float  # share of callers who are asked; the others skip to after[0]


@dataclass(frozen=True)
class Flow:
    """A call flow during a period in which nothing changes."""

    steps: tuple[Step, ...]
    success: Array  # [cell, level] -> chance of success at the end for a caller on track
    rewards: Rewards


@dataclass(frozen=True)
class World:
    """One benchmark problem: who calls, how often the learner refits, and the flow over time."""

    cells: tuple[Mapping[str, str], ...]
    cell_shares: Array
    flows: Mapping[int, Flow]  # first call of a period -> the flow during that period
    calls: int
    batch: int

    @property
    def points(self) -> tuple[Point, ...]:
        """The design points, sorted by id so that their order says nothing about the flow."""
        by_id = {step.point.id: step.point for step in self.flows[0].steps}
        return tuple(by_id[key] for key in sorted(by_id))
