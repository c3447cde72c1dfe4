"""Turns what each round of checks sees into alerts that begin once and end once."""

from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import cast

from django.db import transaction
from django.db.models import Q, QuerySet

from dialogue_apps.calls.models import Environment
from monitoring.health.kinds import FOUND_BY_CHECKS, KINDS
from monitoring.health.models import Incident
from monitoring.health.notices import announce
from monitoring.reports import Alert, AlertKind

CALM_SECONDS = 600
"""How long a cause must stay away. If it comes back sooner, it is still the same alert."""


def incidents_of(environment_id: int) -> QuerySet[Incident]:
    concerned = Q(environment_id=environment_id) | Q(environment=None)
    return Incident.objects.filter(concerned, is_confirmed=True)


def checked_alerts(environment_id: int) -> list[Alert]:
    found = incidents_of(environment_id).filter(
        is_over=False, clear_since=None, kind__in=FOUND_BY_CHECKS
    )
    return [Alert(kind=kind_of(row), message=row.message) for row in found.order_by("id")]


def kind_of(incident: Incident) -> AlertKind:
    return cast(AlertKind, incident.kind)


def key_of(environment: Environment | None, alert: Alert) -> str:
    identity = (environment and environment.id, alert.kind, alert.point, alert.subject)
    return sha256(repr(identity).encode()).hexdigest()


def record(
    environment: Environment | None,
    alerts: Iterable[Alert],
    now: float,
    unknown: Collection[AlertKind] = (),
) -> None:
    """Kinds that are `unknown` could not be checked, and stay as they are."""
    seen = {key_of(environment, alert): alert for alert in alerts}
    current = Incident.objects.filter(environment=environment, is_over=False)
    if not seen and not current.exists():
        return
    with transaction.atomic():
        for key in seen.keys() - set(current.values_list("key", flat=True)):
            alert = seen[key]
            fields = {"kind": alert.kind, "point": alert.point, "began_at": now}
            current.get_or_create(key=key, environment=environment, defaults=fields)
        for incident in current.select_for_update().order_by("id"):
            if incident.key in seen:
                _goes_on(incident, seen[incident.key], now)
            elif not incident.is_confirmed:
                incident.delete()
            elif incident.kind not in unknown:
                _is_clear(incident, now)


def _goes_on(incident: Incident, alert: Alert, now: float) -> None:
    incident.message, incident.clear_since = alert.message, None
    if not incident.is_confirmed and now - incident.began_at >= KINDS[alert.kind].patience:
        incident.is_confirmed = True
        announce(incident, KINDS[alert.kind].title, now)
    incident.save()


def _is_clear(incident: Incident, now: float) -> None:
    incident.clear_since = incident.clear_since or now
    if now - incident.clear_since >= CALM_SECONDS:
        incident.is_over = True
        announce(incident, KINDS[kind_of(incident)].title, now)
    incident.save()
