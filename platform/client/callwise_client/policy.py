"""Reading a policy: looking up probabilities and drawing from them.

A policy is plain data::

    {"format": 1, "points": {POINT: {"floor": 0.02, "rows": {CONTEXT: [{ARM: 0.9, ...}]}}}}

Each row holds the probability that each arm is the best, for one set of eligible arms. The rows
under the empty context serve every context that has none of its own.
"""

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

FORMAT = 1


def arm_key(alternative: str, revision: str = "") -> str:
    """An arm is an alternative with one particular content."""
    return f"{alternative}@{revision}"


def split_arm(arm: str) -> tuple[str, str]:
    alternative, _, revision = arm.rpartition("@")
    return alternative, revision


def context_key(context: Mapping[str, Any]) -> str:
    known = {name: value for name, value in context.items() if value is not None}
    return json.dumps(known, sort_keys=True, separators=(",", ":")) if known else ""


class Policy:
    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        if data is not None and data["format"] != FORMAT:
            raise ValueError(f"This policy has format {data['format']}: upgrade callwise.")
        self._points: Mapping[str, Any] = data["points"] if data else {}

    def probabilities(self, point: str, context: str, arms: Sequence[str]) -> list[float]:
        """The exact probability of serving each eligible arm. None is ever zero."""
        even = 1 / len(arms)
        table = self._points.get(point)
        if table is None:
            return [even] * len(arms)
        rows = table["rows"].get(context) or table["rows"][""]
        row = rows[0] if len(rows) == 1 else _closest(rows, set(arms))
        known = [row[arm] for arm in arms if arm in row]
        total = sum(known)
        if not total:
            return [even] * len(arms)
        # An arm that the policy has not met yet gets an even share.
        floor = table["floor"]
        scale = (1 - floor) * len(known) * even / total
        return [row[arm] * scale + floor * even if arm in row else even for arm in arms]


def draw(seed: bytes, point: str, visit: int, probabilities: Sequence[float]) -> int:
    """The position of the arm to serve. The same call, point and visit always draw the same."""
    digest = blake2b(f"{visit}:{point}".encode(), key=seed, digest_size=8).digest()
    remaining = int.from_bytes(digest, "big") / 2**64
    for position, probability in enumerate(probabilities):
        remaining -= probability
        if remaining < 0:
            return position
    return len(probabilities) - 1


def _closest(rows: Sequence[Mapping[str, float]], arms: set[str]) -> Mapping[str, float]:
    return max(rows, key=lambda row: (len(arms & row.keys()), -len(row)))
