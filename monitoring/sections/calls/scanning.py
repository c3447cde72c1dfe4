"""Walks back through the calls, newest first, for a bounded amount of work.

A search therefore costs the same however many calls are stored. It says where it stopped, and
the next request can go on from there.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dialogue_apps.calls.history import read_calls
from dialogue_apps.calls.models import Call, Entry
from dialogue_apps.engine.outputs import Refused
from monitoring.scope import Scope
from monitoring.sections.calls.criteria import Candidate, Criterion
from monitoring.sheets import Column, Table

MOST_CALLS = 5_000
MOST_ENTRIES_SIFTED = 12_000
"""Searched as text, in the database."""
MOST_ENTRIES_READ = 3_000
"""Parsed, which costs several times as much."""
_STEPS = 12
"""Each allowance is spent in about this many queries, so that a full page can stop early."""
_CURSOR = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,20})?)_([0-9]{1,18})")


class Row(NamedTuple):
    id: int
    started_at: float
    entry_count: int
    version_id: int | None
    channel: str
    ending: str | None
    outcome: str | None


class Scan:
    """Iterate over it once, for as many calls as are wanted; then ask how far it got."""

    def __init__(
        self,
        scope: Scope,
        criteria: Sequence[Criterion],
        caller: str | None = None,
        ending: str | None = None,
    ) -> None:
        self._scope, self._criteria, self._ending = scope, criteria, ending
        self._rows = _latest_rows(scope, caller)
        self.looked_at = 0

    def __iter__(self) -> Iterator[Candidate]:
        rows = self._rows[:MOST_CALLS]
        place = {row.id: number for number, row in enumerate(rows, 1)}
        sifted = read = 0
        for group in _groups(self._passing_by_row(rows), MOST_ENTRIES_SIFTED // _STEPS):
            for batch in _groups(self._sift(group), MOST_ENTRIES_READ // _STEPS):
                for call in map(Candidate, read_calls([row.id for row in batch])):
                    self.looked_at = place[call.log.id]
                    if self._matches(call):
                        yield call
                read += sum(row.entry_count for row in batch)
                if read >= MOST_ENTRIES_READ:
                    return
            self.looked_at = place[group[-1].id]
            sifted += sum(row.entry_count for row in group)
            if sifted >= MOST_ENTRIES_SIFTED:
                return
        self.looked_at = len(rows)

    def reach(self) -> dict[str, Any]:
        """`before` goes on from here. It is None once the period has been searched to its start."""
        last = self._rows[self.looked_at - 1] if self.looked_at else None
        has_more = self.looked_at < len(self._rows)
        return {
            "looked_at": self.looked_at,
            "back_to": last and datetime.fromtimestamp(last.started_at, UTC),
            "before": f"{last.started_at!r}_{last.id}" if last and has_more else None,
        }

    def table(self) -> Table:
        columns = [
            Column("looked_at", "Calls looked at", "count"),
            Column("back_to", "Back to", "time"),
            Column("before", "To go on"),
        ]
        return Table("How far the search went", columns, [self.reach()])

    def _passing_by_row(self, rows: list[Row]) -> list[Row]:
        """In SQL, a filter that few calls pass would walk the whole index."""
        scope = self._scope
        if scope.version is not None:
            versions = scope.environment.app.versions.filter(number=scope.version)
            wanted = set(versions.values_list("id", flat=True)) if scope.version else {None}
            rows = [row for row in rows if row.version_id in wanted]
        if scope.channel:
            rows = [row for row in rows if row.channel == scope.channel]
        return [row for row in rows if _ending_of(row) == self._ending] if self._ending else rows

    def _sift(self, rows: list[Row]) -> list[Row]:
        # One sieve is enough, and bounds the cost. The most selective criteria come first.
        sieve = next((each.sieve for each in self._criteria if each.sieve), None)
        if sieve is None:
            return rows
        entries = Entry.objects.filter(sieve, call_id__in=[row.id for row in rows])
        passed = set(entries.values_list("call_id", flat=True))
        return [row for row in rows if row.id in passed]

    def _matches(self, call: Candidate) -> bool:
        segment = self._scope.segment
        is_in_scope = not segment or call.is_in(segment)
        return is_in_scope and all(criterion.holds(call) for criterion in self._criteria)


def _latest_rows(scope: Scope, caller: str | None) -> list[Row]:
    """One more than a scan may look at, to tell whether any are left."""
    start, end = scope.span
    calls = Call.objects.filter(environment=scope.environment, started_at__gte=start)
    calls = calls.filter(caller=caller) if caller else calls
    at, call_id = _cursor(scope.query["before"]) if "before" in scope.query else (end, 0)
    # The index is entered at one upper bound, so there must be only one.
    if at < end:
        calls = calls.filter(started_at__lte=at).exclude(started_at=at, id__gte=call_id)
    else:
        calls = calls.filter(started_at__lt=end)
    rows = calls.order_by("-started_at", "-id").values_list(*Row._fields)
    return list(map(Row._make, rows[: MOST_CALLS + 1]))


def _cursor(text: str) -> tuple[float, int]:
    if not (found := _CURSOR.fullmatch(text)):
        raise Refused("invalid_request", "before: It must be the value that a search gave.")
    return float(found[1]), int(found[2])


def _ending_of(row: Row) -> str | None:
    return row.ending and ("hangup" if row.ending == "hangup" else row.outcome or "other")


def _groups(rows: Sequence[Row], entries: int) -> Iterator[list[Row]]:
    """Runs of calls, each with about this many entries."""
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += row.entry_count
        if size >= entries:
            yield group
            group, size = [], 0
    if group:
        yield group
