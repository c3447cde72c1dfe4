"""The completeness check: a flow that passes it cannot dead-end or loop without the caller."""

from collections.abc import Iterable, Iterator
from itertools import islice

from dialogue_apps.flow.check.declarations import check_declarations
from dialogue_apps.flow.check.graph import Graph, TooTangled
from dialogue_apps.flow.check.intentions import check_intentions
from dialogue_apps.flow.check.modules import check_module
from dialogue_apps.flow.check.paths import check_paths
from dialogue_apps.flow.check.required import check_required
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.parsing import MAX_PROBLEMS
from dialogue_apps.flow.problems import Problem
from dialogue_apps.flow.variants import Variant, variants_of


def check(flow: Flow) -> list[Problem]:
    """The flow's errors and warnings. Paths are followed only once every name in it is sound."""
    variants = variants_of(flow)
    problems = _first(_local_problems(flow, variants))
    if problems:
        return problems
    try:
        graph = Graph(flow, variants)
    except TooTangled as error:
        return [Problem("too_tangled", str(error), ("modules",))]
    return [
        *_first(check_paths(graph)),
        *_first(check_required(graph)),
        *_first(check_intentions(flow, variants)),
    ]


def _local_problems(flow: Flow, variants: dict[str, list[Variant]]) -> Iterator[Problem]:
    for problem in check_declarations(flow):
        yield problem
        if problem.code == "unknown_language":
            return
    for options in variants.values():
        # Alternatives share the faults of their module.
        yield from dict.fromkeys(p for variant in options for p in check_module(variant))


def _first(problems: Iterable[Problem]) -> list[Problem]:
    return list(dict.fromkeys(islice(problems, MAX_PROBLEMS)))
