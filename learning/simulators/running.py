"""Plays simulated callers against a flow, learning as it goes."""

from collections.abc import Iterator
from random import Random

from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import Start
from dialogue_apps.engine.script import Script
from dialogue_apps.flow.format import Flow
from learning.rehearsal import Rehearsal
from learning.simulators.caller import Caller, Heard
from learning.simulators.livebox import LiveboxCaller

_FIRST_CALL_AT = 1_900_000_000
_SECONDS_BETWEEN_CALLS = 300
_SECONDS_PER_WORD = 0.4
_SECONDS_TO_ANSWER = 2


def caller_for(flow: Flow, random: Random) -> Caller:
    return (LiveboxCaller if flow.name == "livebox" else Caller)(flow, random)


def simulate(rehearsal: Rehearsal, calls: int, seed: int) -> Iterator[Conversation]:
    """Yields each call once it has ended."""
    assert isinstance(rehearsal.program, Script)
    random = Random(seed)
    for number in range(calls):
        call = rehearsal.open(_FIRST_CALL_AT + number * _SECONDS_BETWEEN_CALLS)
        play(call, caller_for(rehearsal.program.flow, random))
        rehearsal.settle(call)
        yield call


def play(call: Conversation, caller: Caller) -> None:
    step = call.send(Start(call.state.at, caller.context()))
    while step.expect:
        at = call.state.at + _SECONDS_PER_WORD * len(step.said.split()) + _SECONDS_TO_ANSWER
        heard = Heard([prompt.describe() for prompt in step.prompts], step.expect)
        step = call.send(caller.reply(heard, at))
