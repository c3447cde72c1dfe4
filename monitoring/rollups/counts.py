"""Named numbers that add up. A name is a path, such as ("edge", "menu", "hours")."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

Counts = dict[str, float]

SEPARATOR = "\x1f"
"""No name in a flow or a request can hold a control character."""
_Z = 1.96


def add_to(totals: Counts, counts: Mapping[str, float], times: int = 1) -> None:
    get = totals.get
    for name, value in counts.items():
        totals[name] = get(name, 0) + times * value


def without_zeros(counts: Counts) -> Counts:
    return {name: value for name, value in counts.items() if value}


class Mean(NamedTuple):
    calls: int
    value: float | None = None
    low: float | None = None
    """With `high`, about 95% for one look. It describes; only a verdict compares."""
    high: float | None = None


class Totals:
    def __init__(self, parts: Iterable[Mapping[str, float]] = ()) -> None:
        self.counts: Counts = {}
        for part in parts:
            add_to(self.counts, part)

    def get(self, *path: str) -> float:
        return self.counts.get(SEPARATOR.join(path), 0)

    def count(self, *path: str) -> int:
        return round(self.get(*path))

    def under(self, *path: str) -> dict[tuple[str, ...], float]:
        """Everything below a path, by the rest of its own."""
        prefix = SEPARATOR.join(path) + SEPARATOR
        return {
            tuple(name.removeprefix(prefix).split(SEPARATOR)): value
            for name, value in without_zeros(self.counts).items()
            if name.startswith(prefix)
        }

    def mean(self, *path: str, of: int, is_share: bool = False) -> Mean:
        """Of a measure that was added up over `of` calls."""
        if not of:
            return Mean(0)
        value = self.get(*path, "sum") / of
        if is_share:  # Wilson's interval.
            pull = _Z**2 / of
            reach = _Z * math.sqrt(max(value * (1 - value), 0) / of + pull / of / 4) / (1 + pull)
            middle = (value + pull / 2) / (1 + pull)
            return Mean(of, value, max(middle - reach, 0), min(middle + reach, 1))
        if of < 10:
            return Mean(of, value)
        reach = _Z * math.sqrt(max(self.get(*path, "squares") / of - value**2, 0) / (of - 1))
        return Mean(of, value, value - reach, value + reach)
