"""The first page: how calls are going, what learning has earned and found, and what to try next."""

from collections.abc import Collection
from datetime import date
from typing import Any

from dialogue_apps.calls.models import Call
from learning.inference.gain import Gain
from monitoring import charts, kpis, sentences
from monitoring.findings import findings
from monitoring.overview import overview
from monitoring.rollups.counts import Mean, Totals
from monitoring.scope import Scope
from monitoring.sheets import Column, Sheet, Table

_MOST_STRUGGLES = 5
_FEWEST_VISITS = 10


def build(scope: Scope) -> Sheet:
    daily, seen = scope.daily("calls"), overview(scope.environment.id)
    now = Totals(day.counts for day in daily.values())
    before, found = scope.previous().totals("calls"), findings(seen)
    figures = {}
    if len(daily) > 1:
        figures["days"] = charts.daily_chart(scope.days, daily, kpis.COMPLETION.mean)
    has_rewards = any(period.reward or period.error for period in seen.results.periods)
    if has_rewards and len(seen.results.periods) > 1:
        figures["reward"] = charts.reward_chart(seen.results.periods, scope.zone)
    context = {
        "report": seen.report,
        "has_calls": Call.objects.filter(environment=scope.environment).exists(),
        "has_rewards": has_rewards,
        "calls": now.count("calls"),
        "in_progress": now.count("calls") - now.count("ended"),
        "tiles": [_count_tile(now, before), *(_tile(kpi, now, before) for kpi in kpis.HEADLINE)],
        "gains": [(gain, sentences.gain_in_words(gain)) for gain in reversed(seen.report.gains)],
        "findings": [(f.text, scope.link("points", point=f.point)) for f in found],
        "points_link": scope.link("points"),
        "figures": figures,
    }
    tables = {
        "findings": Table(
            "Findings",
            [Column("point", "Design point"), Column("text", "Finding")],
            [finding._asdict() for finding in found],
        ),
        "gains": _gains(seen.report.gains),
        "struggles": _struggles(scope, seen.lineups),
        "kpis": _kpis(now, before),
        "days": _days(daily),
    }
    return Sheet("Overview", "monitoring/overview.html", context, tables, figures)


def _count_tile(now: Totals, before: Totals) -> dict[str, Any]:
    earlier = before.count("calls")
    return {
        "title": "Calls",
        "unit": "count",
        "value": now.count("calls"),
        "before": earlier or None,
    }


def _tile(kpi: kpis.Kpi, now: Totals, before: Totals) -> dict[str, Any]:
    mean, earlier = kpi.mean(now), kpi.mean(before)
    direction = _clear_direction(mean, earlier)
    return kpi._asdict() | {
        "value": mean.value,
        "before": earlier.value,
        "direction": {1: "up", -1: "down"}.get(direction),
        "tone": {1: "good", -1: "bad"}.get(direction * kpi.better, ""),
    }


def _clear_direction(now: Mean, before: Mean) -> int:
    """0 unless the two ranges are apart, so that noise gets no arrow."""
    if now.low is None or now.high is None or before.low is None or before.high is None:
        return 0
    return (now.low > before.high) - (now.high < before.low)


def _kpis(now: Totals, before: Totals) -> Table:
    rows = [
        {"kpi": kpi.title, "unit": kpi.unit, "calls": (mean := kpi.mean(now)).calls}
        | kpis.cells("value", mean)
        | kpis.cells("previous", kpi.mean(before))
        for kpi in kpis.every_kpi(name for name, _ in now.under("reported"))
    ]
    columns = [
        Column("kpi", "KPI"),
        Column("calls", "Calls", "count"),
        Column("value", "This period", "number", has_range=True),
        Column("previous", "The period before", "number", has_range=True),
    ]
    return Table("Every KPI", columns, rows)


def _days(daily: dict[date, Totals]) -> Table:
    columns = [Column(kpi.name, kpi.title, kpi.unit) for kpi in kpis.HEADLINE]
    rows = [
        {"day": day, "calls": totals.count("calls")}
        | {kpi.name: kpi.mean(totals).value for kpi in kpis.HEADLINE}
        for day, totals in reversed(daily.items())
    ]
    return Table(
        "Day by day", [Column("day", "Day"), Column("calls", "Calls", "count"), *columns], rows
    )


def _gains(gains: list[Gain]) -> Table:
    columns = [
        Column("baseline", "Baseline", "count"),
        Column("since", "From", "time"),
        Column("until", "To", "time"),
        Column("calls", "Calls", "count"),
        Column("held_out", "Held out", "count"),
        Column("gain", "Reward per call", "number", has_range=True),
        Column("completed", "Extra calls completed", "count", has_range=True),
    ]
    rows = [
        gain.model_dump()
        | kpis.cells("gain", Mean(0, gain.gain, *(gain.interval or ())))
        | kpis.cells("completed", Mean(0, gain.completed, *(gain.completed_interval or ())))
        for gain in gains
    ]
    return Table("Gain over the defaults", columns, rows)


def _struggles(scope: Scope, points: Collection[str]) -> Table:
    """Where the most calls are lost, and then where the most turns are wasted."""
    flow = scope.totals("flow")
    rows: list[dict[str, Any]] = []
    for (module,), visits in flow.under("entered").items():
        lost = flow.count("ended", module, "hangup")
        misses = sum(flow.get("trouble", module, kind) for kind in ("rejections", "denials"))
        silences = flow.get("trouble", module, "timeouts")
        if visits >= _FEWEST_VISITS and (lost or misses or silences):
            is_point = module in points
            rows.append(
                {
                    "module": module,
                    "link": scope.link("calls", module=module, ending="hangup" if lost else None),
                    "visits": round(visits),
                    "lost": lost,
                    "hangups": lost / visits,
                    "misses": 100 * misses / visits,
                    "silences": 100 * silences / visits,
                    "advice": "Has alternatives" if is_point else "Try an alternative",
                }
            )
    rows.sort(key=lambda r: (-r["lost"], -(r["misses"] + r["silences"]) * r["visits"], r["module"]))
    columns = [
        Column("module", "Module"),
        Column("visits", "Visits", "count"),
        Column("lost", "Hang-ups", "count"),
        Column("hangups", "Of visits", "percent"),
        Column("misses", "Misses per 100 visits", "count"),
        Column("silences", "Silences per 100", "count"),
        Column("advice", "Next step"),
    ]
    return Table("Where callers struggle", columns, rows[:_MOST_STRUGGLES], "Nowhere, so far.")
