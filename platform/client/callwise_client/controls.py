"""Pauses, pins and caps: what people have decided, on top of what was learned."""

from collections.abc import Mapping, Sequence
from typing import Any


class Controls:
    """From a policy's ``{"paused": {POINT: [ID]}, "pinned": {POINT: ID}}``."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.paused: Mapping[str, Sequence[str]] = data.get("paused", {})
        self.pins: Mapping[str, str] = data.get("pinned", {})

    def offered(self, point: str, eligible: list[str]) -> list[str]:
        """Those that are not paused. The call must get something, so at worst the first."""
        paused = self.paused.get(point)
        return (
            [name for name in eligible if name not in paused] or eligible[:1]
            if paused
            else eligible
        )

    def pinned(self, point: str, offered: list[str]) -> list[str]:
        pin = self.pins.get(point)
        return [pin] if pin in offered else offered


def capped(probabilities: Sequence[float], caps: Sequence[float]) -> list[float]:
    """Moves what is over a cap to the others, in proportion. Caps that leave a gap all stretch."""
    if (room := sum(caps)) <= 1:
        return [cap / room for cap in caps]
    full: set[int] = set()
    while True:
        left = 1 - sum(caps[position] for position in full)
        scale = left / sum(p for position, p in enumerate(probabilities) if position not in full)
        result = [caps[n] if n in full else p * scale for n, p in enumerate(probabilities)]
        over = {position for position, p in enumerate(result) if p > caps[position]}
        if not over:
            return result
        full |= over
