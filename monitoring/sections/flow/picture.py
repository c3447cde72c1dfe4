"""Joins the traffic to the layout, ready for the template to draw."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from monitoring.overview import overview
from monitoring.scope import Scope
from monitoring.sections.flow.cards import WIDTH, Card, card_of, short
from monitoring.sections.flow.design import START, Ends
from monitoring.sections.flow.layering import Arrow, Box
from monitoring.sections.flow.layout import Frame, Line, lay_out
from monitoring.sections.flow.traffic import Edge, Traffic, is_shown

_START_BOX = Box(START, 132, 32)
_WEIGHTS = {"main": 120, "side": 12, "observed": 12, "removed": 6, "flow-wide": 1}
_THINNEST, _THICKEST = 1.25, 11
_COUNT_WIDTH, _LETTER_WIDTH, _LONGEST_REASON = 58, 6, 16


class DrawnEdge(NamedTuple):
    source: str
    target: str
    edge: Edge
    line: Line
    thickness: str
    head: str
    reason: str
    number: str
    link: str


class DrawnModule(NamedTuple):
    card: Card
    frame: Frame
    is_leak: bool
    leaving: list[DrawnEdge]
    """Their labels follow the module, which makes a sensible order for the keyboard."""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    start: Frame
    starting: list[DrawnEdge]
    modules: list[DrawnModule]
    """In reading order."""
    edges: list[DrawnEdge]
    """The busiest last, so that they are on top."""

    @property
    def has_points(self) -> bool:
        return any(drawn.card.shares for drawn in self.modules)

    @property
    def routes(self) -> set[str]:
        """Those that the legend has to explain."""
        back = {"back" for drawn in self.edges if drawn.edge.taken and not drawn.line.is_downward}
        return back | {drawn.edge.route if drawn.edge.taken else "idle" for drawn in self.edges}


def draw(traffic: Traffic, scope: Scope) -> Picture:
    has_points = any(module.design.alternatives for module in traffic.modules.values())
    points = {p.id: p for p in overview(scope.environment.id).report.points} if has_points else {}
    cards = {n: card_of(module, points.get(n), scope) for n, module in traffic.modules.items()}
    layout = lay_out(
        (_START_BOX, *(Box(name, WIDTH, card.height) for name, card in cards.items())),
        tuple(_arrow(ends, edge, traffic) for ends, edge in traffic.edges.items()),
    )
    most = max((edge.taken for edge in traffic.edges.values()), default=0)
    edges = [
        _drawn(ends, edge, line, most, scope)
        for (ends, edge), line in zip(traffic.edges.items(), layout.lines, strict=True)
        if is_shown(edge)
    ]
    leaving: dict[str, list[DrawnEdge]] = {name: [] for name in layout.boxes}
    for drawn in sorted(edges, key=lambda drawn: drawn.line.label.x):
        leaving[drawn.source].append(drawn)
    modules = [
        DrawnModule(card, layout.boxes[name], card.module in traffic.leaks, leaving[name])
        for name, card in cards.items()
    ]
    return Picture(
        layout.width,
        layout.height,
        layout.boxes[START],
        leaving[START],
        sorted(modules, key=lambda drawn: (drawn.frame.y, drawn.frame.x)),
        sorted(edges, key=lambda drawn: drawn.edge.taken),
    )


def _arrow(ends: Ends, edge: Edge, traffic: Traffic) -> Arrow:
    # What is gone should not rearrange what is left.
    is_gone = edge.route == "removed" and traffic.modules[ends[1]].design.kind != "removed"
    width = _COUNT_WIDTH + _LETTER_WIDTH * len(_reason(edge))
    return Arrow(*ends, width, _WEIGHTS[edge.route], is_gone or edge.route == "flow-wide")


def _reason(edge: Edge) -> str:
    if edge.route in ("removed", "flow-wide"):
        return "removed" if edge.route == "removed" else ""
    is_short = len(edge.reason) <= _LONGEST_REASON
    return edge.reason if is_short else edge.reason[: _LONGEST_REASON - 1] + "…"


def _drawn(ends: Ends, edge: Edge, line: Line, most: int, scope: Scope) -> DrawnEdge:
    source, target = ends
    # By the square root, so that a side road can still be told from a rare one.
    share = math.sqrt(edge.taken / most) if edge.taken else 0
    thickness = max(_THINNEST, (3 if edge.route == "flow-wide" else _THICKEST) * share)
    (x, y), half, back = line.tip, round(3 + 0.6 * thickness), -8 if line.is_downward else 8
    calls = {"from_module": source, "to_module": target} if source else {"module": target}
    return DrawnEdge(
        source,
        target,
        edge,
        line,
        thickness=f"{thickness:.1f}",
        head=f"M{x} {y}l{-half} {back}h{2 * half}z",
        reason=_reason(edge),
        number=short(edge.taken),
        link=scope.link("calls", **calls) if edge.taken else "",
    )
