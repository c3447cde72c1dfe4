"""`/metrics`: this process's traffic, and what the database says of the whole installation."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from hmac import compare_digest

import orjson
from django.conf import settings
from django.db import Error, connection
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response

from accounts.keys import bearer_token
from dialogue_apps.calls.models import Call, Environment, Snapshot
from dialogue_apps.channels import traffic
from dialogue_apps.channels.http import refusal_response
from dialogue_apps.engine.outputs import Refused
from monitoring.health.heartbeat import CHECKS, WORKER, last_beat
from monitoring.health.kinds import KINDS
from monitoring.health.models import Incident, Notice
from monitoring.models import Rollup
from monitoring.rollups.counts import Totals

_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_OUTCOMES = ("resolved", "transferred", "failed", "hangup")
_SIDE = ("app", "environment")

logger = logging.getLogger(__name__)


def metrics(request: Request) -> Response:
    """Starlette runs it on a thread of its own pool, apart from the call API's."""
    if not settings.METRICS_TOKEN:
        return refusal_response(Refused("not_found", "Set CALLWISE_METRICS_TOKEN for metrics."))
    token = bearer_token(request.headers.get("authorization", "")) or ""
    if not compare_digest(token.encode(), settings.METRICS_TOKEN.encode()):
        return refusal_response(Refused("unauthorized", "Send the metrics token as a bearer."))
    text = generate_latest(traffic.REGISTRY) + generate_latest(Stored())
    return Response(text, media_type=_CONTENT_TYPE)


class Stored(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            found = [*_of_installation(time.time()), *_of_environments(time.time())]
        except Error as error:
            logger.error("The database failed: %s", error)
            found = []
        finally:
            connection.close()  # The pool's threads come and go.
        yield _gauge("database_up", "Whether the database answered.", bool(found))
        yield from found


def _of_installation(now: float) -> Iterator[Metric]:
    for job, name, meaning in (
        (WORKER, "worker_heartbeat_age_seconds", "Since a worker last finished a task."),
        (CHECKS, "checks_age_seconds", "Since health was last checked."),
    ):
        at = last_beat(job)
        yield _gauge(name, meaning, now - at if at else float("inf"))
    waiting = Notice.objects.filter(due_at__isnull=False).count()
    yield _gauge("undelivered_notices", "Emails and webhooks that wait to be sent.", waiting)


def _of_environments(now: float) -> list[Metric]:
    calls = _family("calls", "Calls in the roll-ups. A recount lowers it.", *_SIDE, "outcome")
    unsettled = _family("unsettled_calls", "Calls that cannot be learned from yet.", *_SIDE)
    age = _family("policy_age_seconds", "Since the current policy was published.", *_SIDE)
    alerts = _family("active_alerts", "Alerts whose cause is still there.", *_SIDE, "kind")
    incidents = Incident.objects.filter(is_over=False, is_confirmed=True, clear_since=None)
    active: Counter[tuple[int | None, str]] = Counter(incidents.values_list("environment", "kind"))
    sides = Environment.objects.values_list("id", "app__name", "sandbox", "snapshot")
    for side, app, sandbox, snapshot in sides.order_by("id"):
        labels = [app, "sandbox" if sandbox else "live"]
        for outcome, count in _outcomes(side).items():
            calls.add_metric([*labels, outcome], count)
        unsettled.add_metric(labels, Call.objects.filter(environment=side, rank=None).count())
        for at in Snapshot.objects.filter(id=snapshot or 0).values_list("published_at", flat=True):
            age.add_metric(labels, now - at.timestamp())
        for kind in KINDS:
            alerts.add_metric([*labels, kind], active[side, kind] + active[None, kind])
    return [calls, unsettled, age, alerts]


def _outcomes(environment_id: int) -> dict[str, int]:
    rows = Rollup.objects.filter(environment_id=environment_id, topic="calls", segment="")
    totals = Totals(map(orjson.loads, rows.values_list("counts", flat=True)))
    counts = {name: totals.count("kpi", name, "sum") for name in _OUTCOMES}
    ended = totals.count("ended")
    other = max(ended - sum(counts.values()), 0)
    return counts | {"other": other, "in_progress": totals.count("calls") - ended}


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"callwise_{name}", meaning, value)


def _family(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"callwise_{name}", meaning, labels=labels)
