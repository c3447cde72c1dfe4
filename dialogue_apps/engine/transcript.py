"""Logs a caller's turn, unless it may hold a sensitive value."""

from dialogue_apps.engine.inputs import Keypad, Silence, Speech, Turn
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.script import Script
from dialogue_apps.flow.variants import Variant
from dialogue_apps.language import slots

_SHORTEST_SECRET = 3


def log_turn(script: Script, ledger: Ledger, variant: Variant, turn: Turn) -> bool:
    """Returns whether the turn was hidden."""
    fields: dict[str, object]
    match turn:
        case Silence():
            ledger.log("turn_taken", turn=ledger.state.turn, silence=True)
            return False
        case Keypad(digits=digits):
            texts, fields = [digits], {"digits": digits}
        case Speech(hypotheses=hypotheses):
            texts = [text for text, _ in hypotheses]
            fields = {"nbest": [list(hypothesis) for hypothesis in hypotheses]}
    hidden = bool(script.sensitive) and _may_be_sensitive(script, ledger, variant, texts)
    ledger.log("turn_taken", turn=ledger.state.turn, **({"hidden": True} if hidden else fields))
    return hidden


def _may_be_sensitive(script: Script, ledger: Ledger, variant: Variant, texts: list[str]) -> bool:
    state = ledger.state
    if script.sensitive.intersection(variant.does.slots):
        return True
    if any(prompt.masked is not None for prompt in state.last_said):
        return True
    # Callers also give a secret too early, or repeat it later.
    known = [str(state.variables[name]) for name in script.sensitive if state.variables[name]]
    secrets = [value.casefold() for value in known if len(value) >= _SHORTEST_SECRET]
    if any(secret in text.casefold() for text in texts for secret in secrets):
        return True
    numbers = [
        v for name in script.sensitive if (v := script.flow.variables[name]).type == "digits"
    ]
    if not numbers:
        return False
    shortest = max(_SHORTEST_SECRET, min(number.length or number.min or 0 for number in numbers))
    return any(
        len(str(mention.value)) >= shortest
        for text in texts
        for mention in slots.find("digits", text, now=ledger.now, language=script.flow.language)
    )
