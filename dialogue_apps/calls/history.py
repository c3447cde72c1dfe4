"""Reads the call log, for learning and for export."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import orjson
from django.db import connection
from django.db.models import Exists, OuterRef, Q

from dialogue_apps.calls.models import Call, Entry, Environment
from dialogue_apps.calls.models.log import UNREAD
from dialogue_apps.engine.outputs import Event

_PAGE = 1_000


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


def unread_calls(environment_id: int) -> dict[int, int]:
    """By rank, the ids of the first settled calls that are new or have had a late entry."""
    calls = Call.objects.filter(UNREAD, environment_id=environment_id).order_by("rank")
    return {rank or 0: call_id for rank, call_id in calls.values_list("rank", "id")[:_PAGE]}


def read_calls(ids: Sequence[int]) -> list[CallLog]:
    """In the order given. Equal entries share their events, which must not be changed."""
    columns = ("id", "name", "rank", "channel", "version__number", "snapshot__number", "caller")
    rows = {row[0]: row for row in Call.objects.filter(id__in=ids).values_list(*columns)}
    entries = Entry.objects.filter(call_id__in=ids).order_by("call_id", "number")
    by_call: dict[int, list[tuple[float, list[Event]]]] = {call_id: [] for call_id in ids}
    parse = cache(orjson.loads)  # Calls under one policy log many equal entries.
    for call_id, at, events in entries.values_list("call_id", "at", "events"):
        by_call[call_id].append((at, parse(events)))
    return [CallLog._make((*rows[call_id], by_call[call_id])) for call_id in ids]


def mark_read(calls: Sequence[CallLog]) -> None:
    """An entry that came since they were read leaves its call unread."""
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE calls_call SET entries_read = %s WHERE id = %s",
            [(len(call.entries), call.id) for call in sorted(calls)],
        )


def mark_all_unread(environment_id: int) -> None:
    Call.objects.filter(environment_id=environment_id).update(entries_read=0)


def all_calls(environment_id: int) -> Iterator[CallLog]:
    """In the order in which they were opened."""
    last = 0
    # Filtering in Python lets the database walk its primary key instead of sorting every page.
    rows = Call.objects.order_by("id").values_list("id", "environment_id")
    while page := list(rows.filter(id__gt=last)[:_PAGE]):
        last = page[-1][0]
        yield from read_calls([call for call, owner in page if owner == environment_id])
