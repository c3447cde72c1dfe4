"""What a caller rings the agenda or the Majordomo for, and the requests that it will take."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from dialogue_apps.examples.planner import PLANNERS, Entries, Planner


class Errand(NamedTuple):
    request: Mapping[str, Any]
    """An `action` and a `name`; unless it is a deletion, also a `day` and `hours`."""
    clashes_with: str | None = None
    """The entry for which it will be refused."""


@dataclass(frozen=True)
class Scenario:
    start: Entries
    errands: tuple[Errand, ...]
    goal: Entries

    def completion(self, entries: Entries) -> float:
        """The share of the wanted changes that have been made."""
        names = [n for n in {*self.start, *self.goal} if self.start.get(n) != self.goal.get(n)]
        return sum(entries.get(name) == self.goal.get(name) for name in names) / len(names)


@lru_cache(maxsize=64)
def scenarios(example: str, today: date) -> tuple[Scenario, ...]:
    return tuple(_Wishes(PLANNERS[example], story, today).scenario() for story in _stories(example))


@cache
def _stories(example: str) -> list[dict[str, Any]]:
    source = (Path(__file__).parent / "scenarios" / f"{example}.yaml").read_bytes()
    stories: list[dict[str, Any]] = yaml.load(source, yaml.CSafeLoader)
    return stories


class _Wishes:
    """In a clash, the entry of lower priority goes to its next slot, or else is given up."""

    def __init__(self, planner: Planner, story: dict[str, Any], today: date) -> None:
        self._planner, self._today, self._wants = planner, today, story["wants"]
        self._known = story.get("has", {}) | {w["name"]: w for w in self._wants if "slots" in w}
        self._entries = {n: self._slot(*has["slots"][0]) for n, has in story.get("has", {}).items()}

    def scenario(self) -> Scenario:
        start = self._entries
        errands = tuple(errand for want in self._wants for errand in self._pursue(want))
        return Scenario(start, errands, self._entries)

    def _pursue(self, want: Mapping[str, Any]) -> Iterator[Errand]:
        request = {"action": want["action"], "name": want["name"]}
        for slot in want.get("slots", ()):
            placed = request | self._slot(*slot)
            while other := self._planner.clash(self._entries, placed):
                yield Errand(placed, other)
                if self._known[other].get("priority", 1) >= want.get("priority", 1):
                    break
                spare = self._known[other]["slots"][1:]
                move = {"action": "modify", "slots": spare} if spare else {"action": "delete"}
                yield from self._pursue({"name": other, "priority": 0, **move})
            else:
                yield self._done(placed)
                return
        if want["name"] in self._entries:
            yield self._done(request | {"action": "delete"})

    def _done(self, request: Mapping[str, Any]) -> Errand:
        self._entries = self._planner.changed(self._entries, request)
        return Errand(request)

    def _slot(self, days: int, start: int, end: int) -> dict[str, Any]:
        hours = {"start": f"{start:02}:00", "end": f"{end:02}:00"}
        return {"day": (self._today + timedelta(days)).isoformat(), "hours": hours}
