"""Fits the pause model to the silences that followed callers' words."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.pause_features import features, guess_log_length, log_length
from callwise_client.turn_taking.pause_prior import EDGES, SHIFTS, curve
from callwise_client.turn_taking.pauses import (
    FACT_UNIT,
    KNOTS,
    MEASURE_UNIT,
    PauseModel,
    prior_data,
    rank,
)
from callwise_client.turn_taking.word_classes import spelling
from learning.scheduler.pause_network import Array, Examples, train

FEWEST_CALLS = 3
"""A model holds nothing that fewer calls had in common, such as one caller's name."""
MOST_FACTS = 4000
MOST_LENGTHS = 1000
MOST_CUES = 8

_LONGEST_NAME = 200
_QUANTILES = (np.arange(32) + 0.5) / 32
_RANK_SCALE = 0.7 / len(_QUANTILES)
_BINS = len(EDGES) - 1
_THINNED_BINS = EDGES.index(0.5)
_PLENTY = 1000

# The service's view is trusted on little evidence, and the last word on a little more. The rest
# are many and weak, and act mostly through the hidden layer.
_PENALTIES = {"always": 1.0, "kind": 3.0, "caller": 10.0, "class": 20.0, "last": 40.0}
_OTHER_PENALTY = 300.0


class Gap(NamedTuple):
    """The silence after one word."""

    moment: Moment
    silence: float
    went_on: bool
    """The caller resumed after `silence`. Otherwise they had not resumed when listening stopped,
    and `silence` is infinite if the turn is known to have been over."""
    call: int


def fit_pauses(gaps: Sequence[Gap], seed: int = 0) -> dict[str, Any]:
    """JSON data for `PauseModel`. The fewer the gaps, the closer it stays to the prior."""
    if not gaps:
        return prior_data()
    rng = np.random.default_rng(seed)
    lengths = _usual_lengths(gaps)
    gaps, kept_shares = _thin(gaps, rng)
    cues = _common(gaps, (_finite_cues(gap.moment) for gap in gaps))[:MOST_CUES]
    facts, measures = zip(*(features(gap.moment, lengths, cues) for gap in gaps), strict=True)
    names = list(dict.fromkeys([*SHIFTS, *_common(gaps, facts)]))[:MOST_FACTS]
    quantiles = {name: _quantiles(name, measures) for name in _common(gaps, measures)}

    holds = _fact_matrix(facts, names)
    hears_voice = np.array([gap.moment.hears_voice for gap in gaps], bool)
    curves = np.array([curve(False), curve(True)])
    shifts = np.array([SHIFTS.get(name, 0.0) for name in names])
    prior = curves[hears_voice.astype(int)] + (holds @ shifts)[:, None] + np.log(kept_shares)
    examples = Examples(
        facts=holds,
        ranks=_rank_matrix(measures, quantiles),
        hears_voice=hears_voice,
        prior=prior.astype(np.float32),
        possible=_possible(gaps),
        may_be_over=np.array([not gap.went_on for gap in gaps], np.float32),
    )
    penalties = [_PENALTIES.get(name.partition(" ")[0], _OTHER_PENALTY) for name in names]
    weights = train(examples, np.array(penalties, np.float32), rng)

    by_fact = np.hstack([weights.direct_facts + shifts[:, None], weights.hidden_facts]) / FACT_UNIT
    by_rank = np.hstack([weights.direct_ranks, weights.hidden_ranks]) * _RANK_SCALE / MEASURE_UNIT
    return {
        "curves": (curves + weights.curves).round(3).tolist(),
        "facts": {
            name: vector for name, vector in zip(names, _whole(by_fact), strict=True) if any(vector)
        },
        "measures": {
            name: [quantiles[name], vector]
            for name, vector in zip(quantiles, _whole(by_rank), strict=True)
        },
        "output": weights.output.T.astype(float).round(4).reshape(len(KNOTS), -1).tolist(),
        "lengths": lengths,
    }


def surprise(model: PauseModel, gaps: Sequence[Gap]) -> float:
    """The mean negative log likelihood of the gaps, or 0 if there are none. Lower is better."""
    total = 0.0
    for gap in gaps:
        forecast = model.forecast(gap.moment)
        if gap.went_on:
            start, end = EDGES[(index := _bin(gap.silence)) : index + 2]
            odds = forecast.odds_after(start) - forecast.odds_after(end)
        else:
            odds = 1 + forecast.odds_after(gap.silence)
        total -= math.log(max(odds * forecast.finished(), 1e-12))
    return total / max(len(gaps), 1)


def _bin(silence: float) -> int:
    # The margin keeps a difference of clock times, such as 0.29999, in the bin that it means.
    return bisect_right(EDGES, silence + 1e-6, lo=1, hi=_BINS) - 1


def _possible(gaps: Sequence[Gap]) -> Array:
    """The bin in which the caller resumed, or else all the silence that nobody listened to."""
    silences = np.array([gap.silence for gap in gaps])[:, None]
    possible: Array = np.clip((EDGES[1:] - silences) / np.diff(EDGES), 0, 1).astype(np.float32)
    for row, gap in zip(possible, gaps, strict=True):
        if gap.went_on:
            row[:] = 0
            row[_bin(gap.silence)] = 1
    return possible


def _thin(gaps: Sequence[Gap], rng: np.random.Generator) -> tuple[list[Gap], NDArray[np.float64]]:
    """Drops most gaps within fluent speech, which are many and decide no wait.

    Also returns the share kept in each bin. Its odds fall by just that factor, so training can
    allow for it, as in a case-control study.
    """
    bins = np.array([_bin(gap.silence) if gap.went_on else _BINS for gap in gaps])
    counts = np.bincount(bins, minlength=_BINS + 1)
    plenty = max(counts[_BINS], _PLENTY)
    shares = plenty / np.maximum(counts, plenty)
    shares[_THINNED_BINS:] = 1
    kept = np.flatnonzero(rng.random(len(gaps)) < shares[bins])
    return [gaps[index] for index in kept.tolist()], shares[:_BINS]


def _common(gaps: Sequence[Gap], names_by_gap: Iterable[Iterable[str]]) -> list[str]:
    """The names that enough calls used, the most widely used first."""
    by_call: defaultdict[int, set[str]] = defaultdict(set)
    for gap, names in zip(gaps, names_by_gap, strict=True):
        by_call[gap.call].update(names)
    calls = Counter(name for names in by_call.values() for name in names)
    common = (name for name in calls if calls[name] >= FEWEST_CALLS and len(name) <= _LONGEST_NAME)
    return sorted(common, key=lambda name: (-calls[name], name))


def _finite_cues(moment: Moment) -> list[str]:
    return [name for name, value in moment.cues.items() if math.isfinite(value)]


def _usual_lengths(gaps: Sequence[Gap]) -> dict[str, float]:
    heard = [gap for gap in gaps if gap.moment.hears_voice]
    spelt = [spelling(gap.moment.words[-1].text) for gap in heard]
    # Two imagined uses steady the mean of a rare word.
    lengths = {
        text: [guess_log_length(text)] * 2 for text in _common(heard, zip(spelt))[:MOST_LENGTHS]
    }
    for gap, text in zip(heard, spelt, strict=True):
        if text in lengths:
            word = gap.moment.words[-1]
            lengths[text].append(log_length(word.end - word.start))
    return {text: round(sum(values) / len(values), 2) for text, values in lengths.items()}


def _quantiles(name: str, measures: Sequence[Mapping[str, float]]) -> list[float]:
    values = np.array([row[name] for row in measures if name in row], float)
    found: list[float] = np.quantile(values, _QUANTILES, method="nearest").tolist()
    return found


def _fact_matrix(facts: Sequence[Sequence[str]], names: Sequence[str]) -> sparse.csr_array:
    column_of = {name: column for column, name in enumerate(names)}
    rows = [[column_of[fact] for fact in row if fact in column_of] for row in facts]
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(rows), len(names)))


def _rank_matrix(
    measures: Sequence[Mapping[str, float]], quantiles: Mapping[str, Sequence[float]]
) -> Array:
    ranks = [
        [rank(marks, row[name]) if name in row else 0 for name, marks in quantiles.items()]
        for row in measures
    ]
    return np.array(ranks, np.float32) * np.float32(_RANK_SCALE)


def _whole(values: NDArray[np.floating]) -> list[list[int]]:
    rounded: list[list[int]] = values.round().astype(int).tolist()
    return rounded
