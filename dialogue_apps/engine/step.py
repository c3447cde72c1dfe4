"""The engine's one entry point."""

from callwise_client.policy import Policy
from dialogue_apps.engine.hosted import advance
from dialogue_apps.engine.inputs import (
    AnnotateTurn,
    Annotation,
    Decide,
    End,
    Expire,
    Input,
    Reward,
    Start,
    StreamEvent,
)
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.outputs import Refused, Step
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.state import GUESSED_ENDINGS, State
from dialogue_apps.engine.streaming import note
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.settings import AppSettings, CommonSettings

Program = Script | AppSettings
"""What a call runs under: a flow, or an external app's settings."""


def settings_of(program: Program) -> CommonSettings:
    return program.flow if isinstance(program, Script) else program


def step(program: Program, state: State, given: Input, policy: Policy) -> Step:
    """The call after one input. `state` is left as it was; a bad input raises Refused."""
    ledger = Ledger(settings_of(program), state, policy, given.at)
    is_hosted = isinstance(program, Script)
    if isinstance(given, Reward):
        _reward(ledger, given)
    elif isinstance(given, Annotation):
        _annotate(ledger, given)
    elif isinstance(given, End):
        _end(ledger, given, is_hosted)
    elif isinstance(given, Expire):
        _expire(ledger, given, is_hosted)
    elif isinstance(given, Decide):
        if isinstance(program, Script):
            raise _not_a_point(program, given.point)
        _decide(ledger, given)
    elif isinstance(program, Script) and isinstance(given, StreamEvent):
        note(program, ledger, given)
    elif isinstance(program, Script) and not isinstance(given, StreamEvent):
        advance(program, ledger, given)
    elif isinstance(given, Start):
        ledger.start(given.context, given.context)
    else:
        raise Refused("no_flow", "This call has no flow, so it takes decisions but not turns.")
    return ledger.step


def _not_a_point(script: Script, point: str) -> Refused:
    points = [name for name, module in script.flow.modules.items() if module.alternatives]
    if point in points:
        return Refused("hosted_call", f"This app is hosted: its flow decides '{point}' by itself.")
    return Refused("unknown_point", f"There is no point '{point}'.{suggestion(point, points)}")


def _resume(ledger: Ledger) -> None:
    """An external call that was only presumed over turns out not to be."""
    if ledger.state.ended in GUESSED_ENDINGS:
        ledger.state.ended = None
        ledger.log("call_resumed")


def _decide(ledger: Ledger, given: Decide) -> None:
    if not ledger.state.started:
        ledger.start({}, {})
    _resume(ledger)
    if ledger.state.ended:
        raise Refused("call_ended", "The call has ended and takes no more decisions.")
    ledger.check_exclusion(given.context)
    context = ledger.state.variables if given.context is None else given.context
    revisions = dict.fromkeys(given.alternatives, "")
    ledger.step.choice = ledger.choose(given.point, revisions, context, fresh=given.fresh)


def _reward(ledger: Ledger, given: Reward) -> None:
    rewards, name = ledger.settings.rewards, given.name or ""
    if given.value is None and name not in rewards:
        hint = suggestion(name, rewards) or " Send a 'value' with it."
        raise Refused("unknown_reward", f"The app has no reward named '{name}'.{hint}")
    ledger.reward(given.name, rewards[name] if given.value is None else given.value)


def _annotate(ledger: Ledger, given: Annotation) -> None:
    if not 1 <= given.turn <= ledger.state.turn:
        raise Refused("not_found", f"The call has no turn {given.turn}.")
    if isinstance(given, AnnotateTurn):
        ledger.log("turn_annotated", turn=given.turn, error=given.error, by=given.by)
    else:
        ledger.log("cut_in_annotated", turn=given.turn, right=given.right, by=given.by)


def _end(ledger: Ledger, given: End, is_hosted: bool) -> None:
    state = ledger.state
    if not is_hosted:
        _resume(ledger)
    if given.kpis:
        ledger.log("kpis_reported", kpis=given.kpis)
    if given.outcome and given.outcome != "hangup":
        before = state.outcome or ("hangup" if state.ended == "hangup" else None)
        if state.ended and before not in (None, given.outcome):
            raise Refused("call_ended", f"The call has already ended as {before}.")
        ledger.mark(given.outcome)
    if state.ended:
        ledger.reward_outcome()
    elif given.outcome == "hangup" or (is_hosted and not given.outcome):
        ledger.hang_up()
    else:
        ledger.end("completed")


def _expire(ledger: Ledger, given: Expire, is_hosted: bool) -> None:
    if ledger.state.ended:
        raise Refused("call_ended", "The call has already ended.")
    if is_hosted and given.cause == "silence":
        ledger.hang_up()
        return
    if is_hosted and given.cause == "limit":
        ledger.mark(ledger.state.outcome or "failed")
    ledger.end(given.cause)
