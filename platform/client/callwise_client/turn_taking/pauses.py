"""Forecasts whether and when a caller will go on, and so how much silence to wait for.

Silence is cut into bins. For each bin, the model gives the log odds that the caller resumes in it
against the turn being over. They follow one curve, which a moment's features bend at a few knots,
both directly and through a hidden layer. A model's data holds:

- `curves`: the curve for clients that do not hear the voice, and for those that do.
- `facts`: a vector for each fact, with an entry for each knot and then for each hidden unit.
- `measures`: for each measure, its quantiles and a vector to multiply by its rank among them.
- `output`: for each knot, the weight of each hidden unit.
- `lengths`: words' usual log lengths.
"""

import math
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import Any

from callwise_client.turn_taking import pause_prior
from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.pause_features import RECOGNITION_LAG, features
from callwise_client.turn_taking.pause_prior import EDGES

KNOTS = (0.025, 0.15, 0.6, 2.0)
FACT_UNIT = 1 / 256
"""Vectors hold whole numbers: of this unit for facts, and of a finer one for measures."""
MEASURE_UNIT = FACT_UNIT / 64

_LANE_BITS = 64
_MOST_BEND = 30


class Forecast:
    """When the caller may resume after one word."""

    __slots__ = ("_later",)

    def __init__(self, odds: Sequence[float]) -> None:
        self._later = [*accumulate(reversed(odds), initial=0.0)][::-1]

    def finished(self, silence: float = 0) -> float:
        """The chance that the turn is over, once this much silence has passed."""
        return 1 / (1 + self.odds_after(silence))

    def wait(self, price: float, ceiling: float) -> float:
        """The silence that minimises the expected delay plus `price` seconds for cutting in.

        Costs are divided by the chance that the turn is over, which is when the delay is paid.
        They are linear within a bin, so the least lies at an edge or at the ceiling.
        """
        at_ceiling = self.odds_after(ceiling)
        best, least = ceiling, ceiling + (price * at_ceiling if at_ceiling else 0)
        for edge, later in zip(EDGES, self._later, strict=True):
            if edge >= least or edge >= ceiling:
                break
            if (cost := edge + price * later) < least:
                best, least = edge, cost
        return best

    def odds_after(self, silence: float) -> float:
        """The odds that the caller resumes after more than this, against the turn being over."""
        if silence >= EDGES[-1]:
            return 0.0
        silence = max(silence, 0)
        end = bisect_right(EDGES, silence)
        left = (EDGES[end] - silence) / (EDGES[end] - EDGES[end - 1])
        return self._later[end] + left * (self._later[end - 1] - self._later[end])


class PauseModel:
    """Reads the data that `fit_pauses` returns. Without any, it is the built-in prior."""

    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        data = data or prior_data()
        self._lengths = data["lengths"]
        self._output = [[weight * MEASURE_UNIT for weight in row] for row in data["output"]]
        finer = round(FACT_UNIT / MEASURE_UNIT)
        self._facts = {fact: finer * _pack(vector) for fact, vector in data["facts"].items()}
        self._measures = {
            name: (quantiles, _pack(vector))
            for name, (quantiles, vector) in data["measures"].items()
        }
        self._cues = [name[4:] for name in self._measures if name.startswith("cue ")]
        self._bins = [
            [(level, *place) for level, place in zip(curve, places(hears), strict=True)]
            for hears, curve in zip((False, True), data["curves"], strict=True)
        ]
        width = len(KNOTS) + len(self._output[0])
        self._lanes = struct.Struct(f"<{width}q")
        self._signs = _pack([1 << (_LANE_BITS - 1)] * width)

    def forecast(self, moment: Moment) -> Forecast:
        facts, measures = features(moment, self._lengths, self._cues)
        total: int = sum(filter(None, map(self._facts.get, facts)))
        for name, value in measures.items():
            if known := self._measures.get(name):
                total += rank(known[0], value) * known[1]
        # Adding the sign bits stops negative lanes borrowing; flipping them restores the values.
        sums = self._lanes.unpack(
            ((total + self._signs) ^ self._signs).to_bytes(self._lanes.size, "little")
        )
        hidden = [float(value) if value > 0 else 0.0 for value in sums[len(KNOTS) :]]
        bends = [
            max(-_MOST_BEND, min(direct * MEASURE_UNIT + sum(map(mul, row, hidden)), _MOST_BEND))
            for direct, row in zip(sums, self._output, strict=False)
        ]
        return Forecast(
            [
                math.exp(level + bends[knot] + share * (bends[knot + 1] - bends[knot]))
                for level, knot, share in self._bins[moment.hears_voice]
            ]
        )


def prior_data() -> dict[str, Any]:
    return {
        "curves": [pause_prior.curve(False), pause_prior.curve(True)],
        "facts": {
            fact: [round(shift / FACT_UNIT)] * len(KNOTS)
            for fact, shift in pause_prior.SHIFTS.items()
        },
        "measures": {},
        "output": [[] for _ in KNOTS],
        "lengths": {},
    }


def rank(quantiles: Sequence[float], value: float) -> int:
    """How many more quantiles lie below the value than above it. A missing measure counts as 0."""
    return bisect_left(quantiles, value) + bisect_right(quantiles, value) - len(quantiles)


def places(hears_voice: bool) -> list[tuple[int, float]]:
    """For each bin, the knot before it and how far it is towards the next, in log time."""
    lag = 0 if hears_voice else RECOGNITION_LAG
    found = []
    for start, end in pairwise(EDGES):
        middle = min(max((start + end) / 2 - lag, KNOTS[0]), KNOTS[-1])
        knot = bisect_right(KNOTS, middle, hi=len(KNOTS) - 1) - 1
        found.append((knot, math.log(middle / KNOTS[knot], KNOTS[knot + 1] / KNOTS[knot])))
    return found


def _pack(vector: Sequence[int]) -> int:
    """One integer with a lane for each entry, so that a single addition adds two vectors."""
    return sum(value << (_LANE_BITS * lane) for lane, value in enumerate(vector))
