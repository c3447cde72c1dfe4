"""What learning has earned over the holdout."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from callwise_client.policy import split_arm
from learning.episodes import Floats, sum_by
from learning.inference.comparisons import Difference
from learning.inference.pairs import centred_on_earlier
from learning.inference.sequences import ERROR_RATE, boundary
from learning.inference.tallies import Tally

_MIN_HELD_OUT = 20
_TURNS = 3


class Gain(BaseModel):
    """Over one baseline: a period in which the default alternatives stayed the same."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    baseline: int
    """Its number, from 1."""
    defaults: dict[str, str]
    """Each point's default alternative."""
    since: datetime
    until: datetime
    calls: int
    held_out: int
    gain: float | None
    """Reward per call, over that of the held-out calls."""
    interval: tuple[float, float] | None
    completed: float | None = None
    """How many more calls were resolved than would have been on the defaults."""
    completed_interval: tuple[float, float] | None = None


def gains(facts: NDArray[np.void], tallies: Mapping[str, Tally]) -> list[Gain]:
    periods = [*_baselines(tallies), (np.iinfo(np.int64).max, {})]
    found: list[Gain] = []
    for (start, defaults), (end, _) in pairwise(periods):
        calls = facts[slice(*np.searchsorted(facts["rank"], [start, end]))]
        if calls["holdout"].any():
            found.append(_gain(len(found) + 1, defaults, calls))
    return found


def _baselines(tallies: Mapping[str, Tally]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with the rank of its first call."""
    runs = sorted(run for point, tally in tallies.items() for run in _changes(point, tally))
    start, defaults = 0, dict[str, str]()
    for rank, point, arm in runs:
        # One publish reaches its points a few calls apart, and should close one period only.
        if defaults.get(point, arm) != arm and rank - start >= _MIN_HELD_OUT:
            yield start, dict(defaults)
            start = rank
        defaults[point] = arm
    yield start, defaults


def _changes(point: str, tally: Tally) -> Iterator[tuple[int, str, str]]:
    """Defaults that take turns, as with opening hours, count as the first of them."""
    runs = [next(same) for _, same in groupby(tally.defaults, itemgetter(1))]
    turns = Counter(arm for _, arm in runs)
    taking_turns = [arm for arm, count in turns.items() if count >= _TURNS]
    return ((rank, point, taking_turns[0] if arm in taking_turns else arm) for rank, arm in runs)


def _gain(number: int, defaults: dict[str, str], calls: NDArray[np.void]) -> Gain:
    held_out = int(calls["held_out"].sum())
    reward, completed = (_lead(calls, calls[name] * 1.0) for name in ("reward", "resolved"))
    extra = completed and tuple(round(end * (len(calls) - held_out)) for end in completed)
    return Gain(
        baseline=number,
        defaults={point: split_arm(arm)[0] for point, arm in defaults.items()},
        since=datetime.fromtimestamp(calls["started_at"][0], UTC),
        until=datetime.fromtimestamp(calls["started_at"][-1], UTC),
        calls=len(calls),
        held_out=held_out,
        gain=reward[0] if reward else None,
        interval=reward[1:] if reward else None,
        completed=extra[0] if extra else None,
        completed_interval=(extra[1], extra[2]) if extra else None,
    )


def _lead(calls: NDArray[np.void], values: Floats) -> Difference | None:
    """Per call. The scores are those of `pairs`, for the two sides of the holdout."""
    share, held_out = calls["holdout"], calls["held_out"]
    centred = centred_on_earlier(values, np.arange(len(calls)))[1:]
    scores = (share - held_out)[1:] * centred
    noise = float(np.mean(centred**2)) if len(centred) else 0
    if not noise or min(held_out.sum(), (~held_out).sum()) < _MIN_HELD_OUT:
        return None
    # A caller's calls all fall on one side, so they are one unit.
    callers = calls["caller"][1:]
    by_caller = sum_by(
        np.unique(callers[callers != 0], return_inverse=True)[1], scores[callers != 0], 0
    )
    squares = float(by_caller @ by_caller + (scores[callers == 0] ** 2).sum())
    weight = float((share * (1 - share))[1:].sum())
    reach = float(boundary(np.array(max(squares, noise * weight)), noise, ERROR_RATE)) / weight
    estimate = float(scores.sum()) / weight
    return Difference(estimate, estimate - reach, estimate + reach)
