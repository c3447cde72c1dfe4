"""An outbox in the database. Any process may deliver from it, and only one gets each attempt."""

import logging
import random
import secrets
import time
from collections.abc import Callable, Iterable

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.urls import reverse

from dialogue_apps.calls.models import Call, Environment
from monitoring.health.destinations import destinations
from monitoring.health.events import AlertData, Event, Undelivered, moment, trial_event
from monitoring.health.models import Incident, Notice

RETRY_SECONDS = (30, 300, 1_800, *(3_600 * hours for hours in (2, 5, 10, 14, 20, 24)))
_LEASE = 600
"""After this long, a process that took a notice is taken to have died with it."""

logger = logging.getLogger(__name__)


def announce(incident: Incident, title: str, now: float) -> None:
    """Its end goes to those who were told of its beginning."""
    if incident.is_over:
        names = set(incident.notices.values_list("destination", flat=True))
    else:
        names = set(destinations()) if _concerns_customers(incident) else set()
    app = incident.environment.app.name if incident.environment else None
    page = reverse("section", args=[app, "health"]) + "?calls=live" if app else "/"
    data = AlertData(
        id=incident.id,
        app=app,
        kind=incident.kind,
        point=incident.point,
        title=title,
        message=incident.message,
        began_at=moment(incident.began_at),
        ended_at=moment(incident.clear_since) if incident.clear_since else None,
        url=settings.PUBLIC_URL + page if settings.PUBLIC_URL else None,
    )
    event = Event(
        type="alert.ended" if incident.is_over else "alert.began", timestamp=moment(now), data=data
    )
    _queue(incident, event, sorted(names), now)


def queue_test(now: float) -> None:
    waiting = Notice.objects.filter(incident=None, due_at__isnull=False)
    names = destinations().keys() - set(waiting.values_list("destination", flat=True))
    _queue(None, trial_event(now), sorted(names), now)


def new_name() -> str:
    return f"msg_{secrets.token_hex(16)}"


def deliver(clock: Callable[[], float] = time.time) -> None:
    # An alert's end must not overtake its beginning.
    earlier = Notice.objects.filter(
        incident=OuterRef("incident"),
        destination=OuterRef("destination"),
        id__lt=OuterRef("id"),
        due_at__isnull=False,
    )
    # A destination that this process lacks may be known to another.
    due = Notice.objects.filter(due_at__lte=clock(), destination__in=list(destinations()))
    for notice in due.exclude(Exists(earlier)).order_by("id"):
        now, row = clock(), Notice.objects.filter(id=notice.id)
        if row.filter(attempts=notice.attempts).update(
            attempts=notice.attempts + 1, attempted_at=now, due_at=now + _LEASE
        ):
            failure, wait = _attempt(notice)
            row.update(failure=failure, due_at=None if wait is None else now + wait)


def _attempt(notice: Notice) -> tuple[str, float | None]:
    """Why it failed, if it did, and how long to wait before another."""
    try:
        destinations()[notice.destination].send(
            notice.name, Event.model_validate_json(notice.event)
        )
    except Undelivered as error:
        failure = error
        logger.warning("An alert was not delivered by %s. %s", notice.destination, error)
    except Exception:
        failure = Undelivered("It could not be sent. The server's log says why.")
        logger.exception("An alert was not delivered by %s.", notice.destination)
    else:
        return "", None
    if failure.is_final or notice.incident_id is None or notice.attempts >= len(RETRY_SECONDS):
        return str(failure), None
    return str(failure), RETRY_SECONDS[notice.attempts] * random.uniform(1, 1.1)


def _concerns_customers(incident: Incident) -> bool:
    if incident.environment:
        return not incident.environment.sandbox
    has_calls = Exists(Call.objects.filter(environment=OuterRef("id")))
    return Environment.objects.filter(has_calls, sandbox=False).exists()


def _queue(incident: Incident | None, event: Event, names: Iterable[str], now: float) -> None:
    text = event.model_dump_json()
    Notice.objects.bulk_create(
        Notice(incident=incident, destination=name, name=new_name(), event=text, due_at=now)
        for name in names
    )
