"""One call's events, gathered by what they are about."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from callwise_client.policy import arm_key
from dialogue_apps.flow.turn_taking import POINT
from learning.episodes import Log

SHARES = frozenset({"resolved", "transferred", "failed", "hangup"})
"""The KPIs that are 0 or 1 for a call."""
_TROUBLES = {
    "input_rejected": "rejections",
    "confirmation_denied": "denials",
    "timed_out": "timeouts",
    "backend_failed": "failures",
    "fault": "failures",
}


class Timed(NamedTuple):
    question: str
    waited: float
    reason: str


@dataclass(slots=True)
class Story:
    path: list[str] = field(default_factory=list)
    """The modules entered; for an external app, the points decided."""
    stops: list[str] = field(default_factory=list)
    """The part of the path at which the caller was waited for."""
    troubles: list[tuple[str, str]] = field(default_factory=list)
    """Each a kind and a module."""
    arms: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """The points and arms that it is evidence for, each with its decision's context."""
    context: dict[str, Any] = field(default_factory=dict)
    strategy: str = ""
    timed: dict[int, Timed] = field(default_factory=dict)
    went_on: dict[int, bool] = field(default_factory=dict)
    """By turn, whether our interruption was deliberate."""
    barged_in: list[int] = field(default_factory=list)
    errors: dict[int, str | None] = field(default_factory=dict)
    """By turn, the latest annotation."""
    judged: dict[int, bool | None] = field(default_factory=dict)
    """By turn, whether someone found it right to speak when we did."""
    ending: str | None = None
    """`hangup`, an outcome, or `other`. None while the call is in progress."""
    kpis: dict[str, float] = field(default_factory=dict)
    reported: dict[str, float] = field(default_factory=dict)
    rewards: int = 0


def story_of(log: Log) -> Story:
    story, points = Story(), []
    ended_at = outcome = reason = None
    is_evidence, turns, reward = True, 0, 0.0
    for at, events in log:
        for event in events:
            match kind := event["type"]:
                case "module_entered":
                    story.path.append(event["module"])
                case "prompt_said":
                    pass
                case "turn_taken":
                    turns += 1
                    story.stops.append(story.path[-1])
                case "reward_given":
                    reward += event["value"]
                    story.rewards += 1
                case "decision_made":
                    point, played = (
                        event["point"],
                        event["alternatives"].index(event["alternative"]),
                    )
                    arm = arm_key(event["alternative"], event["revisions"][played])
                    points.append(point)
                    looked_at = _parsed(event["context"] or "{}")
                    story.context = looked_at | story.context
                    if is_evidence:
                        story.arms.setdefault((point, arm), looked_at)
                    if point == POINT:
                        story.strategy = arm
                case "call_started":
                    story.context, is_evidence = dict(event["context"]), not event["held_out"]
                case "call_excluded":
                    is_evidence = False
                case "outcome_marked":
                    outcome = event["outcome"]
                case "call_ended" | "call_resumed":
                    ended_at, reason = at, event.get("reason")
                case "kpis_reported":
                    story.reported = event["kpis"]
                case "turn_timed":
                    timed = Timed(event["question"], event["waited"], event["reason"])
                    story.timed[event["turn"]] = timed
                case "caller_went_on":
                    story.went_on[event["turn"]] = event["deliberate"]
                case "prompt_interrupted":
                    story.barged_in.append(event["turn"])
                case "turn_annotated":
                    story.errors[event["turn"]] = event["error"]
                case "cut_in_annotated":
                    story.judged[event["turn"]] = event["right"]
                case _ if kind in _TROUBLES:
                    story.troubles.append((_TROUBLES[kind], story.path[-1]))
    if not story.path:
        story.path = story.stops = points
    elif reason != "completed" or outcome is None:
        story.stops.append(story.path[-1])
    if reason and ended_at is not None:
        story.ending = "hangup" if reason == "hangup" else outcome or "other"
        kinds = [kind for kind, _ in story.troubles]
        story.kpis = {
            **{name: name == story.ending for name in SHARES},
            "reward": reward,
            "duration": ended_at - log[0][0],
            "turns": turns,
            "rejections": kinds.count("rejections"),
            "timeouts": kinds.count("timeouts"),
            "errors": sum(error is not None for error in story.errors.values()),
        }
    return story


@lru_cache(maxsize=1_024)
def _parsed(context: str) -> dict[str, Any]:
    parsed: dict[str, Any] = json.loads(context)
    return parsed
