"""Ends the calls that nobody ended."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from django.db.models import Q, QuerySet

from dialogue_apps.calls.models import Call, Environment, Version
from dialogue_apps.calls.requests import Request
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.calls.uptime import was_up
from dialogue_apps.engine.inputs import Expire
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.settings import Limits

_MOST_AT_ONCE = 5_000


def sweep(environment: Environment, now: float) -> None:
    """Each call is held to the limits of its own version."""
    calls = Call.objects.filter(environment=environment, ended_at=None)
    for version_id in calls.values_list("version", flat=True).distinct():
        version = Version.objects.only("hosted", "document").filter(id=version_id or 0).first()
        _sweep(
            calls.filter(version=version), version.settings().limits if version else Limits(), now
        )


def _sweep(calls: QuerySet[Call], limits: Limits, now: float) -> None:
    overdue = Q(last_at__lte=now - limits.silence) | Q(started_at__lte=now - limits.duration)
    expiries = []
    for call in calls.filter(overdue).defer("vault")[:_MOST_AT_ONCE]:
        silent_until = min(call.last_at + limits.silence, call.started_at + limits.duration)
        reachable = was_up(call.last_at, silent_until, now)
        if reachable is None:
            continue
        if not reachable:
            expiries.append(_expiry(call, "unknown"))
        else:
            expiries.append(
                _expiry(call, "silence" if now - call.last_at >= limits.silence else "limit")
            )
    submit_all(expiries)


def abandon_simulated_calls(environment: Environment) -> None:
    """Ends those that an earlier simulator left open, which would hold up learning."""
    calls = Call.objects.filter(
        environment=environment, ended_at=None, channel=Call.Channel.SIMULATOR
    )
    submit_all([_expiry(call, "unknown") for call in calls])


def _expiry(call: Call, cause: Literal["silence", "limit", "unknown"]) -> Request:
    # It is dated at the last sign of life, so that our wait adds nothing to the call's length.
    given = Expire(call.last_at, cause)
    return Request(call.environment_id, call.name, f"expiry:{call.entry_count}", given)


def submit_all(requests: Sequence[Request]) -> None:
    async def submit_one(switchboard: Switchboard, request: Request) -> None:
        with suppress(Refused):  # The call has moved on by itself.
            await switchboard.submit(request)

    async def run() -> None:
        switchboard = Switchboard()
        try:
            await asyncio.gather(*(submit_one(switchboard, request) for request in requests))
        finally:
            await switchboard.close()

    if requests:
        asyncio.run(run())
