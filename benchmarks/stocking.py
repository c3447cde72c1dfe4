"""Fills a database far quicker than the API could, by repeating calls that were played."""

import time
from collections.abc import Sequence

import orjson
from django.db import connection, transaction
from django.db.models import Max

from dialogue_apps.calls.models import Call, Environment
from dialogue_apps.engine.conversation import Conversation

_AT_ONCE = 10_000
_CALL = """
    INSERT INTO calls_call (id, environment_id, name, channel, version_id, started_at, entry_count,
    last_at, ended_at, ending, outcome) VALUES (%s, %s, %s, 'api', %s, %s, %s, %s, %s, %s, %s)
"""
_ENTRY = """
    INSERT INTO calls_entry (call_id, number, at, events, key, fingerprint)
    VALUES (%s, %s, %s, %s, '', '')
"""


def stock(
    environment: Environment, played: Sequence[Conversation], calls: int, days: float
) -> None:
    """They start at even intervals over the last `days`, up to ten minutes ago."""
    logs = [
        [(at - call.state.started_at, orjson.dumps(events).decode()) for at, events in call.log]
        for call in played
    ]
    first_id = (Call.objects.aggregate(last=Max("id"))["last"] or 0) + 1
    until, version = time.time() - 600, environment.app.version_id
    for first in range(0, calls, _AT_ONCE):
        rows, entries = [], []
        for number in range(first, min(first + _AT_ONCE, calls)):
            state, log = played[number % len(played)].state, logs[number % len(played)]
            call, start = first_id + number, until - days * 86_400 * (1 - number / calls)
            end = start + log[-1][0]
            opening = (call, environment.id, f"call-{call}", version, start)
            rows.append((*opening, len(log), end, end, state.ended, state.outcome))
            entries += [(call, n, start + at, events) for n, (at, events) in enumerate(log, 1)]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(_CALL, rows)
            cursor.executemany(_ENTRY, entries)
