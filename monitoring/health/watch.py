"""Runs the checks and the deliveries in web processes: a stopped worker cannot report itself."""

import asyncio
import logging
import time
from collections.abc import Callable
from threading import Event, Thread

from django.db import connection

from dialogue_apps.calls.models import Environment
from monitoring.health.heartbeat import CHECKS, stopped_worker
from monitoring.health.incidents import record
from monitoring.health.kinds import FOUND_BY_CHECKS
from monitoring.health.models import Heartbeat, Incident, Notice
from monitoring.health.notices import deliver
from monitoring.health.rewards import stopped_rewards
from monitoring.health.staleness import stale_policy
from monitoring.overview import overview

SECONDS_BETWEEN_CHECKS = 30
_POLL_SECONDS = 5
_KEPT_SECONDS = 90 * 86_400

logger = logging.getLogger(__name__)


async def keep_watch() -> None:
    """Until it is cancelled. Each job has its own thread, so a slow receiver delays no check."""
    stop = Event()
    for job in (lambda: check_if_due(time.time()), deliver):
        Thread(target=_repeat, args=(job, stop), name="callwise-health", daemon=True).start()
    try:
        await asyncio.Event().wait()
    finally:
        stop.set()


def _repeat(job: Callable[[], object], stop: Event) -> None:
    while not stop.wait(_POLL_SECONDS):
        try:
            job()
        except Exception:
            logger.exception("Checking health or delivering alerts has failed.")
            connection.close()
    connection.close()


def check_if_due(now: float) -> bool:
    """Of several processes, one gets each round."""
    last = Heartbeat.objects.get_or_create(job=CHECKS, defaults={"at": 0})[0]
    # A clock that was set back must not put the checks off.
    if abs(now - last.at) < SECONDS_BETWEEN_CHECKS:
        return False
    if not Heartbeat.objects.filter(job=CHECKS, at=last.at).update(at=now):
        return False
    stopped = stopped_worker(now)
    record(None, [stopped] if stopped else [], now)
    environments = Environment.objects.select_related("app__version")
    for environment in environments.defer("app__version__source", "app__version__intent_model"):
        try:
            _check(environment, now, has_worker=stopped is None)
        except Exception:
            logger.exception("The health of %s could not be checked.", environment.app.name)
    _forget(now - _KEPT_SECONDS)
    return True


def _check(environment: Environment, now: float, *, has_worker: bool) -> None:
    report = overview(environment.id).report
    alerts = [alert for alert in report.alerts if alert.kind not in FOUND_BY_CHECKS]
    # Without a worker learning is bound to fall behind, and one cause gets one alert.
    stale = stale_policy(environment, now) if has_worker and not report.frozen else None
    alerts += filter(None, [stale, stopped_rewards(environment)])
    record(environment, alerts, now, unknown=[] if has_worker else ["stale_policy"])


def _forget(before: float) -> None:
    for rows in (
        Incident.objects.filter(is_over=True, clear_since__lt=before),
        Notice.objects.filter(incident=None, attempted_at__lt=before),
    ):
        if rows.exists():  # Even an empty delete would wait for SQLite's write lock.
            rows.delete()
