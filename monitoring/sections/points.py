"""Design points: all of them in brief, or one in full."""

import math
from typing import Any

from callwise_client.policy import arm_key
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.problems import suggestion
from monitoring import charts, kpis, sentences
from monitoring.overview import overview
from monitoring.reports import AlternativeReport, PointReport
from monitoring.rollups.counts import Mean, Totals
from monitoring.scope import Scope
from monitoring.sheets import Column, Sheet, Table

_MOST_POINTS_CHARTED = 24
_ALTERNATIVES = (
    Column("point", "Design point"),
    Column("id", "Alternative"),
    Column("revision", "Revision"),
    Column("status", "Status"),
    Column("share", "Traffic now", "percent"),
    Column("calls", "Calls", "count"),
    Column("observed", "Observed reward", "number"),
    Column("estimate", "Estimate", "number", has_range=True),
)


def build(scope: Scope) -> Sheet:
    seen = overview(scope.environment.id)
    points = {point.id: point for point in seen.report.points}
    if (wanted := scope.query.get("point")) is not None:
        if wanted not in points:
            hint = suggestion(wanted, points)
            raise Refused("unknown_point", f"There is no design point '{wanted[:200]}'.{hint}")
        points = {wanted: points[wanted]}
    figures = {
        f"point-{position}": charts.traffic_chart(
            point, found, seen.results.periods, scope.zone, has_legend=wanted is not None
        )
        for position, point in enumerate(list(points.values())[:_MOST_POINTS_CHARTED])
        if (found := seen.results.points.get(point.id)) and len(seen.results.periods) > 1
    }
    cards = [_card(scope, n, point, figures) for n, point in enumerate(points.values())]
    context = {"report": seen.report, "cards": cards, "card": wanted and cards[0]}
    tables = {"alternatives": _alternatives(list(points.values()))}
    if wanted is None:
        return Sheet("Design points", "monitoring/points.html", context, tables, figures)
    totals = scope.totals("arms")
    tables |= {
        "kpis": _kpis(points[wanted], totals),
        "contexts": _contexts(points[wanted], totals),
        "estimates": _estimates(points[wanted]),
    }
    context |= {"all_link": scope.link("points"), "freeze": _freezing(seen.report.frozen)}
    return Sheet(wanted, "monitoring/point.html", context, tables, figures)


def _card(
    scope: Scope, position: int, point: PointReport, figures: dict[str, Any]
) -> dict[str, Any]:
    chart = f"point-{position}"
    return {
        "point": point,
        "link": scope.link("points", point=point.id),
        "headline": sentences.headline(point),
        "explanation": sentences.explanation(point),
        "contexts": [
            f"Where {own.context}, {sentences.headline(own)}."
            for own in point.contexts
            if own.verdict == "better" and (own.best, "better") != (point.best, point.verdict)
        ],
        "chart": chart if chart in figures else None,
        "decimals": _decimals([row.observed for row in point.alternatives]),
        "rows": [
            {
                "alternative": row,
                "colour": charts.colour(n, row.status),
                "percent": 100 * row.share,
                "calls_link": scope.link("calls", point=point.id, alternative=row.id),
                "orders": _orders(point, row),
            }
            for n, row in enumerate(point.alternatives)
        ],
    }


def _orders(point: PointReport, row: AlternativeReport) -> dict[str, str]:
    """By label, what a person may do to an alternative."""
    actions = {"active": ("pause", "pin"), "paused": ("resume",), "pinned": ("unpin",)}
    is_last = sum(other.status in ("active", "pinned") for other in point.alternatives) < 2
    return {
        action.capitalize(): sentences.order(
            action=action, point=point.id, alternative=None if action == "unpin" else row.id
        )
        for action in actions.get(row.status, ())
        if not (is_last and row.status == "active")
    }


def _freezing(is_frozen: bool) -> dict[str, str]:
    action = "unfreeze" if is_frozen else "freeze"
    return {"label": f"{action.capitalize()} learning", "order": sentences.order(action=action)}


def _decimals(values: list[float | None]) -> int:
    """Three significant digits for the largest, whatever the unit of reward."""
    largest = max((abs(value) for value in values if value), default=100)
    return min(6, max(0, 2 - math.floor(math.log10(largest))))


def _estimate(row: AlternativeReport) -> dict[str, Any]:
    return kpis.cells("estimate", Mean(0, row.estimate, *(row.interval or ())))


def _alternatives(points: list[PointReport]) -> Table:
    rows = [
        {"point": point.id} | row.model_dump() | _estimate(row)
        for point in points
        for row in point.alternatives
    ]
    return Table("Alternatives", _ALTERNATIVES, rows)


def _estimates(point: PointReport) -> Table:
    columns = [Column("alternative", "Alternative"), *_ALTERNATIVES[-2:]]
    rows = [
        {"alternative": row.label, "observed": row.observed} | _estimate(row)
        for row in point.alternatives
    ]
    return Table("CBRL's estimate", columns, rows)


def _served(point: PointReport, totals: Totals) -> dict[str, tuple[str, ...]]:
    """By a label of its own, the path of each alternative that had calls in the period."""
    served: dict[str, tuple[str, ...]] = {}
    for row in point.alternatives:
        if totals.count(*(path := ("arm", point.id, arm_key(row.id, row.revision))), "ended"):
            served[f"{row.label} ({row.revision})" if row.label in served else row.label] = path
    return served


def _kpis(point: PointReport, totals: Totals) -> Table:
    served = _served(point, totals)
    reported = (name for path in served.values() for name, _ in totals.under(*path, "reported"))
    every = kpis.every_kpi(reported)
    rows: list[dict[str, Any]] = []
    for label, path in served.items():
        rows.append({"alternative": label, "calls": totals.count(*path, "ended")})
        for kpi in every:
            rows[-1] |= kpis.cells(_key(kpi), kpi.mean(totals, *path))
    columns = [Column(_key(kpi), kpi.title, kpi.unit, has_range=True) for kpi in every]
    columns = [Column("alternative", "Alternative"), Column("calls", "Calls", "count"), *columns]
    return Table("KPIs by alternative", columns, rows, "No ended calls under these filters.")


def _key(kpi: kpis.Kpi) -> str:
    return f"{kpi.name} (reported)" if kpi.is_reported else kpi.name


def _contexts(point: PointReport, totals: Totals) -> Table:
    verdicts = {own.context: sentences.headline(own) for own in point.contexts}
    rows = [
        {"context": segment, "alternative": label, "calls": round(calls)}
        | kpis.cells("reward", kpis.REWARD.mean(totals, "cell", *path[1:], segment))
        | kpis.cells("resolved", kpis.COMPLETION.mean(totals, "cell", *path[1:], segment))
        | {"verdict": verdicts.get(segment)}
        for label, path in _served(point, totals).items()
        for (segment, *rest), calls in totals.under("cell", *path[1:]).items()
        if rest == ["ended"]
    ]
    rows.sort(key=lambda row: str(row["context"]))
    columns = [
        Column("context", "Context"),
        Column("alternative", "Alternative"),
        Column("calls", "Calls", "count"),
        Column("reward", "Reward per call", "number", has_range=True),
        Column("resolved", "Completion", "percent", has_range=True),
        Column("verdict", "Verdict there"),
    ]
    return Table("By context", columns, rows, "These calls came with no context.")
