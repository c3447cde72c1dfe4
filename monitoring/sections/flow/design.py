"""The graph that the designer drew, before any call is counted on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from dialogue_apps.calls.offers import offered
from dialogue_apps.flow.check.graph import Graph, Step
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import Path
from dialogue_apps.flow.variants import Variant, variants_of
from monitoring.scope import Scope

START = ""
"""Where calls come from. No module can have this name."""
_LONGEST_PROMPT = 160
_VALUE = re.compile(r"{{-?\s*([\w.]*).*?}}", re.DOTALL)
_TAG = re.compile(r"{%.*?%}", re.DOTALL)

Ends = tuple[str, str]
Route = Literal["main", "side", "flow-wide", "removed", "observed"]
"""`main` is the way straight on from the start, and `side` any other route of a module's own."""


class DesignedModule(NamedTuple):
    kind: str
    prompt: str = ""
    alternatives: tuple[str, ...] = ()


class DesignedEdge(NamedTuple):
    route: Route
    reason: str = ""
    """The answer, intent or key that leads along it."""


@dataclass(frozen=True)
class Design:
    modules: dict[str, DesignedModule]
    """Nearest to the start first."""
    edges: dict[Ends, DesignedEdge]
    version: int | None = None
    """None for an external app, whose edges are known only from its calls."""
    on_fail: str | None = None
    """Where a failed template leads, from any module."""


def find_design(scope: Scope) -> Design:
    """The filtered version's, or else the current one's."""
    app = scope.environment.app
    version = app.version
    if version and scope.version not in (None, version.number):
        versions = app.versions.defer("source", "intent_model")
        version = versions.filter(number=scope.version).first() or version
    if version and version.hosted:
        return _hosted(version.document, version.number)
    points = offered(scope.environment.id)
    return Design({p: DesignedModule("decision", "", tuple(ids)) for p, ids in points.items()}, {})


@lru_cache(maxsize=16)
def _hosted(document: str, number: int) -> Design:
    flow = Flow.model_validate_json(document)
    variants = variants_of(flow)
    graph = Graph(flow, variants)
    edges = {(START, flow.start): DesignedEdge("main")}
    for ends, edge in _edges(graph):
        if ends not in edges or (edge.route == "main" and edges[ends].route != "main"):
            edges[ends] = edge
    modules = {
        name: DesignedModule(
            variants[name][0].does.kind,
            _prompt(variants[name][0]),
            tuple(flow.modules[name].alternatives),
        )
        for name in dict.fromkeys([*graph.modules, *flow.modules])
    }
    return Design(modules, edges, number, flow.defaults.on_fail)


def _edges(graph: Graph) -> Iterator[tuple[Ends, DesignedEdge]]:
    """As calls take them: a module that was `run` leads straight to the one that follows it."""
    trunk = graph.reach([0], _goes_straight_on)
    for place, steps in enumerate(graph.steps):
        for step in steps:
            if step.target is None:
                continue
            route: Route = "side"
            if (step.field, graph.modules[step.target], True) in step.variant.exits:
                route = "flow-wide"
            elif place in trunk and _goes_straight_on(step):
                route = "main"
            ends = graph.modules[place], graph.modules[step.target]
            yield ends, DesignedEdge(route, _reason(step.field))
    for name in sorted(graph.variants.keys() - set(graph.modules)):
        for variant in graph.variants[name]:
            for field, target in variant.links():
                yield (name, target), DesignedEdge("side", _reason(field))


def _goes_straight_on(step: Step) -> bool:
    return step.by_default and step.field in (("next",), ("run",))


def _reason(field: Path) -> str:
    match field:
        case ("answers" | "intents", key):
            return str(key)
        case ("keys", key):
            return f"key {key}"
        case ("on_fail",):
            return "on fail"
    return ""


def _prompt(variant: Variant) -> str:
    """What the module says, or failing that what it does."""
    does = variant.does
    first_question = next((slot.ask for slot in does.form.values()), None)
    text = (
        does.ask
        or does.opening
        or first_question
        or does.say
        or (does.run and f"Runs {', '.join(does.run)}")
        or (does.call and f"Calls {does.call}")
        or (does.branch and f"If {does.branch[0].when}")
        or (does.transfer and f"To {does.transfer}")
        or (does.set and f"Sets {', '.join(does.set)}")
        or ""
    )
    words = " ".join(_VALUE.sub(r"[\1]", _TAG.sub("", text)).split())
    return words if len(words) <= _LONGEST_PROMPT else words[:_LONGEST_PROMPT] + "…"
