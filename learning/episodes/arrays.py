"""Calls as the learner sees them: decisions and rewards, in arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

CALL = np.dtype([("rank", "<i8"), ("started_at", "<f8")])
DECISION = np.dtype([("rank", "<i8"), ("at", "<f8"), ("menu", "<i4"), ("played", "<i4")])
REWARD = np.dtype([("rank", "<i8"), ("at", "<f8"), ("value", "<f8"), ("decisions_before", "<i4")])
FACT = np.dtype(
    [
        ("rank", "<i8"),
        ("started_at", "<f8"),
        ("reward", "<f8"),
        ("holdout", "<f8"),  # The chance that the call had of being held out.
        ("held_out", "?"),
        ("resolved", "?"),
        ("caller", "<i8"),  # Equal for one caller's calls; zero if unknown.
    ]
)
KPI = np.dtype([("rank", "<i8"), ("value", "<f8")])


class Menu(NamedTuple):
    """What was on offer at a decision. Many decisions share one."""

    point: str
    context: str
    arms: tuple[str, ...]
    probabilities: tuple[float, ...]
    default: str = ""
    """Under a pin, the default arm. Otherwise it is empty, and the default is the first."""


@dataclass(frozen=True)
class Episodes:
    """Each array is ordered by the call's rank, and then as things happened."""

    calls: NDArray[np.void]
    decisions: NDArray[np.void]
    rewards: NDArray[np.void]
    menus: list[Menu]
    facts: NDArray[np.void] = field(default_factory=lambda: np.empty(0, FACT))
    """A row for each call. Held-out calls are here and nowhere else."""
    kpis: dict[str, NDArray[np.void]] = field(default_factory=dict)

    @cached_property
    def reward_calls(self) -> Indices:
        """For each reward, the position of its call."""
        return np.searchsorted(self.calls["rank"], self.rewards["rank"])

    @cached_property
    def decision_calls(self) -> Indices:
        return np.searchsorted(self.calls["rank"], self.decisions["rank"])

    @cached_property
    def totals(self) -> Floats:
        """Each call's whole reward."""
        return sum_by(self.reward_calls, self.rewards["value"], len(self.calls))

    def returns(self, gamma: float) -> Floats:
        """For each decision, the discounted sum of the rewards that followed it."""
        rewards = self.rewards[self.rewards["decisions_before"] > 0]
        latest = np.searchsorted(self.decisions["rank"], rewards["rank"])
        latest += rewards["decisions_before"] - 1
        discounted = rewards["value"] * gamma ** (rewards["at"] - self.decisions["at"][latest])
        immediate = sum_by(latest, discounted, len(self.decisions))
        return immediate + self.sum_of_later(immediate, gamma)

    def sum_of_later(self, values: Floats, gamma: float) -> Floats:
        """For each decision, the discounted sum of `values` over its call's later decisions."""
        sums = np.zeros(len(values))
        for layer, gaps in self._layers:
            following = values[layer + 1] + sums[layer + 1]
            sums[layer] = following if gamma == 1 else gamma**gaps * following
        return sums

    @cached_property
    def _layers(self) -> list[tuple[Indices, Floats]]:
        """Decisions with one more to come, then with two, ...; and the seconds to the next."""
        ranks, times = self.decisions["rank"], self.decisions["at"]
        continues = np.append(ranks[1:] == ranks[:-1], False)[: len(ranks)]
        layers, layer = [], np.flatnonzero(~continues)
        while len(layer := layer[continues[layer - 1]] - 1):
            layers.append((layer, times[layer + 1] - times[layer]))
        return layers

    def _where(self, keep: Callable[[NDArray[np.int64]], NDArray[np.bool_]]) -> "Episodes":
        """The calls whose ranks `keep` accepts."""
        arrays = (self.calls, self.decisions, self.rewards, self.facts)
        calls, decisions, rewards, facts = (array[keep(array["rank"])] for array in arrays)
        kpis = {name: array[keep(array["rank"])] for name, array in self.kpis.items()}
        return Episodes(calls, decisions, rewards, self.menus, facts, kpis)

    def between(self, first_rank: int, end_rank: int) -> "Episodes":
        return self._where(lambda ranks: (first_rank <= ranks) & (ranks < end_rank))

    def without(self, ranks: Sequence[int] | NDArray[np.int64]) -> "Episodes":
        return self._where(lambda own: ~np.isin(own, ranks))


def sum_by(groups: Indices, values: Floats, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)
