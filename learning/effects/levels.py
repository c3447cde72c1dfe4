"""Context values as a few levels per variable: first within a batch, then across batches."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from callwise_client.policy import OTHER, category, is_number, level_count, level_of

Codes = NDArray[np.uint8]
Level = str | float
"""A category, or the middle of a range of numbers."""
Tally = list[tuple[Level, int]]
"""A variable's levels in one batch, with their uses. Codes count from 1, after OTHER."""

_BATCH_CATEGORIES = 24
_BATCH_RANGES = 12
_MIN_CALLS_PER_CATEGORY = 3
_CATEGORIES = 12
_RANGES = 6


def encode(contexts: Sequence[str], calls: Sequence[int]) -> tuple[dict[str, Tally], Codes]:
    """For distinct contexts and the calls that met each: a column of codes for each variable."""
    parsed = [json.loads(context or "{}") for context in contexts]
    tallies, columns = {}, []
    for name in sorted({name for context in parsed for name in context}):
        tally, codes = _encode_variable([context.get(name) for context in parsed], calls)
        if tally:
            tallies[name] = tally
            columns.append(codes)
    return tallies, np.array(columns, np.uint8).reshape(len(columns), len(contexts)).T


def _encode_variable(values: Sequence[Any], calls: Sequence[int]) -> tuple[Tally, list[int]]:
    levels = [_as_level(value) for value in values]
    uses: Counter[Level] = Counter()
    for level, count in zip(levels, calls, strict=True):
        if level is not None:
            uses[level] += count
    common = [c for c in _commonest(uses, _BATCH_CATEGORIES) if uses[c] >= _MIN_CALLS_PER_CATEGORY]
    groups: list[Sequence[Level]] = [[name] for name in common]
    groups += _ranges(uses, _BATCH_RANGES)
    code: dict[Level | None, int] = {
        level: number for number, group in enumerate(groups, 1) for level in group
    }
    tally = [(group[len(group) // 2], sum(uses[level] for level in group)) for group in groups]
    return tally, [code.get(level, OTHER) for level in levels]


def _as_level(value: Any) -> Level | None:
    if is_number(value):
        return float(value) if abs(value) < 1e300 else None
    return None if value is None else category(value)


def _commonest(uses: Mapping[Level, int], count: int) -> list[str]:
    names = [level for level in uses if isinstance(level, str)]
    return sorted(names, key=lambda name: (-uses[name], name))[:count]


def _ranges(uses: Mapping[Level, int], count: int) -> list[list[float]]:
    """The numbers in order, in at most `count` groups of about equal use."""
    numbers = sorted(level for level in uses if not isinstance(level, str))
    if len(numbers) <= count:
        return [[number] for number in numbers]
    total, below = sum(uses[number] for number in numbers), 0
    groups = defaultdict(list)
    for number in numbers:
        groups[math.floor((below + uses[number] / 2) * count / total)].append(number)
        below += uses[number]
    return list(groups.values())


@dataclass(frozen=True)
class Variable:
    """A context variable as a policy describes it."""

    description: dict[str, Any]

    @classmethod
    def of(cls, name: str, tallies: Sequence[Tally]) -> "Variable":
        uses: Counter[Level] = Counter()
        for tally in tallies:
            uses.update(dict(tally))
        names, ranges = _commonest(uses, _CATEGORIES), _ranges(uses, _RANGES)
        description: dict[str, Any] = {
            "name": name,
            "categories": {name: level for level, name in enumerate(names, 1)},
        }
        if ranges:
            pairs = pairwise(ranges)
            description["cuts"] = [(low[-1] + high[0]) / 2 for low, high in pairs]
        return cls(description)

    @property
    def levels(self) -> int:
        return level_count(self.description)

    def recode(self, tally: Tally, codes: Codes) -> Codes:
        return np.array([OTHER, *(self._level(level) for level, _ in tally)], np.uint8)[codes]

    def _level(self, level: Level) -> int:
        if isinstance(level, str):
            return int(self.description["categories"].get(level, OTHER))
        return level_of(self.description, level)
