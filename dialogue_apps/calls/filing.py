"""Puts calls that were simulated in memory into a sandbox's log."""

from collections.abc import Mapping

import orjson
from django.db import transaction

from dialogue_apps.calls.models import Call, Entry, Environment
from dialogue_apps.engine.conversation import Conversation


@transaction.atomic
def file_simulated(environment: Environment, calls: Mapping[str, Conversation]) -> None:
    """They ran on the environment's version and snapshot. A name that is taken is left alone."""
    assert environment.sandbox
    # With the environment locked, a task that is delivered twice finds its calls already there.
    Environment.objects.select_for_update(no_key=True).get(id=environment.id)
    taken = Call.objects.filter(environment=environment, name__in=calls)
    names = sorted(calls.keys() - set(taken.values_list("name", flat=True)))
    rows = Call.objects.bulk_create(_row(environment, name, calls[name]) for name in names)
    Entry.objects.bulk_create(
        Entry(call=row, number=number, at=at, events=orjson.dumps(events).decode(), key=number)
        for row in rows
        for number, (at, events) in enumerate(calls[row.name].log, 1)
    )


def count_filed(environment_id: int, prefix: str) -> int:
    return Call.objects.filter(environment_id=environment_id, name__startswith=prefix).count()


def _row(environment: Environment, name: str, call: Conversation) -> Call:
    state = call.state
    return Call(
        environment=environment,
        name=name,
        channel=Call.Channel.SIMULATOR,
        version_id=environment.app.version_id,
        snapshot_id=environment.snapshot_id,
        started_at=state.started_at,
        entry_count=len(call.log),
        last_at=state.at,
        ended_at=state.at,
        ending=state.ended,
        outcome=state.outcome,
        streamed=True,
    )
