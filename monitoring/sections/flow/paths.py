"""Ended calls' first few stops, as a Sankey diagram."""

from collections import Counter
from html import escape
from typing import Literal, NamedTuple

from monitoring.charts import Figure
from monitoring.rollups.counts import Totals
from monitoring.scope import Scope
from monitoring.sections.flow.design import START
from monitoring.sections.flow.traffic import ENDINGS

_MOST_A_COLUMN = 6
_SMALLEST_SHARE = 0.01
_LONGEST_LABEL = 22
_MODULE, _GREY = (76, 110, 245), (140, 149, 166)
_ENDING_COLOURS = {
    "resolved": (18, 184, 134),
    "transferred": (121, 80, 242),
    "failed": (245, 159, 0),
    "hangup": (230, 73, 73),
}
_ENDING_SIGNS = {"resolved": "✓", "transferred": "↗", "failed": "✕", "hangup": "▼", "other": "■"}


class Stop(NamedTuple):
    column: int
    kind: Literal["module", "ending", "more", "other"]
    name: str = ""

    @property
    def title(self) -> str:
        if self.kind == "module":
            return self.name or "Start"
        if self.kind == "ending":
            return ENDINGS[self.name]
        return "Went on" if self.kind == "more" else "Other modules"


Steps = dict[tuple[Stop, Stop], int]


def steps_of(totals: Totals) -> Steps:
    steps = {}
    kinds: dict[str, Literal["module", "ending", "more"]]
    kinds = {"step": "module", "exit": "ending", "more": "more"}
    for counted, kind in kinds.items():
        for (number, source, *target), calls in totals.under(counted).items():
            column = int(number)
            steps[Stop(column, "module", source), Stop(column + 1, kind, *target)] = round(calls)
    return dict(sorted(steps.items()))


def sankey(steps: Steps, scope: Scope) -> Figure:
    steps = _folded(steps)
    stops = sorted({stop for pair in steps for stop in pair})
    index = {stop: position for position, stop in enumerate(stops)}
    trace = {
        "type": "sankey",
        "arrangement": "fixed",  # A node that can be dragged gets no clicks.
        "valueformat": ",d",
        "textfont": {"shadow": "none", "size": 12},
        "node": {
            "label": [_label(stop) for stop in stops],
            "color": [_colour(stop, 1) for stop in stops],
            "customdata": [_link(stop, scope) for stop in stops],
            "align": "left",
            "pad": 18,
            "thickness": 12,
            "line": {"width": 0},
            "hovertemplate": "%{label}: %{value} calls<extra></extra>",
        },
        "link": {
            "source": [index[source] for source, _ in steps],
            "target": [index[target] for _, target in steps],
            "value": list(steps.values()),
            "color": [_colour(target, 0.22) for _, target in steps],
            "hovertemplate": "%{source.label} → %{target.label}: %{value} calls<extra></extra>",
        },
    }
    margin = {"l": 2, "r": 2, "t": 12, "b": 12}
    return {"data": [trace], "layout": {"margin": margin, "paper_bgcolor": "rgba(0, 0, 0, 0)"}}


def height(steps: Steps) -> int:
    """In pixels, or 0 if there is nothing to draw."""
    columns = Counter(stop.column for stop in {target for _, target in _folded(steps)})
    return min(120 + 45 * max(columns.values()), 480) if columns else 0


def _folded(steps: Steps) -> Steps:
    """Each column's rare modules become one node. Endings always show."""
    arrivals: Counter[Stop] = Counter()
    for (_, target), calls in steps.items():
        arrivals[target] += calls
    fewest = _SMALLEST_SHARE * sum(calls for stop, calls in arrivals.items() if stop.column == 1)
    shown: Counter[int] = Counter()
    folded = {}
    for stop, calls in arrivals.most_common():
        if stop.kind == "module":
            shown[stop.column] += 1
            if calls < fewest or shown[stop.column] > _MOST_A_COLUMN:
                folded[stop] = Stop(stop.column, "other")
    merged: Counter[tuple[Stop, Stop]] = Counter()
    for (source, target), calls in steps.items():
        merged[folded.get(source, source), folded.get(target, target)] += calls
    return merged


def _label(stop: Stop) -> str:
    title = stop.title
    if stop.kind == "ending":
        return f"{_ENDING_SIGNS[stop.name]} {title}"
    cut = title if len(title) <= _LONGEST_LABEL else title[: _LONGEST_LABEL - 1] + "…"
    return escape(cut, quote=False)  # Plotly reads tags in names.


def _colour(stop: Stop, opacity: float) -> str:
    by_kind = {"module": _MODULE, "ending": _ENDING_COLOURS.get(stop.name, _GREY)}
    red, green, blue = by_kind.get(stop.kind, _GREY)
    return f"rgba({red}, {green}, {blue}, {opacity})"


def _link(stop: Stop, scope: Scope) -> str:
    if stop.kind == "ending":
        return scope.link("calls", ending=stop.name)
    if stop.kind == "module":
        return scope.link("calls", module=None if stop.name == START else stop.name)
    return ""
