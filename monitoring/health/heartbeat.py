"""Whether a worker is taking tasks."""

import time

from django.db.models import Min

from dialogue_apps.calls.models import Uptime
from monitoring.health.models import Heartbeat
from monitoring.reports import Alert
from monitoring.sentences import duration

WORKER, CHECKS = "worker", "checks"
LONGEST_SILENCE = 120
_SECONDS_BETWEEN_BEATS = 10


class Pulse:
    """Beats after any task, so a long queue is no alarm, while a lost broker is one."""

    def __init__(self) -> None:
        self._due = 0.0

    def __call__(self, **_: object) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_BEATS
            beat(WORKER, time.time())


def beat(job: str, now: float) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(job, now)], update_conflicts=True, update_fields=["at"], unique_fields=["job"]
    )


def last_beat(job: str) -> float | None:
    return Heartbeat.objects.filter(job=job).values_list("at", flat=True).first()


def stopped_worker(now: float) -> Alert | None:
    seen_at = last_beat(WORKER)
    # After everything was down, the worker needs a moment to start too.
    running = Uptime.objects.filter(seen_at__gte=now - LONGEST_SILENCE)
    up_since = running.aggregate(first=Min("started_at"))["first"] or 0
    if now - max(seen_at or 0, up_since) <= LONGEST_SILENCE:
        return None
    silence = f"has done nothing for {duration(now - seen_at)}" if seen_at else "has never run"
    return Alert(
        kind="worker_stopped",
        message=f"The background worker {silence}. Calls are still answered, but learning and "
        "these figures stand still. Ask whoever runs callwise to start 'callwise worker', and to "
        "check Redis if it is used.",
    )
