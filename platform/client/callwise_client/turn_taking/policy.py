"""A Scheduler policy is plain data::

    {"format": 1, "pauses": PAUSE_MODEL, "stakes": {SITUATION: [SECONDS, ERROR]},
     "paper": {FEATURE: WEIGHT}}

A stake is Q(wait) - Q(speak) when the caller has more to say: what hearing them out is worth.
"""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from callwise_client.turn_taking.moments import Kind, Moment
from callwise_client.turn_taking.paper import PaperValues
from callwise_client.turn_taking.pauses import PauseModel
from callwise_client.turn_taking.timeline import Reason

FORMAT = 1
_REASONS: dict[Kind, Reason] = {"objection": "objection", "nothing": "lost"}
_UNCHANGED_WORDS = (1, 2, 3, 5, 8)
_SURE_CONFIDENCE = 0.6
_ERRORS_TO_BE_SURE = 1.64
_USUAL_STAKE = 5.0
"""In seconds. An estimate with a larger error than this is mostly ignored."""


class Plan(NamedTuple):
    wait: float
    """Seconds of silence."""
    reason: Reason = "silence"
    repeat: int | None = None
    """The position of a word to echo meanwhile."""

    @classmethod
    def interrupting(cls, kind: Kind) -> "Plan":
        return cls(0, _REASONS.get(kind, "answered"))

    @property
    def interrupts(self) -> bool:
        return self.reason != "silence"


class SchedulerPolicy:
    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        """With no data, it is the built-in policy, which never interrupts."""
        if data is not None and data["format"] != FORMAT:
            raise ValueError(f"This policy has format {data['format']}: upgrade callwise.")
        data = data or {}
        self.pauses = PauseModel(data.get("pauses"))
        self._stakes: Mapping[str, Sequence[float]] = data.get("stakes", {})
        self.paper = PaperValues(data.get("paper", {}))

    def plan(self, moment: Moment, cut_in: float, ceiling: float, *, interrupt: bool) -> Plan:
        """`cut_in` is the price of a false cut-in, in seconds of delay."""
        if interrupt and self.interrupts(moment, cut_in):
            return Plan.interrupting(moment.kind)
        stake, error = self.stake(moment)
        price = cut_in + max(stake, 0) / (1 + (error / _USUAL_STAKE) ** 2)
        return Plan(self.pauses.forecast(moment).wait(price, ceiling))

    def stake(self, moment: Moment) -> Sequence[float]:
        """In seconds, with its standard error."""
        return self._stakes.get(situation_of(moment), (0, math.inf))

    def interrupts(self, moment: Moment, cut_in: float) -> bool:
        stake, error = self.stake(moment)
        return is_worth_interrupting(stake + penalty(moment.kind, cut_in), error)


def situation_of(moment: Moment) -> str:
    is_sure = moment.confidence is None or moment.confidence >= _SURE_CONFIDENCE
    settled = bisect(_UNCHANGED_WORDS, moment.unchanged)
    return f"{moment.kind} {moment.expects} {settled} {'sure' if is_sure else 'unsure'}"


def penalty(kind: str, cut_in: float) -> float:
    """Objecting, or saying that nothing was understood, is no false cut-in. And no saving in time
    is worth breaking into a request that is being understood."""
    return 0 if kind in _REASONS else cut_in if kind == "enough" else math.inf


def is_worth_interrupting(loss: float, error: float) -> bool:
    return loss + _ERRORS_TO_BE_SURE * error < 0
