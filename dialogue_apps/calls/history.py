"""Reads the call log, for learning and for export."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

import orjson
from django.db import connection
from django.db.models import Count, Exists, F, OuterRef, Q

from dialogue_apps.calls.models import Call, Environment
from dialogue_apps.calls.models.log import UNCOUNTED, UNREAD
from dialogue_apps.engine.outputs import Event, Refused

_PAGE = 1_000
# Plain SQL: the ORM takes as long to build a long IN clause as the database takes to answer it.
_CALLS = """
    SELECT c.id, c.name, c.rank, c.channel, v.number, s.number, c.caller FROM calls_call c
    LEFT JOIN calls_version v ON v.id = c.version_id
    LEFT JOIN calls_snapshot s ON s.id = c.snapshot_id WHERE c.id IN ({})
"""
_ENTRIES = "SELECT call_id, at, events FROM calls_entry WHERE call_id IN ({}) ORDER BY 1, number"


class CallLog(NamedTuple):
    id: int
    name: str
    rank: int | None
    channel: str
    version: int | None
    snapshot: int | None
    caller: str | None
    entries: list[tuple[float, list[Event]]]
    """Each with its time."""


def environments_in_progress() -> list[int]:
    """Those with a call that is open, unsettled or unread."""
    calls = Call.objects.filter(environment=OuterRef("id"))
    any_of = [Exists(calls.filter(kind)) for kind in (Q(ended_at=None), Q(rank=None), UNREAD)]
    return list(Environment.objects.filter(reduce(or_, any_of)).values_list("id", flat=True))


def unread_groups(environment_id: int, size: int) -> dict[int, int]:
    """How many settled calls are new or have had a late entry, in each group of `size` ranks."""
    calls = Call.objects.filter(UNREAD, environment_id=environment_id)
    groups = calls.annotate(group=F("rank") / size).values_list("group").annotate(Count("rank"))
    return dict(groups.order_by("group"))


def unread_calls(environment_id: int, first_rank: int, end_rank: int) -> list[int]:
    """Their ids, in order of rank."""
    calls = Call.objects.filter(UNREAD, environment_id=environment_id).order_by("rank")
    return list(calls.filter(rank__gte=first_rank, rank__lt=end_rank).values_list("id", flat=True))


def latest_streamed(environment_id: int, count: int, since_rank: int = 0) -> list[int]:
    """The ids of settled calls, in order of rank."""
    calls = Call.objects.filter(environment_id=environment_id, streamed=True, rank__gte=since_rank)
    return list(calls.order_by("-rank").values_list("id", flat=True)[:count])[::-1]


def read_calls(ids: Sequence[int]) -> list[CallLog]:
    """In the order given. Equal entries share their events, which must not be changed."""
    by_call: dict[int, list[tuple[float, list[Event]]]] = {call_id: [] for call_id in ids}
    among = ", ".join(map(str, map(int, ids))) or "NULL"
    parse = cache(orjson.loads)  # Calls under one policy log many equal entries.
    with connection.cursor() as cursor:
        cursor.execute(_CALLS.format(among))
        rows = {row[0]: row for row in cursor.fetchall()}
        cursor.execute(_ENTRIES.format(among))
        for call_id, at, events in cursor.fetchall():
            by_call[call_id].append((at, parse(events)))
    return [CallLog._make((*rows[call_id], by_call[call_id])) for call_id in ids]


def find_call(environment_id: int, name: str) -> CallLog:
    calls = Call.objects.filter(environment_id=environment_id, name=name)
    if "\0" in name or not (ids := list(calls.values_list("id", flat=True))):
        raise Refused("unknown_call", f"There is no call '{name[:128]}'.")
    return read_calls(ids)[0]


def mark_read(calls: Sequence[CallLog]) -> None:
    _mark("entries_read", calls)


def uncounted_calls(environment_id: int, most: int, recount_from: int | None) -> dict[int, int]:
    """By id, how many of each call's entries are in the roll-ups. In a recount, none are."""
    if recount_from is None:
        calls = Call.objects.filter(UNCOUNTED, environment_id=environment_id)
        return dict(calls.values_list("id", "entries_counted")[:most])
    return dict.fromkeys(islice(_ids_in_order(environment_id, recount_from), most), 0)


def mark_counted(calls: Sequence[CallLog]) -> None:
    _mark("entries_counted", calls)


def _mark(column: str, calls: Sequence[CallLog]) -> None:
    """An entry that came since they were read leaves its call to be read again."""
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE calls_call SET {column} = %s WHERE id = %s",
            [(len(call.entries), call.id) for call in sorted(calls)],
        )


def mark_all_unread(environment_id: int) -> None:
    Call.objects.filter(environment_id=environment_id).update(entries_read=0)


def all_calls(environment_id: int) -> Iterator[CallLog]:
    """In the order in which they were opened."""
    ids = _ids_in_order(environment_id, 0)
    while page := list(islice(ids, _PAGE)):
        yield from read_calls(page)


def _ids_in_order(environment_id: int, first: int) -> Iterator[int]:
    # Filtering in Python lets the database walk its primary key instead of sorting every page.
    rows = Call.objects.order_by("id").values_list("id", "environment_id")
    while page := list(rows.filter(id__gte=first)[:_PAGE]):
        first = page[-1][0] + 1
        yield from (call for call, owner in page if owner == environment_id)
