"""Annotated errors per call over time, as in figure 2 of Laroche et al."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from monitoring.charts import Figure, colour
from monitoring.rollups.counts import Totals
from monitoring.scope import Scope
from monitoring.sections.calls.wording import ERRORS
from monitoring.sheets import Column, Sheet, Table

_PATTERNS = ("", "/", ".")
_DAY_MS = 86_400_000
_GRID = "rgba(128, 138, 160, 0.18)"
_COLUMNS = (
    Column("day", "Day"),
    Column("calls", "Calls", "count"),
    Column("annotated", "With an error", "count"),
    *(Column(kind, label, "count") for kind, label in ERRORS.items()),
    Column("per_call", "Errors per call", "number"),
)


def build(scope: Scope) -> Sheet:
    daily = {day: totals for day, totals in scope.daily("calls").items() if totals.count("calls")}
    rows = [{"day": day.isoformat(), **_counts(totals)} for day, totals in daily.items()]
    whole = _counts(Totals(totals.counts for totals in daily.values()))
    figures = {"errors": _chart(rows)} if whole["annotated"] else {}
    context = {
        "whole": whole,
        "kinds": [
            (label, whole[kind], scope.link("calls", annotated=kind))
            for kind, label in ERRORS.items()
        ],
        "all_calls": scope.link("calls"),
    }
    tables = {"errors": Table("By day", _COLUMNS, rows[::-1])}
    return Sheet("Annotated errors", "monitoring/calls/errors.html", context, tables, figures)


def _counts(totals: Totals) -> dict[str, Any]:
    calls, errors = totals.count("calls"), {kind: totals.count("error", kind) for kind in ERRORS}
    per_call = sum(errors.values()) / calls if calls else None
    return {"calls": calls, "annotated": totals.count("annotated"), **errors, "per_call": per_call}


def _chart(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """Stacked, so that the tops of the bars are the paper's running sums."""
    days = [row["day"] for row in rows]
    traces = [
        {
            "type": "bar",
            "name": label,
            "x": days,
            "y": [row[kind] / row["calls"] for row in rows],
            "width": 0.7 * _DAY_MS,
            "marker": {"color": colour(n, "active"), "pattern": _pattern(n)},
            "hovertemplate": "%{y:.3~r} per call",
        }
        for n, (kind, label) in enumerate(ERRORS.items())
    ]
    first, last = (date.fromisoformat(day).toordinal() for day in (days[0], days[-1]))
    first = min(first, last - 6)  # A lone day would fill the chart.
    shown = [f"{date.fromordinal(day)} 12:00" for day in (first - 1, last)]
    axis = {"fixedrange": True, "automargin": True, "gridcolor": _GRID, "zerolinecolor": _GRID}
    step = _DAY_MS * math.ceil((last - first + 1) / 4)
    ticks = {"tickformat": "%-d %b", "tick0": days[-1], "dtick": step, "tickangle": 0}
    layout = {
        "barmode": "stack",
        "margin": {"l": 40, "r": 20, "t": 8, "b": 36},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "x unified",
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "xaxis": axis | ticks | {"type": "date", "showgrid": False, "range": shown},
        "yaxis": axis | {"rangemode": "tozero", "ticksuffix": " ", "exponentformat": "none"},
    }
    return {"data": traces, "layout": layout}


def _pattern(position: int) -> dict[str, Any]:
    return {"shape": _PATTERNS[position], "fillmode": "overlay", "fgcolor": "#fff", "size": 7}
