"""Proves that no alternative skips or rewords a required module."""

from collections.abc import Iterable, Iterator

from dialogue_apps.flow.check.graph import Graph, Step
from dialogue_apps.flow.check.prospects import Prospects
from dialogue_apps.flow.expressions import condition, template
from dialogue_apps.flow.problems import Problem
from dialogue_apps.flow.variants import Variant

_PROMPTS = ("say", "ask", "form", "opening", "reprompts", "silence_reprompts", "confirm_prompt")

Blame = Iterator[tuple[Variant, str]]
"""Alternatives, each with what it does wrong."""


def check_required(graph: Graph) -> Iterator[Problem]:
    for name, options in graph.variants.items():
        if graph.flow.modules[name].required or any(option.does.required for option in options):
            yield from _check_wording(graph, options)
            prospects = Prospects(graph, name)
            blamed = [*_skips(prospects), *_steers(prospects)] or list(_jumps(prospects))
            for variant, how in dict(reversed(blamed)).items():
                message = f"This alternative can skip the required module '{name}': {how}."
                yield Problem("required_skipped", message, variant.path())


def _check_wording(graph: Graph, options: list[Variant]) -> Iterator[Problem]:
    name = options[0].module
    message = f"An alternative cannot reword the required module '{name}'"
    for variant in options:
        for field in (*_PROMPTS, "audio", "required"):
            if getattr(variant.does, field) != getattr(graph.flow.modules[name], field):
                yield Problem("required_reworded", f"{message}.", variant.path(field))
    spoken = (text for field, text in options[0].templates() if field[0] in _PROMPTS)
    for variant, how in _meddles(graph, [v for text in spoken for v in _reads(graph, text)]):
        yield Problem("required_reworded", f"{message}: {how}.", variant.path())


def _skips(prospects: Prospects) -> Blame:
    for variant, step, promised in prospects.broken_promises():
        way = ".".join(map(str, step.field))
        is_late = promised.comes_first and prospects.after(step).must
        yield variant, "it asks something first" if is_late else f"by way of '{way}'"


def _steers(prospects: Prospects) -> Blame:
    """Changes to the variables of a branch that decides whether the module is met."""
    graph, variables = prospects.graph, set[str]()
    for place in prospects.before:
        if len({prospects.after(step)[:2] for step in graph.steps[place]}) > 1:
            for variant in graph.variants[graph.modules[place]]:
                variables.update(
                    v for case in variant.does.branch for v in condition(case.when).reads
                )
    yield from _meddles(graph, variables)


def _meddles(graph: Graph, variables: Iterable[str]) -> Blame:
    """Alternatives that set these variables otherwise, or change which modules set them."""
    usual = {graph.modules[place] for place in graph.reach([0], lambda step: step.by_default)}
    for variable in _with_sources(graph, set(variables)):
        how = f"it changes '{variable}', on which that depends"
        for name, (default, *others) in graph.variants.items():
            value = default.does.set.get(variable, "")
            yield from ((v, how) for v in others if v.does.set.get(variable, "") != value)
            if variable in default.does.set and name in usual:
                broken = Prospects(graph, name).broken_promises(in_order=False)
                yield from ((variant, how) for variant, _, _ in broken)
            elif variable in default.does.set:
                routes = graph.reach([0], lambda _: True)
                places = (place for place in routes if graph.modules[place] == name)
                yield from ((v, how) for place in places for v in _departure(routes, place))


def _jumps(prospects: Prospects) -> Blame:
    """What the defaults reach only by way of the module, no alternative may reach without it."""
    graph = prospects.graph
    usual = graph.reach([0], lambda step: step.by_default)
    sooner = graph.reach([0], lambda step: step.by_default and step.source not in prospects.there)
    guarded = {graph.modules[p] for p in usual} - {graph.modules[p] for p in sooner}
    for place in prospects.before:
        name = graph.modules[place]
        acts = any(v.waits or v.does.call for v in graph.variants[name])
        if name in guarded and (acts or place not in prospects.can_reach):
            for variant in _departure(prospects.before, place):
                yield variant, f"it leads to '{name}', which the defaults reach only after it"


def _departure(routes: dict[int, Step | None], place: int) -> list[Variant]:
    """The last alternative, other than a default, on the way to a place."""
    step = routes[place]
    while step is not None and step.by_default:
        step = routes[step.source]
    return [step.variant] if step else []


def _reads(graph: Graph, text: str | None) -> frozenset[str]:
    return template(text or "", graph.flow.language).reads


def _with_sources(graph: Graph, variables: set[str]) -> list[str]:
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
