"""Plotly figures, as plain data: Plotly's own figure classes take far longer to build."""

from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import Any
from zoneinfo import ZoneInfo

from callwise_client.policy import arm_key
from learning.results import Period, PointResult
from monitoring.reports import PointReport

Figure = dict[str, Any]

_COLOURS = ("#4c6ef5", "#f59f00", "#12b886", "#e64980", "#7950f2", "#15aabf", "#82c91e", "#a9713f")
_RETIRED = "#9aa3b2"
_GRID = "rgba(128, 138, 160, 0.18)"


def colour(position: int, status: str) -> str:
    return _RETIRED if status == "retired" else _COLOURS[position % len(_COLOURS)]


def reward_chart(periods: Sequence[Period], zone: ZoneInfo) -> Figure:
    times = _times(periods, zone)
    edge = {
        "type": "scatter",
        "x": times,
        "mode": "lines",
        "line": {"width": 0},
        "hoverinfo": "skip",
    }
    traces = [
        edge | {"y": [period.reward - 1.96 * period.error for period in periods]},
        edge
        | {
            "y": [period.reward + 1.96 * period.error for period in periods],
            "fill": "tonexty",
            "fillcolor": "rgba(76, 110, 245, 0.14)",
        },
        {
            "type": "scatter",
            "x": times,
            "y": [period.reward for period in periods],
            "customdata": [period.calls for period in periods],
            "mode": "lines+markers",
            "line": {"color": _COLOURS[0], "width": 2},
            "marker": {"size": 5},
            "hovertemplate": "%{y:.3~r} per call, over %{customdata:,} calls<extra></extra>",
        },
    ]
    return {"data": traces, "layout": _layout({})}


def traffic_chart(
    point: PointReport, found: PointResult, periods: Sequence[Period], zone: ZoneInfo
) -> Figure:
    totals = [sum(counts) for counts in zip(*found.traffic.values(), strict=True)]
    busy = [position for position, total in enumerate(totals) if total]
    times = _times([periods[position] for position in busy], zone)
    traces = [
        {
            "type": "scatter",
            "x": times,
            "y": [round(counts[period] / totals[period], 4) for period in busy],
            "name": escape(row.label),  # Plotly reads tags in names.
            "stackgroup": "traffic",
            "mode": "lines",
            "line": {"width": 0, "color": colour(position, row.status)},
            "fillcolor": colour(position, row.status),
            "hovertemplate": "%{y:.0%}",
        }
        for position, row in enumerate(point.alternatives)
        if (counts := found.traffic.get(arm_key(row.id, row.revision)))
    ]
    return {"data": traces, "layout": _layout({"range": [0, 1], "tickformat": ".0%", "dtick": 0.5})}


def _times(periods: Sequence[Period], zone: ZoneInfo) -> list[str]:
    moments = (datetime.fromtimestamp(period.at, zone) for period in periods)
    return [moment.strftime("%Y-%m-%d %H:%M:%S.%f")[:-3] for moment in moments]


def _layout(y_axis: dict[str, Any]) -> dict[str, Any]:
    axis = {"fixedrange": True, "automargin": True, "gridcolor": _GRID, "zerolinecolor": _GRID}
    return {
        "margin": {"l": 40, "r": 8, "t": 8, "b": 36},
        "showlegend": False,
        "hovermode": "x unified",
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "xaxis": axis | {"type": "date", "showgrid": False, "nticks": 5, "tickangle": 0},
        "yaxis": axis | {"ticksuffix": " "} | y_axis,
    }
