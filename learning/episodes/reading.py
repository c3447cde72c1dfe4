"""From calls' logged events to episodes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from callwise_client.policy import arm_key
from learning.episodes.arrays import CALL, DECISION, FACT, KPI, REWARD, Episodes, Menu

Event = Mapping[str, Any]
Log = Sequence[tuple[float, Sequence[Event]]]
"""One call's entries: each a time and its events."""

BUILT_IN_KPIS = ("resolved", "transferred", "failed", "hangup", "duration", "turns", "rejections")
_MOST_REPORTED_KPIS = 100


def from_logs(
    logs: Iterable[tuple[int, Log]], callers: Mapping[int, int] | None = None
) -> Episodes:
    """From calls' ranks and logs, in order of rank. `callers` numbers each rank's caller."""
    reader = _Reader()
    for rank, log in logs:
        reader.read(rank, log, callers.get(rank, 0) if callers else 0)
    return reader.episodes()


class _Reader:
    def __init__(self) -> None:
        self.menus: dict[Menu, int] = {}
        self.calls: list[tuple[int, float]] = []
        self.decisions: list[tuple[int, float, int, int]] = []
        self.rewards: list[tuple[int, float, float, int]] = []
        self.facts: list[tuple[int, float, float, float, bool, bool, int]] = []
        self.built_in: list[tuple[float, ...]] = []
        self.reported: dict[str, list[tuple[int, float]]] = defaultdict(list)
        # Equal entries share their events, so a choice can be looked up by identity.
        self.choices: dict[int, tuple[Event, int, int]] = {}

    def read(self, rank: int, log: Log, caller: int) -> None:
        chosen: list[tuple[int, float, int, int]] = []
        given: list[tuple[int, float, float, int]] = []
        latest: dict[str, Event] = {}
        ended_at, turns, rejections = None, 0, 0
        for at, events in log:
            for event in events:
                kind = event["type"]
                if kind == "decision_made":
                    # Decisions before an exclusion stay, since one of them may have led to it.
                    if "call_excluded" not in latest:
                        _, menu, played = self.choices.get(id(event)) or self._choice(event)
                        chosen.append((rank, at, menu, played))
                elif kind == "reward_given":
                    # A reward that comes after the call counts at its end.
                    given.append((rank, ended_at or at, event["value"], len(chosen)))
                else:
                    latest[kind] = event
                    turns += kind == "turn_taken"
                    rejections += kind == "input_rejected"
                    if kind in ("call_ended", "call_resumed"):
                        ended_at = at if kind == "call_ended" else None
        ending = None if ended_at is None else latest["call_ended"]["reason"]
        # An outage cuts a flow short. An external app's call went on without us.
        if ending == "unknown" and latest["call_ended"]["module"]:
            return
        started_at, start = log[0][0], latest.get("call_started", {})
        total, held_out = sum(reward[2] for reward in given), start.get("held_out", False)
        outcome, share = latest.get("outcome_marked", {}).get("outcome"), start.get("holdout", 0)
        self.facts.append((rank, started_at, total, share, held_out, outcome == "resolved", caller))
        if held_out:
            return
        self.calls.append((rank, started_at))
        self.decisions += chosen
        self.rewards += given
        flags = (outcome == "resolved", outcome == "transferred", outcome == "failed")
        duration = (ended_at or log[-1][0]) - started_at
        self.built_in.append((*flags, ending == "hangup", duration, turns, rejections))
        for name, value in latest.get("kpis_reported", {}).get("kpis", {}).items():
            if name in self.reported or len(self.reported) < _MOST_REPORTED_KPIS:
                self.reported[name].append((rank, value))

    def episodes(self) -> Episodes:
        calls = np.array(self.calls, CALL)
        columns = np.array(self.built_in, float).reshape(len(calls), len(BUILT_IN_KPIS))
        kpis = {name: np.empty(len(calls), KPI) for name in BUILT_IN_KPIS}
        for kpi, column in zip(kpis.values(), columns.T, strict=True):
            kpi["rank"], kpi["value"] = calls["rank"], column
        return Episodes(
            calls,
            np.array(self.decisions, DECISION),
            np.array(self.rewards, REWARD),
            list(self.menus),
            np.array(self.facts, FACT),
            kpis | {name: np.array(values, KPI) for name, values in self.reported.items()},
        )

    def _choice(self, event: Event) -> tuple[Event, int, int]:
        arms = _arms(*event["alternatives"], *event["revisions"])
        odds, default = tuple(event["probabilities"]), event.get("default", "")
        menu = Menu(event["point"], event["context"], arms, odds, default)
        played = event["alternatives"].index(event["alternative"])
        choice = self.choices[id(event)] = (
            event,
            self.menus.setdefault(menu, len(self.menus)),
            played,
        )
        return choice


@lru_cache(maxsize=4_096)
def _arms(*alternatives_then_revisions: str) -> tuple[str, ...]:
    half = len(alternatives_then_revisions) // 2
    return tuple(
        map(arm_key, alternatives_then_revisions[:half], alternatives_then_revisions[half:])
    )
