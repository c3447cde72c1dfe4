"""The call flow page: where calls go, and where they are lost."""

from typing import Any

from monitoring.scope import Scope
from monitoring.sections.flow import paths, tables
from monitoring.sections.flow.design import find_design
from monitoring.sections.flow.picture import draw
from monitoring.sections.flow.traffic import ENDINGS, Traffic, busiest, traffic_on
from monitoring.sheets import Sheet

ASSETS = ("monitoring/flow.css", "monitoring/flow.js")


def build(scope: Scope) -> Sheet:
    design, steps = find_design(scope), paths.steps_of(scope.totals("paths"))
    traffic = traffic_on(design, scope.totals("flow"))
    whole = {
        "modules": tables.modules(traffic),
        "edges": tables.edges(traffic),
        "paths": tables.paths(steps),
    }
    figures = {"paths": paths.sankey(steps, scope)} if steps else {}
    context = {
        "version": design.version,
        "calls": traffic.calls,
        "picture": draw(busiest(traffic), scope) if traffic.modules else None,
        "all_modules": len(traffic.modules),
        "all_edges": len(whole["edges"].rows),
        "leaks": [
            (module, scope.link("calls", module=module.name, ending="hangup"))
            for module in traffic.leaks
        ],
        "endings": _endings(traffic, scope),
        "paths_height": paths.height(steps),
        # The page shows the top of each table. CSV and the API get all of it.
        "tables": {name: tables.top(table, scope) for name, table in whole.items()},
        "row_counts": [(name, table.title, len(table.rows)) for name, table in whole.items()],
        "most_rows": tables.MOST_ROWS,
    }
    return Sheet("Call flow", "monitoring/flow.html", context, whole, figures)


def _endings(traffic: Traffic, scope: Scope) -> list[dict[str, Any]]:
    counts = {how: traffic.ended(how) for how in ENDINGS}
    counts["waiting"] = traffic.calls - sum(counts.values())
    # The usual ones show even at zero, so that the list holds still.
    return [
        {
            "how": how,
            "title": ENDINGS.get(how, "In progress"),
            "calls": calls,
            "share": calls / traffic.calls,
            "link": scope.link("calls", ending=how) if calls and how in ENDINGS else "",
        }
        for how, calls in counts.items()
        if traffic.calls and (calls or how != "other")
    ]
