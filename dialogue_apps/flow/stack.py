"""How `run` starts other modules and gets control back. The engine and the check share it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dialogue_apps.flow.variants import Variant


class Frame(NamedTuple):
    owner: str
    remaining: tuple[str, ...]
    next: str | None


Stack = tuple[Frame, ...]


def descend(stack: Stack, variant: Variant) -> Stack:
    """Start a `run`. One that is already under way starts over, so a stack is never deep."""
    owners = [frame.owner for frame in stack]
    if variant.module in owners:
        stack = stack[: owners.index(variant.module)]
    return (*stack, Frame(variant.module, variant.does.run, variant.does.next))


def resume(stack: Stack) -> tuple[str | None, Stack]:
    """The module that follows a return, if any, and the stack that it runs on."""
    while stack:
        frame, stack = stack[-1], stack[:-1]
        if frame.remaining:
            return frame.remaining[0], (*stack, frame._replace(remaining=frame.remaining[1:]))
        if frame.next:
            return frame.next, stack
    return None, ()


def returning_modules(variants: Mapping[str, Sequence[Variant]]) -> frozenset[str]:
    """The modules from which a return can follow. Entering any other leaves every `run`."""
    sources: dict[str | None, set[str]] = defaultdict(set)
    for name, options in variants.items():
        for variant in options:
            for way_out in variant.exits:
                if not way_out.flow_wide:
                    sources[way_out.target].add(name)
    returning: set[str] = set()
    frontier = sources[None]
    while frontier:
        returning |= frontier
        frontier = {source for name in frontier for source in sources[name]} - returning
    return frozenset(returning)
