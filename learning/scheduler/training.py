"""Streamed calls' experience in; a Scheduler policy out."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.pauses import PauseModel
from callwise_client.turn_taking.policy import FORMAT, SchedulerPolicy, penalty
from dialogue_apps.flow.turn_taking import Timing
from learning.episodes import Log
from learning.scheduler.episodes import Experience
from learning.scheduler.paper_fitting import fit_paper
from learning.scheduler.pause_fitting import fit_pauses, surprise
from learning.scheduler.stakes import fit_stakes

FIRST_LESSON = 50
MOST_CALLS = 2_000
"""A policy is learned from this many of the latest calls."""
_MOST_MICRO_TURNS = 100_000
_FEW_MOMENTS = 0.005
_HELD_BACK = 0.2
_CLEARLY_LESS = 0.98


def train(experience: Experience, users: Sequence[Timing]) -> dict[str, Any]:
    """`users` are the settings of the alternatives that will read the policy."""
    return _with_pauses(_values(experience, users), experience)


def calls_until_next_lesson(learned_from: int) -> int:
    return min(max(learned_from, FIRST_LESSON), MOST_CALLS)


def latest_experience(logs: Sequence[Log]) -> Experience:
    """From the last of these calls, as many as a lesson has time and memory for."""
    sizes = (
        sum(len(event.get("micro_turns", ())) for _, events in log for event in events)
        for log in reversed(logs)
    )
    count = sum(total <= _MOST_MICRO_TURNS for total in accumulate(sizes))
    return Experience.of(logs[-max(count, 1) :])


def improve(
    current: SchedulerPolicy, experience: Experience, users: Sequence[Timing]
) -> dict[str, Any] | None:
    """A policy that is worth a new trial, if there is one. Each trial costs traffic."""
    if not experience.gaps:
        return None
    values = _values(experience, users)
    new = SchedulerPolicy(values)
    moments = [transition.moment for transition in experience.transitions]
    changes = sum(_acts_otherwise(current, new, users, moment) for moment in moments)
    if changes > _FEW_MOMENTS * len(moments) or (
        "stakes" in values and _foresees_better(current, experience)
    ):
        return _with_pauses(values, experience)
    return None


def _values(experience: Experience, users: Sequence[Timing]) -> dict[str, Any]:
    policy: dict[str, Any] = {"format": FORMAT}
    if prices := [timing.cut_in for timing in users if timing.features == "default"]:
        policy["stakes"] = fit_stakes(experience.transitions, prices[0])
    if any(timing.features == "paper" for timing in users):
        policy["paper"] = fit_paper(experience.transitions)
    return policy


def _with_pauses(values: dict[str, Any], experience: Experience) -> dict[str, Any]:
    return values | {"pauses": fit_pauses(experience.gaps)} if "stakes" in values else values


def _acts_otherwise(
    old: SchedulerPolicy, new: SchedulerPolicy, users: Sequence[Timing], moment: Moment
) -> bool:
    for timing in users:
        if timing.features == "paper":
            if old.paper.prefers_speaking(moment) != new.paper.prefers_speaking(moment):
                return True
        elif timing.interrupt:
            did, does = (policy.interrupts(moment, timing.cut_in) for policy in (old, new))
            # An interruption that has merely become doubtful is no reason to start again.
            harms = new.stake(moment)[0] + penalty(moment.kind, timing.cut_in) > 0
            if harms if did else does:
                return True
    return False


def _foresees_better(current: SchedulerPolicy, experience: Experience) -> bool:
    split = (1 - _HELD_BACK) * experience.calls
    latest = [gap for gap in experience.gaps if gap.call >= split]
    if not latest:
        return False
    rival = PauseModel(fit_pauses([gap for gap in experience.gaps if gap.call < split]))
    return surprise(rival, latest) < _CLEARLY_LESS * surprise(current.pauses, latest)
