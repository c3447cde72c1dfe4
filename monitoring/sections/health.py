"""Whether everything is working, what has gone wrong lately, and who gets told."""

import time
from typing import Any

from dialogue_apps.calls.models import Call, Environment
from monitoring.health.destinations import destinations
from monitoring.health.events import moment
from monitoring.health.heartbeat import CHECKS, LONGEST_SILENCE, WORKER, last_beat
from monitoring.health.incidents import incidents_of, key_of, kind_of
from monitoring.health.kinds import FOUND_BY_CHECKS, KINDS
from monitoring.health.models import Incident, Notice, RewardFinding
from monitoring.health.staleness import reward_wait
from monitoring.overview import overview
from monitoring.reports import AlertKind, PointsReport
from monitoring.scope import Scope
from monitoring.sentences import duration
from monitoring.sheets import Column, Sheet, Table

WRONG, WELL, IDLE = "Needs attention", "Fine", "Not checked"
_LOOKS = {WRONG: ("wrong", "!"), WELL: ("well", "✓"), IDLE: ("idle", "\N{EN DASH}")}
_MOST_IN_HISTORY = 50
_CHECKS_OVERDUE = 300


def build(scope: Scope) -> Sheet:
    now, checked_at = time.time(), last_beat(CHECKS)
    checks = _checks(scope, now)
    sent_to = [_destination(name, str(where)) for name, where in destinations().items()]
    context = {
        "checks": checks,
        "problems": sum(check["state"] == WRONG for check in checks),
        "checked_at": checked_at and moment(checked_at),
        "is_overdue": checked_at and now - checked_at > _CHECKS_OVERDUE,
        "destinations": sent_to,
    }
    check_columns = [
        Column("check", "Check"),
        Column("kind", "Kind"),
        Column("point", "Design point"),
        Column("state", "State"),
        Column("since", "Since", "time"),
        Column("detail", "Detail"),
    ]
    # An app's key can read the tables, so they leave the operator's addresses out.
    destination_columns = [
        Column("by", "By"),
        Column("state", "Latest message"),
        Column("at", "Tried", "time"),
    ]
    tables = {
        "checks": Table("Checks", check_columns, checks),
        "history": _history(scope.environment),
        "destinations": Table("Where alerts are sent", destination_columns, sent_to),
    }
    return Sheet("Health", "health/health.html", context, tables)


def _checks(scope: Scope, now: float) -> list[dict[str, Any]]:
    """A row for each alert, and then one for each check that has none."""
    environment, report = scope.environment, overview(scope.environment.id).report
    began = dict(incidents_of(environment.id).filter(is_over=False).values_list("key", "began_at"))
    rows = []
    for alert in report.alerts:
        since = began.get(key_of(environment, alert)) or began.get(key_of(None, alert))
        rows.append(
            _row(alert.kind, WRONG, alert.message)
            | {"point": alert.point, "since": since and moment(since)}
            | {"point_link": alert.point and scope.link("points", point=alert.point)}
        )
    failing = {alert.kind for alert in report.alerts}
    return rows + [
        _row(kind, *_without_alert(kind, environment, report, now))
        for kind in KINDS
        if kind not in failing
    ]


def _row(kind: AlertKind, state: str, detail: str) -> dict[str, Any]:
    tone, mark = _LOOKS[state]
    names = {"kind": kind, "check": KINDS[kind].check, "title": KINDS[kind].title}
    return names | {"state": state, "detail": detail, "tone": tone, "mark": mark}


def _without_alert(
    kind: AlertKind, environment: Environment, report: PointsReport, now: float
) -> tuple[str, str]:
    """No alert is not always good news: there may be nothing to go by."""
    has_worker = now - (last_beat(WORKER) or 0) <= LONGEST_SILENCE
    if kind == "rewards_stopped" and environment.sandbox:
        return IDLE, "Only live calls are watched for missing rewards."
    if kind in FOUND_BY_CHECKS and not has_worker:
        return IDLE, "Waiting for the background worker."
    if kind == "stale_policy":
        return _learning(environment, report)
    if kind == "rewards_stopped":
        if not RewardFinding.objects.filter(environment=environment, is_watching=True).exists():
            return IDLE, "It takes a day of calls, and 20 rewards, to know what is usual."
    elif kind in ("traffic_mismatch", "absurd_reward", "unknown_kpi") and not report.calls:
        return IDLE, "No call has been learned from yet."
    return WELL, KINDS[kind].all_well


def _learning(environment: Environment, report: PointsReport) -> tuple[str, str]:
    if report.frozen:
        return IDLE, "Learning is frozen, so traffic stays as it is."
    if not Call.objects.filter(environment=environment).exists():
        return IDLE, "There have been no calls yet."
    wait = reward_wait(environment)
    waiting = f" Each first waits {duration(wait)} for late rewards." if wait >= 60 else ""
    return WELL, KINDS["stale_policy"].all_well + waiting


def _history(environment: Environment) -> Table:
    latest = incidents_of(environment.id).prefetch_related("notices").order_by("-began_at", "-id")
    rows = [
        {
            "id": incident.id,
            "alert": KINDS[kind_of(incident)].title,
            "point": incident.point,
            "began": moment(incident.began_at),
            "ended": incident.clear_since and moment(incident.clear_since),
            "state": _progress(incident),
            "sent": _sent(incident),
            "message": incident.message,
        }
        for incident in latest[:_MOST_IN_HISTORY]
    ]
    columns = [
        Column("alert", "Alert"),
        Column("point", "Design point"),
        Column("state", "State"),
        Column("began", "Began", "time"),
        Column("ended", "Ended", "time"),
        Column("sent", "Sent"),
        Column("message", "Message"),
    ]
    return Table("Recent alerts", columns, rows, "None in the last 90 days.")


def _progress(incident: Incident) -> str:
    return "Over" if incident.is_over else "Clearing" if incident.clear_since else "Going on"


def _sent(incident: Incident) -> str:
    """By destination, the notice that is being tried, or else the last one."""
    notices = sorted(incident.notices.all(), key=lambda notice: notice.id)
    waiting = [notice for notice in reversed(notices) if notice.due_at is not None]
    shown = {notice.destination: notice for notice in notices + waiting}
    return " ".join(f"{name.title()}: {_fate(n)}" for name, n in shown.items()) or "Not sent."


def _destination(name: str, address: str) -> dict[str, Any]:
    notices = Notice.objects.filter(destination=name).order_by("-id")
    latest = notices.filter(due_at__isnull=False, attempts__gt=0).first() or notices.first()
    return {
        "by": name.title(),
        "to": address,
        "state": _fate(latest) if latest else "none yet.",
        "at": latest and latest.attempted_at and moment(latest.attempted_at),
        "has_failed": latest and latest.failure,
    }


def _fate(notice: Notice) -> str:
    if notice.due_at is None:
        return f"not delivered. {notice.failure}" if notice.failure else "delivered."
    return f"to be tried again. {notice.failure}" if notice.failure else "being sent."
