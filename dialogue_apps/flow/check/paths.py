"""Checks that every path goes somewhere, and that none runs on without the caller."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from dialogue_apps.flow.check.graph import Graph, Step
from dialogue_apps.flow.problems import Problem

STEP_BUDGET = 1_000
"""The most modules that a call passes between two turns."""


def check_paths(graph: Graph) -> Iterator[Problem]:
    yield from dict.fromkeys(
        _dead_end(step) for steps in graph.steps for step in steps if step.target is None
    )
    yield from _check_loops(graph)
    reached = set(graph.modules)
    if fallback := graph.flow.defaults.on_fail:
        reached.add(fallback)
    for name in graph.flow.modules:
        if name not in reached:
            yield Problem("unreachable", "No call can get here.", ("modules", name), "warning")


def _dead_end(step: Step) -> Problem:
    variant = step.variant
    if variant.does.answers:
        left = ", ".join(f"'{answer}'" for answer in variant.unrouted_answers)
        message = f"The answer {left} leads nowhere. Add it to 'answers', or add 'next'."
    elif variant.does.branch:
        message = "The call has nowhere to go when no case holds. Add 'next'."
    else:
        message = "The call has nowhere to go after this. Add 'next', or 'end: true'."
    overridden = "next" in variant.overrides
    at = variant.path("next") if overridden else ("modules", variant.module)
    return Problem("dead_end", message, at)


def _check_loops(graph: Graph) -> Iterator[Problem]:
    unattended = {
        place: {s.target: s for s in steps if s.target is not None and not s.variant.waits}
        for place, steps in enumerate(graph.steps)
    }
    try:
        last_first = list(TopologicalSorter(unattended).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        steps = [unattended[a][b] for a, b in pairwise(cycle)]
        blamed = next((step for step in steps if not step.by_default), steps[-1])
        names = " -> ".join(graph.modules[place] for place in cycle[:20])
        message = f"This loop never waits for the caller: {names}."
        yield Problem("loop", message, blamed.variant.path(*blamed.field))
        return
    length: dict[int, int] = {}
    for place in last_first:
        length[place] = 1 + max((length[target] for target in unattended[place]), default=0)
        if length[place] > STEP_BUDGET:
            message = f"More than {STEP_BUDGET:,} modules follow without waiting for the caller."
            yield Problem("too_long", message, ("modules", graph.modules[place]))
            return
