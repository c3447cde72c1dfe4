"""From calls' logs to what the Scheduler learns from: silences, and one episode for each task."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from callwise_client.turn_taking.moments import Moment
from callwise_client.turn_taking.timeline import TimedTurn
from dialogue_apps.scheduler.overlap import GRACE
from learning.episodes import Log
from learning.scheduler.pause_fitting import Gap

TASK_REWARD = 150
"""In seconds, as in Khouzaimi et al. Each second that passes costs 1."""
_INTERRUPTIONS = ("answered", "objection", "lost")


class Sequel(IntEnum):
    """What followed a micro-turn."""

    OVER = 0
    HEARD = 1
    """The caller had more to say, and we waited."""
    CUT = 2
    """The caller had more to say, and we spoke."""


class Transition(NamedTuple):
    """It leads to the next one in the list, unless it ends its episode."""

    moment: Moment
    sequel: Sequel
    interrupted: bool
    """We spoke at once, rather than after a silence."""
    reward: float
    ends_episode: bool


@dataclass
class Experience:
    gaps: list[Gap] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    """By episode."""
    calls: int = 0

    @classmethod
    def of(cls, logs: Iterable[Log]) -> "Experience":
        experience = cls()
        for log in logs:
            experience.add(log)
        return experience

    def add(self, log: Log) -> None:
        events = [(at, event) for at, entry in log for event in entry]
        went_on = {e["turn"]: e["after"] for _, e in events if e["type"] == "caller_went_on"}
        steps: list[tuple[float, Moment, Sequel, bool]] = []
        began_at, is_resolved = log[0][0], False
        for at, event in events:
            match event["type"]:
                case "turn_timed" if "micro_turns" in event:
                    timed = TimedTurn.from_description(event)
                    steps += self._read_turn(timed, at, went_on.get(event["turn"]))
                case "outcome_marked":
                    is_resolved = event["outcome"] == "resolved"
                case "task_completed":
                    self._end_episode(steps, began_at, at, TASK_REWARD)
                    steps, began_at = [], at
                # An outage says nothing about how the task would have gone.
                case "call_ended" if event["reason"] != "unknown":
                    self._end_episode(steps, began_at, at, TASK_REWARD * is_resolved)
        self.calls += 1

    def _read_turn(
        self, timed: TimedTurn, at: float, went_on_after: float | None
    ) -> list[tuple[float, Moment, Sequel, bool]]:
        *heard, last = moments = list(timed.moments())
        self.gaps += [
            Gap(m, gap, True, self.calls) for m, gap in zip(heard, timed.gaps(), strict=True)
        ]
        if went_on_after is not None:
            self.gaps.append(Gap(last, timed.waited + went_on_after, True, self.calls))
        elif timed.reason != "limit":
            listened = math.inf if timed.reason == "client" else timed.waited + GRACE
            self.gaps.append(Gap(last, listened, False, self.calls))
        times = [at - timed.waited - (last.elapsed - moment.elapsed) for moment in moments]
        sequel = Sequel.OVER if went_on_after is None else Sequel.CUT
        return [
            *(
                (time, moment, Sequel.HEARD, False)
                for time, moment in zip(times, heard, strict=False)
            ),
            (times[-1], last, sequel, timed.reason in _INTERRUPTIONS),
        ]

    def _end_episode(
        self,
        steps: list[tuple[float, Moment, Sequel, bool]],
        began_at: float,
        ended_at: float,
        prize: float,
    ) -> None:
        if not steps:
            return
        following = [step[0] for step in steps[1:]]
        for (at, *step), until in zip(steps, following, strict=False):
            self.transitions.append(Transition._make((*step, at - until, False)))
        at, *step = steps[-1]
        self.transitions.append(Transition._make((*step, prize + at - ended_at, True)))
        self.returns.append(prize + began_at - ended_at)
