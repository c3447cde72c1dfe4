"""What happens between the turns of a streamed call."""

from dialogue_apps.engine.inputs import Listen, StreamEvent, WentOn
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.state import State
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.turn_taking import POINT, Timing


def listen(script: Script, at: float, socket: str, wanted: str | None, *, staged: bool) -> Listen:
    """A staged call gets the strategy that is wanted, or else any with equal chances."""
    names = tuple(script.flow.turn_taking.options)
    if wanted is None:
        return Listen(at, socket, names if staged else ())
    if wanted not in names:
        message = f"'{POINT}' has no alternative '{wanted}'.{suggestion(wanted, names)}"
        raise Refused("unknown_alternative", message)
    return Listen(at, socket, (wanted,))


def note(script: Script, ledger: Ledger, given: StreamEvent) -> None:
    if isinstance(given, Listen):
        ledger.state.socket = given.socket
        revisions = script.flow.turn_taking.revisions(ledger.policy.generation)
        if given.evenly_among and not ledger.state.ended:
            ledger.choose_evenly(POINT, {name: revisions[name] for name in given.evenly_among})
        elif revisions and not ledger.state.ended:
            ledger.choose(POINT, revisions, {}, fresh=False)
        return
    ledger.state.talked_over = True
    if isinstance(given, WentOn):
        after = round(given.after, 3)
        ledger.log("caller_went_on", turn=given.turn, after=after, deliberate=given.deliberate)
        if not given.deliberate:
            ledger.automatic_reward("cut_in")
    else:
        played = round(given.played, 3)
        ledger.log("prompt_interrupted", turn=given.turn, prompt=given.prompt, played=played)


def timing_of(script: Script, state: State) -> Timing:
    """The settings that the call has drawn."""
    choice, point = state.chosen.get(POINT), script.flow.turn_taking
    return point.options[choice.alternative] if choice else point
