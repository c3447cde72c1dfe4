"""Sets the counted calls on a design, and picks the part of it that fits in a picture."""

from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from monitoring.rollups.counts import Totals
from monitoring.sections.flow.design import START, Design, DesignedModule, Ends, Route

MOST_MODULES = 60
MOST_EDGES = 150
_MOST_LEAKS = 3

ENDINGS = {
    "resolved": "Completed",
    "transferred": "Transferred",
    "failed": "Failed",
    "hangup": "Hung up",
    "other": "Ended otherwise",
}


@dataclass(slots=True)
class Module:
    name: str
    design: DesignedModule
    visits: int = 0
    onward: int = 0
    waiting: int = 0
    endings: dict[str, int] = field(default_factory=dict)
    troubles: dict[str, int] = field(default_factory=dict)

    @property
    def hangups(self) -> int:
        return self.endings.get("hangup", 0)

    @property
    def hangup_rate(self) -> float | None:
        return self.hangups / self.visits if self.visits else None


class Edge(NamedTuple):
    route: Route
    reason: str
    taken: int


@dataclass(frozen=True)
class Traffic:
    calls: int
    modules: dict[str, Module]
    edges: dict[Ends, Edge]
    """With the flow-wide routes that no call took, for which a picture keeps room."""

    @cached_property
    def leaks(self) -> list[Module]:
        """Where the most callers hang up."""
        losing = (module for module in self.modules.values() if module.hangups)
        return nlargest(_MOST_LEAKS, losing, key=lambda module: module.hangups)

    def ended(self, how: str) -> int:
        return sum(module.endings.get(how, 0) for module in self.modules.values())


def traffic_on(design: Design, totals: Totals) -> Traffic:
    """What calls did outside the design is added to it, so that the counts add up."""
    is_hosted = design.version is not None
    modules = {name: Module(name, designed) for name, designed in design.modules.items()}
    unknown = DesignedModule("removed" if is_hosted else "decision")
    for (name,), visits in sorted(totals.under("entered").items()):
        modules.setdefault(name, Module(name, unknown)).visits = round(visits)
    for (name,), calls in totals.under("waiting").items():
        modules[name].waiting = round(calls)
    for (name, ending), calls in totals.under("ended").items():
        modules[name].endings[ending] = round(calls)
    for (name, kind), times in totals.under("trouble").items():
        modules[name].troubles[kind] = round(times)

    starts = {(START, name): round(calls) for (name,), calls in totals.under("start").items()}
    taken = {(source, to): round(times) for (source, to), times in totals.under("edge").items()}
    for (source, _), times in taken.items():
        modules[source].onward += times
    taken |= starts
    edges = {ends: Edge(*edge, taken.get(ends, 0)) for ends, edge in design.edges.items()}
    place = {name: position for position, name in enumerate([START, *modules])}
    for ends in sorted(taken.keys() - edges.keys(), key=lambda e: (place[e[0]], place[e[1]])):
        route: Route = "removed" if is_hosted else "observed"
        if ends[0] and ends[1] == design.on_fail and "failures" in modules[ends[0]].troubles:
            route = "flow-wide"
        edges[ends] = Edge(route, "", taken[ends])
    return Traffic(sum(starts.values()), modules, edges)


def is_shown(edge: Edge) -> bool:
    return edge.route != "flow-wide" or edge.taken > 0


def busiest(traffic: Traffic) -> Traffic:
    """Counts are compared by their doublings, so that the choice seldom changes as calls come."""
    modules = traffic.modules
    names = set(nlargest(MOST_MODULES, modules, key=lambda n: modules[n].visits.bit_length()))
    edges = {
        (source, target): edge
        for (source, target), edge in traffic.edges.items()
        if target in names and (source in names or source == START)
    }
    kept = set(
        nlargest(MOST_EDGES, edges, key=lambda e: (edges[e].taken.bit_length(), is_shown(edges[e])))
    )
    return Traffic(
        traffic.calls,
        {name: module for name, module in modules.items() if name in names},
        {ends: edge for ends, edge in edges.items() if ends in kept},
    )
