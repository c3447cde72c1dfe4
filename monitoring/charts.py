"""Plotly figures, as plain data: Plotly's own figure classes take far longer to build."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from html import escape
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

from callwise_client.policy import arm_key
from learning.results import Period, PointResult
from monitoring.reports import PointReport
from monitoring.rollups.counts import Mean, Totals

Figure = dict[str, Any]

_COLOURS = ("#4c6ef5", "#f59f00", "#12b886", "#e64980", "#7950f2", "#15aabf", "#82c91e", "#a9713f")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_LEGEND: dict[str, Any] = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
}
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
    point: PointReport,
    found: PointResult,
    periods: Sequence[Period],
    zone: ZoneInfo,
    *,
    has_legend: bool,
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
            "fillpattern": {
                "shape": _PATTERNS[position % len(_PATTERNS)],
                "bgcolor": colour(position, row.status),
                "fgcolor": "rgba(255, 255, 255, 0.45)",
                "size": 7,
                "solidity": 0.15,
            },
            "hovertemplate": "%{y:.0%}",
        }
        for position, row in enumerate(point.alternatives)
        if (counts := found.traffic.get(arm_key(row.id, row.revision)))
    ]
    layout = _layout({"range": [0, 1], "tickformat": ".0%", "dtick": 0.5})
    return {"data": traces, "layout": layout | (_LEGEND if has_legend else {})}


def daily_chart(
    days: Sequence[date], daily: Mapping[date, Totals], completion: Callable[[Totals], Mean]
) -> Figure:
    days, nothing = [day for day in days if day >= min(daily)], Totals()
    shared = {"x": [day.isoformat() for day in days]}
    traces = [
        shared
        | {
            "type": "bar",
            "name": "Calls",
            "y": [daily.get(day, nothing).count("calls") for day in days],
            "marker": {"color": "rgba(76, 110, 245, 0.35)"},
            "hovertemplate": "%{y:,}",
        },
        shared
        | _line("Completion", 0)
        | {
            "y": [completion(daily.get(day, nothing)).value for day in days],
            "yaxis": "y2",
            "hovertemplate": "%{y:.1%}",
        },
    ]
    layout = _with_second_axis(_layout({"rangemode": "tozero"}), {"tickformat": ".0%"})
    layout["xaxis"] |= {"tickformat": "%-d %b", "dtick": 86_400_000 * math.ceil(len(days) / 6)}
    return {"data": traces, "layout": layout}


def latency_chart(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """For each strategy, the share of turns that were answered within each latency."""
    traces = []
    for position, (name, steps) in enumerate(groupby(rows, itemgetter("strategy"))):
        own = [row for row in steps if row["up_to"] is not None]
        points = {
            "x": [row["up_to"] for row in own],
            "y": list(accumulate(r["share"] for r in own)),
        }
        style = _line(escape(name), position, shape="hv")
        traces.append(style | points | {"mode": "lines", "hovertemplate": "%{y:.0%}"})
    layout = _layout({"range": [0, 1.03], "tickformat": ".0%"}) | _LEGEND
    layout["xaxis"] |= {"type": "linear", "ticksuffix": " s", "nticks": 8}
    return {"data": traces, "layout": layout}


def learning_curve(rows: Sequence[Mapping[str, Any]]) -> Figure:
    names = [f"{escape(row['strategy'])} #{row['policy']}".removesuffix(" #0") for row in rows]
    latency = [row["latency"] and 1000 * row["latency"] for row in rows]
    cut_ins = _line("False cut-ins", 1) | {"yaxis": "y2", "hovertemplate": "%{y:.1%}"}
    traces = [
        _line("Latency", 0) | {"x": names, "y": latency, "hovertemplate": "%{y:,.0f} ms"},
        cut_ins | {"x": names, "y": [row["false"] for row in rows]},
    ]
    layout = _layout({"rangemode": "tozero", "ticksuffix": " ms "})
    layout["xaxis"] |= {"type": "category", "nticks": 8}
    return {"data": traces, "layout": _with_second_axis(layout, {"tickformat": ".0%"})}


def _line(name: str, position: int, shape: str = "linear") -> dict[str, Any]:
    """Lines differ in dash as well as colour."""
    dash = _DASHES[position % len(_DASHES)]
    line = {"color": colour(position, "active"), "width": 2, "dash": dash, "shape": shape}
    return {"type": "scatter", "mode": "lines+markers", "name": name, "line": line}


def _with_second_axis(layout: dict[str, Any], axis: dict[str, Any]) -> dict[str, Any]:
    second = {"overlaying": "y", "side": "right", "rangemode": "tozero", "showgrid": False}
    shared = {"fixedrange": True, "automargin": True, "zeroline": False, "tickmode": "auto"}
    return layout | _LEGEND | {"yaxis2": second | shared | axis}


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
