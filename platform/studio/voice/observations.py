"""What the call log and the survey say about each of a study's dialogues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from dialogue_apps.calls.history import CallLog, read_calls
from dialogue_apps.calls.models import Call, Diary
from dialogue_apps.engine.outputs import Event
from dialogue_apps.examples.errands import Scenario
from dialogue_apps.flow.turn_taking import POINT
from studio.voice.dealing import dialogues_of
from studio.voice.models import Dialogue, Study

Status = Literal["counted", "under_way", "nothing_said", "outage"]
ONLY_STRATEGY = "default"
"""Stands for the strategy of an app whose `turn_taking` has no alternatives."""
_CALLS_AT_ONCE = 200


@dataclass(frozen=True)
class Observation:
    participant: int
    """Numbered within the study, from 1."""
    dialogue: int
    call: str
    started_at: float
    version: int | None
    scenario: int
    strategy: str
    revision: str
    typed: bool
    status: Status
    duration: float
    completed: bool
    turns: int
    scheduler_turns: int
    """Those that the Scheduler ended, rather than the Enter key, the keypad or a timeout."""
    waited: float
    """In all, over those turns."""
    false_cut_ins: int
    answers: Mapping[str, int]


def observe(study: Study) -> list[Observation]:
    """The dialogues that were started, in the order in which they were dealt."""
    return list(_observations(study))


def strategy_decision(log: CallLog) -> Event | None:
    return next((event for event in _events(log, "decision_made") if event["point"] == POINT), None)


def _observations(study: Study) -> Iterator[Observation]:
    names, sandbox = dialogues_of(study).values("call"), study.environment_id
    calls = Call.objects.filter(environment_id=sandbox, name__in=names).defer("vault")
    by_name = {call.name: call for call in calls}
    kept = Diary.objects.filter(environment_id=sandbox, owner__in=names)
    diaries = dict(kept.values_list("owner", "entries"))
    started = [d for d in dialogues_of(study).order_by("id") if d.call in by_name]
    numbers: dict[int, int] = {}
    for first in range(0, len(started), _CALLS_AT_ONCE):
        some = started[first : first + _CALLS_AT_ONCE]
        logs = read_calls([by_name[dialogue.call].id for dialogue in some])
        for dialogue, log in zip(some, logs, strict=True):
            number = numbers.setdefault(dialogue.participant_id, len(numbers) + 1)
            diary = orjson.loads(diaries.get(dialogue.call, "{}"))
            yield _observation(number, dialogue, by_name[dialogue.call], log, diary)


def _observation(
    participant: int, dialogue: Dialogue, call: Call, log: CallLog, diary: dict[str, Any]
) -> Observation:
    decision = strategy_decision(log)
    turns = sum(not event.get("silence") for event in _events(log, "turn_taken"))
    waits = {e["turn"]: e["waited"] for e in _events(log, "turn_timed") if e["reason"] != "client"}
    went_on = {e["turn"] for e in _events(log, "caller_went_on") if not e["deliberate"]}
    completed = call.outcome == "resolved"
    if dialogue.diary_wanted is not None:
        scenario = Scenario(dialogue.diary_before or {}, (), dialogue.diary_wanted)
        completed = scenario.completion(diary) == 1
    return Observation(
        participant=participant,
        dialogue=dialogue.number,
        call=call.name,
        started_at=call.started_at,
        version=log.version,
        scenario=dialogue.scenario + 1,
        strategy=decision["alternative"] if decision else ONLY_STRATEGY,
        revision=_revision(decision) if decision else "",
        typed=dialogue.typed,
        status=_status(call, turns),
        duration=(call.ended_at or call.last_at) - call.started_at,
        completed=completed,
        turns=turns,
        scheduler_turns=len(waits),
        waited=sum(waits.values()),
        false_cut_ins=len(went_on & waits.keys()),
        answers=dialogue.answers or {},
    )


def _status(call: Call, turns: int) -> Status:
    if call.ended_at is None:
        return "under_way"
    if call.ending == "unknown":
        return "outage"
    return "counted" if turns else "nothing_said"


def _revision(decision: Event) -> str:
    return str(decision["revisions"][decision["alternatives"].index(decision["alternative"])])


def _events(log: CallLog, kind: str) -> Iterator[Event]:
    return (event for _, events in log.entries for event in events if event["type"] == kind)
