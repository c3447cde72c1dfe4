"""The page's figures as tables: for screen readers, spreadsheets and the API."""

from dataclasses import replace
from typing import Any

from monitoring.scope import Scope
from monitoring.sections.flow.paths import Steps
from monitoring.sections.flow.traffic import ENDINGS, Traffic, is_shown
from monitoring.sheets import Column, Table

MOST_ROWS = 60
_START = "(start)"
_TROUBLES = {
    "rejections": "Rejections",
    "denials": "Denied read-backs",
    "timeouts": "Timeouts",
    "failures": "Failures",
}
_OWN_ROUTES = {"main": "designed", "side": "designed"}


def modules(traffic: Traffic) -> Table:
    columns = [
        Column("module", "Module"),
        Column("kind", "Kind"),
        Column("visits", "Visits", "count"),
        Column("onward", "Went on", "count"),
        *(Column(how, title, "count") for how, title in ENDINGS.items()),
        Column("in_progress", "In progress", "count"),
        *(Column(kind, title, "count") for kind, title in _TROUBLES.items()),
    ]
    zeros = dict.fromkeys([*ENDINGS, *_TROUBLES], 0)
    rows = [
        {
            "module": module.name,
            "kind": module.design.kind,
            "visits": module.visits,
            "onward": module.onward,
            "in_progress": module.waiting,
            **zeros,
            **module.endings,
            **module.troubles,
            "filter": {"module": module.name} if module.visits else None,
        }
        for module in sorted(traffic.modules.values(), key=lambda module: -module.visits)
    ]
    return Table("Modules", columns, rows)


def edges(traffic: Traffic) -> Table:
    columns = [
        Column("from", "From"),
        Column("to", "To"),
        Column("route", "Route"),
        Column("taken", "Times taken", "count"),
        Column("share", "Of visits", "percent"),
    ]
    rows: list[dict[str, Any]] = []
    for (source, target), edge in traffic.edges.items():
        if is_shown(edge):
            visits = traffic.modules[source].visits if source else traffic.calls
            calls = {"from_module": source, "to_module": target} if source else {"module": target}
            rows.append(
                {
                    "from": source or _START,
                    "to": target,
                    "route": _OWN_ROUTES.get(edge.route, edge.route),
                    "taken": edge.taken,
                    "share": edge.taken / visits if visits else None,
                    "filter": calls if edge.taken else None,
                }
            )
    return Table("Edges", columns, sorted(rows, key=lambda row: -row["taken"]))


def paths(steps: Steps) -> Table:
    columns = [
        Column("from", "From"),
        Column("to", "To"),
        Column("step", "Step", "count"),
        Column("calls", "Calls", "count"),
    ]
    rows = [
        {
            "from": source.name or _START,
            "to": target.name if target.kind == "module" else f"({target.title.lower()})",
            "step": target.column,
            "calls": calls,
            "filter": {"module": source.name},
        }
        for (source, target), calls in sorted(steps.items(), key=lambda s: (s[0][0].column, -s[1]))
    ]
    return Table("Paths", columns, rows, "No call has ended yet.")


def top(table: Table, scope: Scope) -> Table:
    """The first rows, each leading to its calls."""
    rows = [
        {**row, "link": row["filter"] and scope.link("calls", **row["filter"])}
        for row in table.rows[:MOST_ROWS]
    ]
    return replace(table, rows=rows)
