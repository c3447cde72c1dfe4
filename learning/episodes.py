"""Calls as the learner sees them: decisions and rewards, in arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from callwise_client.policy import arm_key

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Log = Sequence[tuple[float, Sequence[Mapping[str, Any]]]]
"""One call's entries: each a time and its events."""

CALL = np.dtype([("rank", "<i8"), ("started_at", "<f8")])
DECISION = np.dtype([("rank", "<i8"), ("at", "<f8"), ("menu", "<i4"), ("played", "<i4")])
REWARD = np.dtype([("rank", "<i8"), ("at", "<f8"), ("value", "<f8"), ("decisions_before", "<i4")])


class Menu(NamedTuple):
    """What was on offer at a decision. Many decisions share one."""

    point: str
    context: str
    arms: tuple[str, ...]
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Episodes:
    """Each array is ordered by the call's rank, and then as things happened."""

    calls: NDArray[np.void]
    decisions: NDArray[np.void]
    rewards: NDArray[np.void]
    menus: list[Menu]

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

    def without(self, ranks: Sequence[int]) -> "Episodes":
        arrays = (self.calls, self.decisions, self.rewards)
        calls, decisions, rewards = (array[~np.isin(array["rank"], ranks)] for array in arrays)
        return Episodes(calls, decisions, rewards, self.menus)


def sum_by(groups: Indices, values: Floats, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)


def from_logs(logs: Iterable[tuple[int, Log]]) -> Episodes:
    """From calls' ranks and logs, in order of rank."""
    menus: dict[Menu, int] = {}
    calls, decisions, rewards = [], [], []
    for rank, log in logs:
        chosen: list[tuple[float, Mapping[str, Any]]] = []
        given, ended_at, is_known, is_excluded = [], None, True, False
        for at, events in log:
            for event in events:
                kind = event["type"]
                if kind == "decision_made" and not is_excluded:
                    chosen.append((at, event))
                elif kind == "reward_given":
                    # A reward that comes after the call counts at its end.
                    given.append((rank, ended_at or at, event["value"], len(chosen)))
                elif kind == "call_ended":
                    ended_at, is_known = at, event["reason"] != "unknown"
                elif kind == "call_excluded":
                    # Its earlier decisions stay, since one of them may have led to the exclusion.
                    is_excluded = True
                elif kind == "call_resumed":
                    ended_at, is_known = None, True
        if not is_known:
            continue
        calls.append((rank, log[0][0]))
        rewards += given
        for at, event in chosen:
            arms = tuple(map(arm_key, event["alternatives"], event["revisions"]))
            menu = Menu(event["point"], event["context"], arms, tuple(event["probabilities"]))
            played = event["alternatives"].index(event["alternative"])
            decisions.append((rank, at, menus.setdefault(menu, len(menus)), played))
    return Episodes(
        np.array(calls, CALL), np.array(decisions, DECISION), np.array(rewards, REWARD), list(menus)
    )


def merge(parts: Sequence[Episodes]) -> Episodes:
    """The parts must not share a call."""
    menus: dict[Menu, int] = {}
    decisions = []
    for part in parts:
        renumbered = part.decisions.copy()
        positions = np.array([menus.setdefault(menu, len(menus)) for menu in part.menus], np.int32)
        renumbered["menu"] = positions[renumbered["menu"]]
        decisions.append(renumbered)
    return Episodes(
        _by_rank([part.calls for part in parts], CALL),
        _by_rank(decisions, DECISION),
        _by_rank([part.rewards for part in parts], REWARD),
        list(menus),
    )


def _by_rank(arrays: list[NDArray[np.void]], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    joined = np.concatenate([np.empty(0, dtype), *arrays])
    ranks = joined["rank"]
    return joined if np.all(ranks[1:] >= ranks[:-1]) else joined[np.argsort(ranks, kind="stable")]
