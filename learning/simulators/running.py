"""Plays simulated callers against a flow, learning as it goes."""

from collections.abc import Iterator
from datetime import datetime
from random import Random
from zoneinfo import ZoneInfo

from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import Start
from dialogue_apps.engine.script import Script
from dialogue_apps.examples.errands import scenarios
from dialogue_apps.examples.planner import PLANNERS
from dialogue_apps.flow.format import Flow
from learning.rehearsal import Rehearsal
from learning.simulators.caller import Caller, Heard
from learning.simulators.livebox import LiveboxCaller
from learning.simulators.planner import PlannerCaller

_FIRST_CALL_AT = 1_900_000_000
_SECONDS_BETWEEN_CALLS = 300
_SECONDS_PER_WORD = 0.4
_SECONDS_TO_ANSWER = 2


def caller_for(flow: Flow, random: Random, at: float) -> Caller:
    if flow.name in PLANNERS and any(backend.is_example for backend in flow.backends.values()):
        today = datetime.fromtimestamp(at, ZoneInfo(flow.time_zone)).date()
        return PlannerCaller(flow, random, random.choice(scenarios(flow.name, today)))
    return (LiveboxCaller if flow.name == "livebox" else Caller)(flow, random)


def seconds_to_reply(said: str) -> float:
    return _SECONDS_PER_WORD * len(said.split()) + _SECONDS_TO_ANSWER


def start_of(number: int) -> float:
    return _FIRST_CALL_AT + number * _SECONDS_BETWEEN_CALLS


def simulate(rehearsal: Rehearsal, calls: int, seed: int) -> Iterator[Conversation]:
    """Yields each call once it has ended."""
    assert isinstance(rehearsal.program, Script)
    random = Random(seed)
    for number in range(calls):
        at = start_of(number)
        caller = caller_for(rehearsal.program.flow, random, at)
        call = rehearsal.open(at, caller.entries)
        play(call, caller)
        rehearsal.settle(call)
        yield call


def play(call: Conversation, caller: Caller) -> None:
    step = call.send(Start(call.state.at, caller.context()))
    while step.expect:
        at = call.state.at + seconds_to_reply(step.said)
        heard = Heard([prompt.describe() for prompt in step.prompts], step.expect)
        step = call.send(caller.reply(heard, at))
