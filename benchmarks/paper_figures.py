"""Draws the figures of `benchmarks.scheduler_paper` as one page."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative
from plotly.subplots import make_subplots

from benchmarks.agenda import COMPLETION, DURATION
from learning.episodes import Floats

Curves = dict[str, dict[float, Floats]]
"""By strategy and word error rate, a row for each dialogue."""

_POINTS_ON_A_LEARNING_CURVE = 30
_TITLES = (
    "Figure 5: seconds a dialogue",
    "Figure 5: tasks completed",
    "Figure 6: reward an episode while learning, at a word error rate of 0.15",
    "Figure 7: seconds a dialogue",
    "Figure 7: tasks completed",
)


def mean_and_margin(values: Floats) -> tuple[float, float]:
    return float(values.mean()), float(1.96 * values.std() / np.sqrt(len(values)))


def draw_figures(
    curves: Curves,
    rewards: Mapping[str, Sequence[float]],
    in_figure_5: Sequence[str],
    in_figure_7: Sequence[str],
) -> str:
    layout = [[{}, {}], [{"colspan": 2}, None], [{}, {}]]
    figure = make_subplots(3, 2, specs=layout, subplot_titles=_TITLES, vertical_spacing=0.09)
    colours = dict(zip(dict.fromkeys([*in_figure_5, *in_figure_7]), qualitative.D3, strict=False))
    listed: set[str] = set()

    def plot(name: str, points: Mapping[float, Floats], row: int, column: int) -> None:
        means, margins = zip(*map(mean_and_margin, points.values()), strict=True)
        trace = go.Scatter(
            x=list(points),
            y=means,
            error_y={"array": margins, "thickness": 1},
            name=name.replace("_", " "),
            line={"color": colours[name]},
            legendgroup=name,
            showlegend=name not in listed,
        )
        listed.add(name)
        figure.add_trace(trace, row, column)

    for row, names in ((1, in_figure_5), (3, in_figure_7)):
        figure.update_xaxes(title="Word error rate", row=row)
        figure.update_yaxes(tickformat=".0%", row=row, col=2)
        for name in filter(curves.__contains__, names):
            for column, measure in enumerate((DURATION, COMPLETION), 1):
                plot(name, {r: rows[:, measure] for r, rows in curves[name].items()}, row, column)
    for name, earned in rewards.items():
        size = max(len(earned) // _POINTS_ON_A_LEARNING_CURVE, 1)
        starts = range(0, len(earned), size)
        plot(name, {n + size: np.array(earned[n : n + size]) for n in starts}, 2, 1)
    figure.update_xaxes(title="Episodes", row=2)
    title = "The Scheduler on simulated agenda callers, with 95% intervals"
    figure.update_layout(title=title, height=1_250, template="plotly_white")
    page: str = figure.to_html()
    return page
