"""Whether a call that takes a step will meet a given module, if the defaults are played after."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialogue_apps.flow.check.graph import Graph, Step
from dialogue_apps.flow.variants import Variant


class Promise(NamedTuple):
    may: bool
    must: bool
    """Unless the call fails or takes a flow-wide route."""
    comes_first: bool
    """It must, and before any question or back end."""


class Prospects:
    def __init__(self, graph: Graph, module: str) -> None:
        self.graph = graph
        self.there = {place for place, name in enumerate(graph.modules) if name == module}
        self.before = graph.reach([0], lambda step: step.source not in self.there)
        usual = [step for steps in graph.steps for step in steps if step.by_default]
        meant = [step for step in usual if not step.is_escape and step.source not in self.there]
        ends = set(range(len(graph.modules))) - {step.source for step in meant} - self.there
        self.can_reach = _leading_to(self.there, usual)
        self._can_avoid = _leading_to(ends, meant)
        self._can_ask = _leading_to({step.source for step in meant if _acts(step)}, meant)

    def after(self, step: Step) -> Promise:
        may = step.target in self.can_reach
        must = may and step.target not in self._can_avoid
        return Promise(may, must, must and not _acts(step) and step.target not in self._can_ask)

    def broken_promises(self, *, in_order: bool = True) -> Iterator[tuple[Variant, Step, Promise]]:
        """Each way out of an alternative that promises less than the default's same way out."""
        for place in self.before.keys() - self.there:
            default, *others = self.graph.variants[self.graph.modules[place]]
            steps = [step for step in self.graph.steps[place] if not step.is_escape]
            promises = {step.field: self.after(step) for step in steps if step.variant is default}
            for variant in others if promises else ():
                own = {step.field: step for step in steps if step.variant is variant}
                # An alternative that ends the call has no way out, and so keeps no promise.
                nowhere = Step(place, None, variant, (variant.does.kind,), False, False)
                pairs = [
                    (step, promises.get(field) or promises.get(("next",)) or min(promises.values()))
                    for field, step in own.items()
                ]
                pairs += [
                    (
                        own.get(("next",)) or max(own.values(), key=self.after, default=nowhere),
                        promised,
                    )
                    for field, promised in promises.items()
                    if field not in own
                ]
                size = len(Promise._fields) if in_order else 2
                for step, promised in pairs:
                    if self.after(step)[:size] < promised[:size]:
                        yield variant, step, promised


def _acts(step: Step) -> bool:
    return step.variant.waits or bool(step.variant.does.call)


def _leading_to(goals: Iterable[int], steps: list[Step]) -> set[int | None]:
    sources: dict[int | None, list[int]] = defaultdict(list)
    for step in steps:
        sources[step.target].append(step.source)
    queue = list(goals)
    found: set[int | None] = set(queue)
    for place in queue:
        fresh = set(sources[place]) - found
        found |= fresh
        queue += fresh
    return found
