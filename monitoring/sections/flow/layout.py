"""Where each box and label goes, top to bottom, and the line that each edge follows."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from monitoring.sections.flow.layering import Arrow, Box, Slot, layer
from monitoring.sections.flow.spacing import spread

LABEL_HEIGHT = 18
_MARGIN = 20
_ROW_GAP = 19
_WIDEST_ROW_GAP = 52
_ARROW_HEAD = 8
_PORT_GAP = 22
_PORT_INSET = 22


class Frame(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Line(NamedTuple):
    path: str
    """In SVG's notation. It stops short of its target, to leave room for the arrow's head."""
    tip: tuple[int, int]
    is_downward: bool
    """At the tip."""
    label: Frame


@dataclass(frozen=True)
class Layout:
    width: int
    height: int
    boxes: dict[str, Frame]
    lines: list[Line]
    """In the order of the arrows."""


@lru_cache(maxsize=32)
def lay_out(boxes: tuple[Box, ...], arrows: tuple[Arrow, ...]) -> Layout:
    """The first box goes at the top. No count comes into it, so live figures move nothing."""
    rows, slots, chains = layer(boxes, arrows)
    spread(rows)
    for slot in (slot for row in rows for slot in row):
        slot.x += _MARGIN
    grid = _Grid(rows, chains)
    return Layout(
        max(slot.x + slot.width // 2 for row in rows for slot in row) + _MARGIN,
        grid.bottoms[-1] + _MARGIN,
        {name: grid.frame(slot) for name, slot in slots.items()},
        [grid.line(chain) for chain in chains],
    )


class _Grid:
    """Lines bend only in the gaps between rows, so none passes under a box."""

    def __init__(self, rows: list[list[Slot]], chains: list[list[Slot]]) -> None:
        heights = [max([LABEL_HEIGHT, *(slot.height for slot in row)]) for row in rows]
        strides = (height + _gap_under(row) for height, row in zip(heights, rows, strict=True))
        self.tops = list(accumulate(strides, initial=_MARGIN))
        self.bottoms = [top + height for top, height in zip(self.tops, heights, strict=False)]
        self.ports = _ports(chains)

    def frame(self, slot: Slot) -> Frame:
        left = slot.x - slot.width // 2
        return Frame(left, self.tops[slot.row], slot.width, slot.height or LABEL_HEIGHT)

    def line(self, chain: list[Slot]) -> Line:
        source, label, before, target = chain[0], chain[1], chain[-2], chain[-1]
        start, end = self.ports[source, label, False], self.ports[target, before, True]
        is_downward = before.row < target.row
        tip = self._side(target, before)
        stop = tip - _ARROW_HEAD if is_downward else tip + _ARROW_HEAD
        parts = [f"M{start} {self._side(source, label)}"]
        if source.row == target.row:
            y, turn = self.bottoms[source.row], self.tops[label.row] + LABEL_HEIGHT // 2
            parts.append(f"V{y}Q{start} {turn} {label.x} {turn}Q{end} {turn} {end} {y + 8}")
        else:
            xs = [start, *(slot.x for slot in chain[1:-1]), end]
            for (here, there), (x, next_x) in zip(pairwise(chain), pairwise(xs), strict=True):
                if x != next_x:
                    parts.append(self._bend(here, there, x, next_x))
        return Line("".join(parts) + f"V{stop}", (end, tip), is_downward, self.frame(label))

    def _bend(self, here: Slot, there: Slot, x: int, next_x: int) -> str:
        room = _ARROW_HEAD if there.is_box else 0
        if here.row < there.row:
            y, next_y = self.bottoms[here.row], self.tops[there.row] - room
        else:
            y, next_y = self.tops[here.row], self.bottoms[there.row] + room
        middle = (y + next_y) // 2
        return f"V{y}C{x} {middle} {next_x} {middle} {next_x} {next_y}"

    def _side(self, box: Slot, facing: Slot) -> int:
        return self.tops[box.row] + (box.height if facing.row > box.row else 0)


def _gap_under(row: list[Slot]) -> int:
    """Lines that travel far sideways need more room to turn in, unless they are the lightest."""
    travels = (abs(s.x - to.x) for s in row for to, weight in s.below.items() if weight > 1)
    return min(_ROW_GAP + max(max(travels, default=0) - 100, 0) // 8, _WIDEST_ROW_GAP)


def _ports(chains: list[list[Slot]]) -> dict[tuple[Slot, Slot, bool], int]:
    """Where lines meet boxes: by the box, the slot next to it, and whether the line arrives."""
    sides: dict[tuple[Slot, bool], dict[tuple[Slot, bool], None]] = defaultdict(dict)
    for chain in chains:
        for box, other, arrives in ((chain[0], chain[1], False), (chain[-1], chain[-2], True)):
            sides[box, other.row > box.row][other, arrives] = None
    ports = {}
    for (box, _), lines in sides.items():
        ordered = sorted(lines, key=lambda line: (line[0].x, line[1]))
        reach = max(box.width // 2 - _PORT_INSET, 0)
        gap = min(_PORT_GAP, 2 * reach // len(ordered))
        lowest = box.x - reach
        for position, (other, arrives) in enumerate(ordered):
            highest = box.x + reach - gap * (len(ordered) - 1 - position)
            is_loop = (other, not arrives) in lines
            wanted = other.x + is_loop * (other.width // 2 + 6) * (1 if arrives else -1)
            ports[box, other, arrives] = x = min(max(wanted, lowest), highest)
            lowest = x + gap
    return ports
