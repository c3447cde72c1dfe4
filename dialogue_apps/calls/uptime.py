"""When the server was up. Silence while it was down says nothing about the caller."""

import asyncio
import time
from contextlib import suppress

from dialogue_apps.calls.models import Uptime
from dialogue_apps.calls.store import Store
from dialogue_apps.engine.outputs import Refused

HEARTBEAT_SECONDS = 2
_LONGEST_LAPSE = 15
"""A process that has not written for longer was frozen, or had lost the database."""


def start_uptime() -> Uptime:
    now = time.time()
    return Uptime.objects.create(started_at=now, seen_at=now)


async def keep_uptime(store: Store, period: Uptime) -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        with suppress(Refused):
            period = await store.write(_extend, period)


def _extend(period: Uptime) -> Uptime:
    now = time.time()
    if now - period.seen_at > _LONGEST_LAPSE:
        return start_uptime()
    Uptime.objects.filter(id=period.id).update(seen_at=now)
    period.seen_at = now
    return period


def was_up(start: float, end: float, now: float) -> bool | None:
    """Whether some web process was up all the way through; None if it is too soon to tell."""
    periods = Uptime.objects.filter(seen_at__gte=start, started_at__lte=end).order_by("started_at")
    covered = start
    for period in periods:
        if period.started_at > covered:
            return False
        covered = max(covered, period.seen_at)
    if covered >= end:
        return True
    return False if now - covered > _LONGEST_LAPSE else None
