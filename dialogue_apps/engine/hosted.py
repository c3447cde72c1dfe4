"""The inputs that only a call in a flow takes."""

from dialogue_apps.engine.answering import Answerer
from dialogue_apps.engine.inputs import BackendResult, Start, Turn
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.speaker import HIDDEN
from dialogue_apps.engine.walker import Walker
from dialogue_apps.flow.expressions import ExpressionError
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.variants import Exit

MAX_MISSES = 12
"""Ends a call whose failure path keeps asking a caller who is not there."""


def advance(script: Script, ledger: Ledger, given: Start | Turn | BackendResult) -> None:
    state = ledger.state
    if state.ended:
        raise Refused("call_ended", f"The call has ended ({state.ended}) and takes no more turns.")
    walker = Walker(script, ledger)
    try:
        if isinstance(given, Start):
            _start(walker, given)
        elif isinstance(given, BackendResult) == state.is_listening:
            raise Refused("turn_out_of_order", "The previous turn has not been answered yet.")
        elif state.question:
            answerer = Answerer(walker, script.waiting_variant(state), state.question)
            if isinstance(given, BackendResult):
                answerer.take_check(given)
            else:
                answerer.take(given)
        elif isinstance(given, BackendResult):
            walker.take_result(given)
    except ExpressionError as error:
        walker.recover(error)
    if state.is_listening:
        _enforce_limits(walker)
    if not state.ended:
        said_before = state.last_said if isinstance(given, BackendResult) else ()
        state.last_said = (*said_before, *ledger.step.prompts)


def _start(walker: Walker, given: Start) -> None:
    script, ledger = walker.script, walker.ledger
    known = {}
    for name, value in given.context.items():
        variable = script.flow.variables.get(name)
        if variable is None:
            # Not an error: publishing a flow without a variable must not break every call.
            hint = suggestion(name, script.flow.variables)
            ledger.step.warnings.append(f"The flow has no variable '{name}': ignored.{hint}")
        elif value is not None:
            try:
                known[name] = variable.accept(value)
            except ValueError as error:
                raise Refused("invalid_request", f"context.{name}: {error}") from None
    hidden = dict.fromkeys(script.sensitive & known.keys(), HIDDEN)
    ledger.start(script.initial_values | known, known | hidden, staged=given.staged)
    walker.leave(Exit(("start",), script.flow.start))


def _enforce_limits(walker: Walker) -> None:
    state, limits = walker.state, walker.flow.limits
    too_long = state.turn >= limits.turns or state.at - state.started_at >= limits.duration
    if too_long or state.misses >= MAX_MISSES:
        step = walker.ledger.step
        step.prompts.clear()
        step.events[:] = [event for event in step.events if event["type"] != "prompt_said"]
        walker.give_up("limit" if too_long else "gave_up")
