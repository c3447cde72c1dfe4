"""Proves that no alternative skips or rewords a required module."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dialogue_apps.flow.check.graph import Graph, Step
from dialogue_apps.flow.expressions import template
from dialogue_apps.flow.problems import Problem
from dialogue_apps.flow.variants import Variant

_WORDING = ("say", "ask", "audio", "form", "opening", "required")


def check_required(graph: Graph) -> Iterator[Problem]:
    for name, options in graph.variants.items():
        if graph.flow.modules[name].required or any(option.does.required for option in options):
            yield from _check_wording(graph, options)
            for variant in _skippers(graph, name):
                message = f"This alternative can skip the required module '{name}'."
                yield Problem("required_skipped", message, variant.path())


def _check_wording(graph: Graph, options: list[Variant]) -> Iterator[Problem]:
    name = options[0].module
    message = f"An alternative cannot reword the required module '{name}'."
    for variant in options:
        for field in _WORDING:
            if getattr(variant.does, field) != getattr(graph.flow.modules[name], field):
                yield Problem("required_reworded", message, variant.path(field))
    spoken = (text for field, text in options[0].templates() if field[0] in _WORDING)
    inputs = _sources(graph, {v for text in spoken for v in _reads(graph, text)})
    for default, *others in graph.variants.values():
        for variant in others:
            for variable in inputs:
                if variant.does.set.get(variable, "") != default.does.set.get(variable, ""):
                    cause = f"{message} Its wording depends on '{variable}'."
                    yield Problem("required_reworded", cause, variant.path())


def _reads(graph: Graph, text: str | None) -> frozenset[str]:
    return template(text or "", graph.flow.language).reads


def _sources(graph: Graph, variables: set[str]) -> list[str]:
    """These variables, and all that they are set from."""
    while more := {
        source
        for options in graph.variants.values()
        for variant in options
        for name in variables & variant.does.set.keys()
        for source in _reads(graph, variant.does.set[name])
    }.difference(variables):
        variables = variables | more
    return sorted(variables)


def _skippers(graph: Graph, required: str) -> list[Variant]:
    def before(step: Step) -> bool:
        return graph.modules[step.source] != required

    not_yet_heard = graph.reach([0], before)
    found = [*_avoiders(graph, required, not_yet_heard)]
    # What the defaults reach only by way of the required module, no alternative may reach
    # sooner, unless it merely puts a statement in front.
    guarded = {graph.modules[p] for p in graph.reach([0], lambda step: step.by_default)}
    guarded -= {graph.modules[p] for p in graph.reach([0], lambda s: s.by_default and before(s))}
    still_to_come = _leading_to(_places(graph, required), [s for ss in graph.steps for s in ss])
    for place, step in not_yet_heard.items():
        name = graph.modules[place]
        only_moved = place in still_to_come and all(
            variant.does.kind not in ("ask", "form", "call") for variant in graph.variants[name]
        )
        if name in guarded and not only_moved and not found:
            while step is not None and step.by_default:
                step = not_yet_heard[step.source]
            found += [step.variant] if step else []
    return list(dict.fromkeys(found))


def _avoiders(graph: Graph, required: str, places: Iterable[int]) -> Iterator[Variant]:
    """Alternatives that cannot reach it where the default can, or need not where it must."""
    usual = [step for steps in graph.steps for step in steps if step.by_default]
    meant = [s for s in usual if not s.is_escape and graph.modules[s.source] != required]
    there = _places(graph, required)
    ends = set(range(len(graph.modules))) - {step.source for step in meant} - there
    can_reach, can_avoid = _leading_to(there, usual), _leading_to(ends, meant)

    def prospects(place: int, variant: Variant) -> tuple[bool, bool]:
        steps = [step for step in graph.steps[place] if step.variant is variant]
        onward = [step.target for step in steps if not step.is_escape]
        reaches = any(target in can_reach for target in onward)
        return reaches, reaches and not any(target in can_avoid for target in onward)

    for place in places:
        default, *others = graph.variants[graph.modules[place]]
        if others and place not in there:
            promised = prospects(place, default)
            yield from (variant for variant in others if prospects(place, variant) < promised)


def _places(graph: Graph, module: str) -> set[int]:
    return {place for place, name in enumerate(graph.modules) if name == module}


def _leading_to(goals: set[int], steps: list[Step]) -> set[int | None]:
    sources: dict[int | None, list[int]] = defaultdict(list)
    for step in steps:
        sources[step.target].append(step.source)
    found: set[int | None] = set(goals)
    queue = list(goals)
    for place in queue:
        fresh = set(sources[place]) - found
        found |= fresh
        queue += fresh
    return found
