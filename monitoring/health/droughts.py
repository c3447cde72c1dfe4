"""Decides whether one reward has stopped arriving, from that reward's own history."""

import math
from collections.abc import Sequence
from typing import NamedTuple

DAY_MINUTES = 24 * 60
FEWEST_REWARDS = 20
_FAR_FEWER = 1 / 5
_EVIDENCE = 20
"""A log likelihood ratio. Chance reaches it about once in a billion looks."""
_REWARDS_TO_RECOVER = 8
_FEWEST_EXPECTED = 10
_DELAY_MARGIN = 1.25


class Span(NamedTuple):
    """Calls that started in the same few minutes."""

    start: float
    minute_of_week: int
    """On the app's own clock."""
    waited: float
    """How long the last of them had had to earn the reward when they were read."""
    calls: int
    rewarded: int
    delay: float
    """The longest that the reward took."""


class Drought(NamedTuple):
    since: float
    calls: int
    rewarded: int
    expected: float


def ripe(spans: Sequence[Span]) -> list[Span]:
    """Those whose rewards should have come by the time that they were read."""
    delays = sorted(span.delay for span in spans if span.rewarded)
    usual = delays[int(0.95 * len(delays))] if delays else 0
    return [span for span in spans if span.waited >= _DELAY_MARGIN * usual]


def find_drought(spans: Sequence[Span]) -> Drought | None:
    """`spans` are ripe, and in order."""
    split = _likeliest_start(spans)
    if split is None:
        return None
    before, since = spans[:split], spans[split:]
    (calls, rewarded), (earlier_calls, earlier_rewarded) = _totals(since), _totals(before)
    rate = usual_rate = earlier_rewarded / earlier_calls
    # Some rewards never come at night, or at weekends.
    for period in (DAY_MINUTES, 7 * DAY_MINUTES):
        minutes = {span.minute_of_week % period for span in since}
        alike, hits = _totals([s for s in before if s.minute_of_week % period in minutes])
        if alike * usual_rate >= _FEWEST_EXPECTED / 2:
            rate = min(rate, hits / alike)
    expected = rate * calls
    if expected < _FEWEST_EXPECTED or rewarded > _FAR_FEWER * expected:
        return None
    return Drought(since[0].start, calls, rewarded, expected)


def _likeliest_start(spans: Sequence[Span]) -> int | None:
    all_calls, all_rewarded = _totals(spans)
    unchanged = _log_likelihood(all_calls, all_rewarded)
    best, most, calls, rewarded = None, float(_EVIDENCE), 0, 0
    for split in range(len(spans) - 1, 0, -1):
        calls, rewarded = calls + spans[split].calls, rewarded + spans[split].rewarded
        earlier_calls, earlier_rewarded = all_calls - calls, all_rewarded - rewarded
        if earlier_rewarded < FEWEST_REWARDS:
            break
        expected = calls * earlier_rewarded / earlier_calls
        if rewarded >= max(_REWARDS_TO_RECOVER, expected / 2):
            break  # Whatever happened before this is over.
        changed = _log_likelihood(calls, rewarded) + _log_likelihood(
            earlier_calls, earlier_rewarded
        )
        if rewarded < expected and changed - unchanged > most:
            best, most = split, changed - unchanged
    return best


def _log_likelihood(calls: int, rewarded: int) -> float:
    return sum(count * math.log(count / calls) for count in (rewarded, calls - rewarded) if count)


def _totals(spans: Sequence[Span]) -> tuple[int, int]:
    return sum(span.calls for span in spans), sum(span.rewarded for span in spans)
