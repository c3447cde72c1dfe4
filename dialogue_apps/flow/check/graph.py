"""Every place that a call can be, and the steps between them, under every alternative."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import Path
from dialogue_apps.flow.stack import Stack, descend, resume, returning_modules
from dialogue_apps.flow.variants import Variant

MAX_PLACES = 100_000


class TooTangled(Exception):
    pass


class Step(NamedTuple):
    """From one place to another, by their positions. A dead end has no target."""

    source: int
    target: int | None
    variant: Variant
    field: Path
    by_default: bool
    is_escape: bool
    """A failure path or a flow-wide route, rather than the way that the flow is meant to go."""


class Graph:
    """A place is a module and the `run`s under way. The call starts at place 0."""

    def __init__(self, flow: Flow, variants: dict[str, list[Variant]]) -> None:
        self.flow = flow
        self.variants = variants
        self.modules: list[str] = []
        self.steps: list[list[Step]] = []
        self._returning = returning_modules(variants)
        self._stacks: list[Stack] = []
        self._places: dict[tuple[str, Stack], int] = {}
        self._place(flow.start, ())
        while (place := len(self.steps)) < len(self.modules):
            self.steps.append(list(self._steps_from(place)))

    def reach(
        self, starts: Iterable[int], follows: Callable[[Step], bool]
    ) -> dict[int, Step | None]:
        """The places that can be reached, nearest first, each with the step that got there."""
        reached: dict[int, Step | None] = dict.fromkeys(starts)
        queue = list(reached)
        for place in queue:
            for step in self.steps[place]:
                if step.target is not None and step.target not in reached and follows(step):
                    reached[step.target] = step
                    queue.append(step.target)
        return reached

    def _steps_from(self, place: int) -> Iterator[Step]:
        stack = self._stacks[place]
        for position, variant in enumerate(self.variants[self.modules[place]]):
            by_default = position == 0
            if variant.does.run:
                first = self._place(*resume(descend(stack, variant)))
                yield Step(place, first, variant, ("run",), by_default, False)
                continue
            for field, name, flow_wide in variant.exits:
                to = resume(stack) if name is None else (name, () if flow_wide else stack)
                is_escape = flow_wide or field == ("on_fail",)
                yield Step(place, self._place(*to), variant, field, by_default, is_escape)

    def _place(self, module: str | None, stack: Stack) -> int | None:
        if module is None:
            return None
        key = (module, stack if module in self._returning else ())
        if key not in self._places:
            if len(self._places) >= MAX_PLACES:
                raise TooTangled(
                    f"Modules run each other in more than {MAX_PLACES:,} ways. Nest 'run' less."
                )
            self._places[key] = len(self.modules)
            self.modules.append(module)
            self._stacks.append(key[1])
        return self._places[key]
