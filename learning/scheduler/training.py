"""Streamed calls' experience in; a Scheduler policy out."""

from collections.abc import Sequence
from typing import Any

from callwise_client.turn_taking.pauses import PauseModel
from callwise_client.turn_taking.policy import FORMAT, SchedulerPolicy
from dialogue_apps.flow.turn_taking import Timing
from learning.scheduler.episodes import Experience
from learning.scheduler.paper_fitting import fit_paper
from learning.scheduler.pause_fitting import fit_pauses, surprise
from learning.scheduler.stakes import fit_stakes

FIRST_LESSON = 50
MOST_CALLS = 2_000
"""A policy is learned from this many of the latest calls."""
_HELD_BACK = 0.2
_CLEARLY_LESS = 0.98


def train(experience: Experience, users: Sequence[Timing]) -> dict[str, Any]:
    """`users` are the settings of the alternatives that will read the policy."""
    policy: dict[str, Any] = {"format": FORMAT}
    if prices := [timing.cut_in for timing in users if timing.features == "default"]:
        policy["pauses"] = fit_pauses(experience.gaps)
        policy["stakes"] = fit_stakes(experience.transitions, prices[0])
    if any(timing.features == "paper" for timing in users):
        policy["paper"] = fit_paper(experience.transitions)
    return policy


def calls_until_next_lesson(learned_from: int) -> int:
    return min(max(learned_from, FIRST_LESSON), MOST_CALLS)


def improve(
    current: SchedulerPolicy, experience: Experience, users: Sequence[Timing]
) -> dict[str, Any] | None:
    """A policy that is worth a new trial, if there is one. Each trial costs traffic."""
    if not experience.gaps:
        return None
    policy = train(experience, users)
    new = SchedulerPolicy(policy)
    if policy.get("paper") or any(
        new.interruptions(timing.cut_in) != current.interruptions(timing.cut_in) for timing in users
    ):
        return policy
    split = (1 - _HELD_BACK) * experience.calls
    if "pauses" in policy and (latest := [gap for gap in experience.gaps if gap.call >= split]):
        rival = PauseModel(fit_pauses([gap for gap in experience.gaps if gap.call < split]))
        if surprise(rival, latest) < _CLEARLY_LESS * surprise(current.pauses, latest):
            return policy
    return None
