"""The back end of the agenda and Majordomo examples: entries that must not clash."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.flow.format import EXAMPLE_BACKEND
from dialogue_apps.language.slots import speak

Entries = dict[str, dict[str, Any]]
"""By name, each entry's `day` and `hours`."""

_CANNOT_RUN_TOGETHER = (
    ("alarm", "laundry"),
    ("alarm", "hoover"),
    ("heating", "open_windows", "air_conditioning"),
    ("absence_mode", "open_windows"),
    ("calm_mode", "laundry"),
    ("calm_mode", "hoover"),
    ("calm_mode", "mow_lawn"),
    ("pool_warming", "pool_cleaning"),
    ("mow_lawn", "water_lawn"),
    ("record_channel_one", "record_channel_two", "record_channel_three"),
)


@dataclass(frozen=True)
class Planner:
    book: str
    exclusive: tuple[tuple[str, ...], ...] | None
    """The groups of entries that cannot overlap. None means that no two can."""

    def objection(self, entries: Entries, request: Mapping[str, Any]) -> str | None:
        """What is wrong with a request, which may be incomplete."""
        action, name = request.get("action"), request.get("name")
        if action == "add" and name in entries:
            return f"{_title(name)} is already in the {self.book}."
        if action in ("modify", "delete") and name and name not in entries:
            return f"{_title(name)} is not in the {self.book}."
        if action in ("add", "modify") and (other := self.clash(entries, request)):
            return f"That clashes with {speak(other)}, {speak(entries[other]['hours'])}."
        return None

    def clash(self, entries: Entries, request: Mapping[str, Any]) -> str | None:
        name, day, hours = request.get("name"), request.get("day"), request.get("hours")
        if not (name and day and hours):
            return None
        start, end = _span(day, hours)
        for other, entry in entries.items():
            other_start, other_end = _span(entry["day"], entry["hours"])
            if start < other_end and other_start < end and self._exclude(name, other):
                return other
        return None

    def changed(self, entries: Entries, request: Mapping[str, Any]) -> Entries:
        others = {name: entry for name, entry in entries.items() if name != request["name"]}
        if request["action"] == "delete":
            return others
        _span(request["day"], request["hours"])  # Refuses what is not a day and hours.
        return others | {request["name"]: {"day": request["day"], "hours": request["hours"]}}

    def read_out(self, entries: Entries) -> str:
        in_order = sorted(entries.items(), key=lambda e: _span(e[1]["day"], e[1]["hours"]))
        lines = [f"{_title(n)} on {speak(e['day'])}, {speak(e['hours'])}." for n, e in in_order]
        return " ".join(lines) or f"The {self.book} is empty."

    def _exclude(self, name: str, other: str) -> bool:
        groups = self.exclusive
        return name != other and (groups is None or any(name in g and other in g for g in groups))


PLANNERS = {
    "agenda": Planner("agenda", None),
    "majordomo": Planner("schedule", _CANNOT_RUN_TOGETHER),
}


def serve(request: BackendRequest, entries: Entries, at: float) -> tuple[BackendResult, Entries]:
    """The answer to a request, and the entries after it."""
    address = EXAMPLE_BACKEND.fullmatch(request.url)
    assert address
    planner, operation = PLANNERS[address[1]], address[2]
    if operation == "list":
        return BackendResult(at, {"text": planner.read_out(entries)}), entries
    try:
        objection = planner.objection(entries, request.fields)
        if operation == "change" and not objection:
            entries = planner.changed(entries, request.fields)
    except (KeyError, TypeError, ValueError):
        return BackendResult(at, failure="It takes an action, a name, a day and hours."), entries
    return BackendResult(at, {"objection": objection}), entries


def _title(name: object) -> str:
    return speak(name).capitalize()


def _span(day: str, hours: Mapping[str, str]) -> tuple[datetime, datetime]:
    """Hours that end before they start run into the next day."""
    start, end = (datetime.fromisoformat(f"{day}T{hours[side]}") for side in ("start", "end"))
    return start, end if end > start else end + timedelta(1)
