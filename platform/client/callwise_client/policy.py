"""Reading a policy: looking up probabilities and drawing from them.

A policy is plain data, ``{"format": 1, "points": {POINT: TABLE}}``. The default learner writes::

    {"floor": 0.002, "patience": 0, "arms": {ARM: POSITION},
     "beliefs": [{"weight": 1, "variables": [VARIABLE], "cells": [[[SCORE, SPREAD], ...]]}]}

A variable is ``{"name": NAME, "categories": {JSON: LEVEL}, "cuts": [NUMBER]}``, with cuts only if
it takes numbers. There is a cell for each combination of levels, and in it a pair for each arm.
CBRL writes::

    {"floor": 0.02, "rows": {CONTEXT: [{ARM: 0.9, ...}]}}

Each row holds the probability that each arm is the best, for one set of eligible arms. The rows
under the empty context serve every context that has none of its own.
"""

import json
import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

from callwise_client.controls import Controls, capped

FORMAT = 1
OTHER = 0
"""The level of a context value that is missing, rare or new."""
_LONGEST_CATEGORY = 100
_REMEMBERED = 4096


def arm_key(alternative: str, revision: str = "") -> str:
    """An arm is an alternative with one particular content."""
    return f"{alternative}@{revision}"


def split_arm(arm: str) -> tuple[str, str]:
    alternative, _, revision = arm.rpartition("@")
    return alternative, revision


def context_key(context: Mapping[str, Any]) -> str:
    known = {name: value for name, value in context.items() if value is not None}
    return json.dumps(known, sort_keys=True, separators=(",", ":")) if known else ""


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and value == value


def category(value: Any) -> str:
    """In JSON, whose escapes any database can store."""
    return json.dumps(value)[:_LONGEST_CATEGORY]


def level_count(variable: Mapping[str, Any]) -> int:
    ranges = len(variable["cuts"]) + 1 if "cuts" in variable else 0
    return 1 + len(variable["categories"]) + ranges


def level_of(variable: Mapping[str, Any], value: Any) -> int:
    """OTHER comes first, then the categories, then the ranges between the cuts."""
    categories: Mapping[str, int] = variable["categories"]
    if is_number(value):
        return (
            1 + len(categories) + bisect(variable["cuts"], value) if "cuts" in variable else OTHER
        )
    return OTHER if value is None else categories.get(category(value), OTHER)


class Policy:
    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        if data is not None and data["format"] != FORMAT:
            raise ValueError(f"This policy has format {data['format']}: upgrade callwise.")
        self._points: Mapping[str, Any] = data["points"] if data else {}
        self.controls = Controls(data.get("controls", {}) if data else {})
        self.generation: int = data.get("scheduler", 0) if data else 0
        """The number of the Scheduler's policy, which is stored apart. 0 is the built-in one."""
        self._worked_out: dict[tuple[object, ...], list[float]] = {}

    def probabilities(self, point: str, context: str, arms: Sequence[str]) -> list[float]:
        """The exact probability of serving each eligible arm. None is ever zero."""
        table = self._points.get(point)
        if table is None:
            return [1 / len(arms)] * len(arms)
        if "rows" in table:
            rows = table["rows"].get(context) or table["rows"][""]
            row = rows[0] if len(rows) == 1 else _closest(rows, set(arms))
            return _with_floor(row, table["floor"], arms)
        cells = _cells(table["beliefs"], context)
        key = (point, cells, *arms)
        probabilities = self._worked_out.get(key)
        if probabilities is None:
            if len(self._worked_out) >= _REMEMBERED:
                self._worked_out.clear()
            probabilities = _with_floor(_row(table, cells, arms), table["floor"], arms)
            self._worked_out[key] = probabilities
        return probabilities.copy()

    def odds(
        self, point: str, context: str, arms: Mapping[str, str], caps: Mapping[str, float]
    ) -> dict[str, float]:
        """By alternative, after pauses, pins and caps. `arms` has each eligible one's arm."""
        names = self.controls.pinned(point, self.controls.offered(point, list(arms)))
        probabilities = self.probabilities(point, context, [arms[name] for name in names])
        if caps:
            probabilities = capped(probabilities, [caps.get(name, 1) for name in names])
        return dict(zip(names, probabilities, strict=True))


def draw(seed: bytes, point: str, visit: int, probabilities: Sequence[float]) -> int:
    """The position of the arm to serve. The same call, point and visit always draw the same."""
    digest = blake2b(f"{visit}:{point}".encode(), key=seed, digest_size=8).digest()
    remaining = int.from_bytes(digest, "big") / 2**64
    for position, probability in enumerate(probabilities):
        remaining -= probability
        if remaining < 0:
            return position
    return len(probabilities) - 1


def is_held_out(seed: str, share: float) -> bool:
    return draw(seed.encode(), "", 0, [share, 1 - share]) == 0


def _closest(rows: Sequence[Mapping[str, float]], arms: set[str]) -> Mapping[str, float]:
    return max(rows, key=lambda row: (len(arms & row.keys()), -len(row)))


def _with_floor(row: Mapping[str, float], floor: float, arms: Sequence[str]) -> list[float]:
    even = 1 / len(arms)
    known = [row[arm] for arm in arms if arm in row]
    total = sum(known)
    if not total:
        return [even] * len(arms)
    # An arm that the policy has not met yet gets an even share.
    scale = (1 - floor) * len(known) * even / total
    return [row[arm] * scale + floor * even if arm in row else even for arm in arms]


def _cells(beliefs: Sequence[Mapping[str, Any]], context: str) -> tuple[int, ...]:
    """The context's cell under each belief."""
    cells, values = [], None
    for belief in beliefs:
        cell = 0
        for variable in belief["variables"]:
            values = values or json.loads(context or "{}")
            cell = cell * level_count(variable) + level_of(variable, values.get(variable["name"]))
        cells.append(cell)
    return tuple(cells)


def _row(table: Mapping[str, Any], cells: Sequence[int], arms: Sequence[str]) -> dict[str, float]:
    row = {arm: 0.0 for arm in arms if arm in table["arms"]}
    if row:
        for belief, cell in zip(table["beliefs"], cells, strict=True):
            scores = [belief["cells"][cell][table["arms"][arm]] for arm in row]
            odds = _odds_against_leader(scores, table["patience"])
            scale = belief["weight"] / sum(odds)
            for arm, own in zip(row, odds, strict=True):
                row[arm] += scale * own
    return row


def _odds_against_leader(scores: Sequence[list[float]], patience: float) -> list[float]:
    """Thompson sampling in closed form: exact for two arms, and close for more."""
    best, best_spread = max(scores)
    behind = ((best - score) / math.hypot(spread, best_spread) for score, spread in scores)
    chances = (math.erfc(max(errors - patience, 0) / math.sqrt(2)) / 2 for errors in behind)
    return [chance / (1 - chance) for chance in chances]
