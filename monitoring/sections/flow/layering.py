"""Puts boxes and the edges between them in rows, in an order with few crossings.

The method is Sugiyama, Tagawa and Toda's. Boxes take the even rows and labels the odd ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

_SWEEP_BUDGET = 6_000
"""Slots sorted in all, which bounds the time that a tangled graph takes."""
_MOST_SWEEPS = 12


class Box(NamedTuple):
    name: str
    width: int
    height: int


class Arrow(NamedTuple):
    source: str
    target: str
    label_width: int
    weight: int = 1
    """How much it matters that it is short and straight."""
    is_loose: bool = False
    """It has a say in its target's row only if nothing else leads there."""


@dataclass(eq=False, slots=True)
class Slot:
    """Room in a row for a box, a label, or edges that pass by."""

    row: int
    width: int = 0
    height: int = 0
    is_box: bool = False
    above: dict["Slot", int] = field(default_factory=dict)
    """Its neighbours, each with the weight of what joins them."""
    below: dict["Slot", int] = field(default_factory=dict)
    position: int = 0
    x: int = 0
    """Of its centre."""


class Layers(NamedTuple):
    rows: list[list[Slot]]
    boxes: dict[str, Slot]
    chains: list[list[Slot]]
    """For each arrow: its source, its label, any slots that it passes, and its target."""


def layer(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> Layers:
    ranks = _ranks([box.name for box in boxes], arrows)
    slots = {box.name: Slot(2 * ranks[box.name], box.width, box.height, True) for box in boxes}
    lanes: dict[tuple[str, bool, int], Slot] = {}
    chains = []
    for arrow in arrows:
        source, target = slots[arrow.source], slots[arrow.target]
        step = -1 if target.row < source.row else 1
        # Edges to one target share a lane, so that a much-used exit does not fill the picture.
        passed = [
            lanes.setdefault((arrow.target, arrow.is_loose, row), Slot(row))
            for row in range(source.row + 2 * step, target.row, step)
        ]
        chains.append([source, Slot(source.row + step, arrow.label_width), *passed, target])
        for pair in pairwise(chains[-1]):
            upper, lower = sorted(pair, key=lambda slot: slot.row)
            upper.below[lower] = lower.above[upper] = max(arrow.weight, upper.below.get(lower, 0))
    return Layers(_untangled(_rows(list(slots.values()))), slots, chains)


def _ranks(names: Sequence[str], arrows: Sequence[Arrow]) -> dict[str, int]:
    """The longest path to each box, leaving out the arrows that close a loop."""
    leaving: dict[str, list[Arrow]] = {name: [] for name in names}
    for arrow in sorted(arrows, key=lambda arrow: -arrow.weight):
        leaving[arrow.source].append(arrow)
    root_of: dict[str, str] = {}

    def finished(name: str, root: str) -> Iterator[str]:
        if name not in root_of:
            root_of[name] = root
            for arrow in leaving[name]:
                if not arrow.is_loose:
                    yield from finished(arrow.target, root)
            yield name

    order = [name for root in names for name in reversed(list(finished(root, root)))]
    ranks, done = dict.fromkeys(names, 0), set()
    for name in order:
        done.add(name)
        for arrow in leaving[name]:
            has_a_say = not arrow.is_loose or root_of[arrow.target] != root_of[name]
            if has_a_say and arrow.target not in done:
                ranks[arrow.target] = max(ranks[arrow.target], ranks[name] + 1)
    return ranks


def _rows(boxes: list[Slot]) -> list[list[Slot]]:
    """In depth-first order, in which a tree has no crossings."""
    found: dict[Slot, None] = {}
    pending = boxes[::-1]
    while pending:
        if (slot := pending.pop()) not in found:
            found[slot] = None
            pending += reversed(slot.below)
    rows: list[list[Slot]] = [[] for _ in range(max(slot.row for slot in found) + 1)]
    for slot in found:
        slot.position = len(rows[slot.row])
        rows[slot.row].append(slot)
    return rows


def _untangled(rows: list[list[Slot]]) -> list[list[Slot]]:
    """Sweeps down and up, moving each slot towards its neighbours, and keeps the best order."""
    best, fewest = [list(row) for row in rows], _crossings(rows)
    for sweep in range(min(_MOST_SWEEPS, _SWEEP_BUDGET // sum(map(len, rows)))):
        if not fewest:
            break
        is_down = sweep % 2 == 0
        for row in rows if is_down else reversed(rows):
            _sort(row, is_down, flips_ties=sweep % 4 > 1)
        for row in rows:
            _swap_neighbours(row)
        if (crossings := _crossings(rows)) < fewest:
            best, fewest = [list(row) for row in rows], crossings
    return best


def _sort(row: list[Slot], is_down: bool, *, flips_ties: bool) -> None:
    """A slot with no neighbour on that side stays where it is."""
    centres = {
        slot: sum(other.position * weight for other, weight in others.items())
        / sum(others.values())
        for slot in (reversed(row) if flips_ties else row)
        if (others := slot.above if is_down else slot.below)
    }
    moved = iter(sorted(centres, key=centres.__getitem__))
    row[:] = [next(moved) if slot in centres else slot for slot in row]
    for position, slot in enumerate(row):
        slot.position = position


def _swap_neighbours(row: list[Slot]) -> None:
    for position in range(len(row) - 1):
        left, right = row[position : position + 2]
        if _tangle(right, left) < _tangle(left, right):
            row[position : position + 2] = right, left
            right.position, left.position = position, position + 1


def _tangle(left: Slot, right: Slot) -> int:
    return sum(
        weight * other_weight
        for ours, theirs in ((left.above, right.above), (left.below, right.below))
        for one, weight in ours.items()
        for other, other_weight in theirs.items()
        if one.position > other.position
    )


def _crossings(rows: list[list[Slot]]) -> int:
    """Each counts for the product of its two weights."""
    crossings = 0
    for row, next_row in pairwise(rows):
        arrived = [0] * len(next_row)
        for slot in row:
            for other, weight in slot.below.items():
                crossings += weight * sum(arrived[other.position + 1 :])
            for other, weight in slot.below.items():
                arrived[other.position] += weight
    return crossings
