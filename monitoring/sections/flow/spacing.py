"""Spreads each row's slots from left to right, so that edges run as straight as they can."""

from itertools import pairwise

import numpy as np

from monitoring.sections.flow.layering import Slot

_BOX_GAP = 28
_EDGE_GAP = 14
_MOST_STRAIGHTENED = 900
"""Slots. Beyond this the solver would hold the page up, so rows are only centred."""


def spread(rows: list[list[Slot]]) -> None:
    """Sets each slot's `x`. The leftmost edge of any is at 0."""
    for row in filter(None, rows):
        for left, right in pairwise(row):
            right.x = left.x + _distance(left, right)
        middle = row[-1].x // 2
        for slot in row:
            slot.x -= middle
    slots = [slot for row in rows for slot in row]
    if 1 < len(slots) <= _MOST_STRAIGHTENED:
        _straighten(rows, slots)
    leftmost = min(slot.x - slot.width // 2 for slot in slots)
    for slot in slots:
        slot.x -= leftmost


def _distance(left: Slot, right: Slot) -> int:
    gap = _BOX_GAP if left.is_box or right.is_box else _EDGE_GAP
    return (left.width + right.width) // 2 + gap


def _straighten(rows: list[list[Slot]], slots: list[Slot]) -> None:
    """Minimises the edges' weighted sideways travel, as Graphviz's dot does.

    Each join has a variable that lies left of both of its ends, and is pulled to the right.
    """
    # Imported here, since it would slow the start of every command.
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    index = {slot: position for position, slot in enumerate(slots)}
    costs = [0.0] * len(slots)
    apart = [(index[a], index[b], _distance(a, b)) for row in rows for a, b in pairwise(row)]
    for upper in slots:
        for lower, weight in upper.below.items():
            # A bend in a long edge is uglier than one beside a box.
            pull = weight * (1 if upper.is_box or lower.is_box else 3)
            for end in (index[upper], index[lower]):
                apart.append((len(costs), end, 0))
                costs[end] += pull
            costs.append(-2 * pull)
    lefts, rights, distances = np.array(apart).T
    places = (np.tile(np.arange(len(apart)), 2), np.concatenate([lefts, rights]))
    matrix = coo_array((np.repeat([1, -1], len(apart)), places), shape=(len(apart), len(costs)))
    solved = linprog(costs, A_ub=matrix, b_ub=-distances, method="highs-ds")
    if solved.success:
        for slot, x in zip(slots, solved.x, strict=False):
            slot.x = round(x)
