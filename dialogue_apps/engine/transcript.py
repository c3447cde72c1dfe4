"""Logs a caller's turn, unless it may hold a sensitive value."""

from dialogue_apps.engine.inputs import Keypad, Silence, Speech, Turn
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.slot_filling import SlotReader
from dialogue_apps.flow.variables import NUMERIC_TYPES
from dialogue_apps.flow.variants import Variant
from dialogue_apps.language import slots

_SHORTEST_SECRET = 3
_LONGER_THAN_AN_AMOUNT = 6


def log_turn(script: Script, ledger: Ledger, variant: Variant, turn: Turn) -> bool:
    """Returns whether the turn was hidden."""
    fields: dict[str, object]
    timing = turn.timing if isinstance(turn, Speech) else None
    match turn:
        case Silence():
            ledger.log("turn_taken", turn=ledger.state.turn, silence=True)
            return False
        case Keypad(digits=digits):
            texts, fields = [digits], {"digits": digits}
        case Speech(hypotheses=hypotheses):
            texts = [text for text, _ in hypotheses]
            fields = {"nbest": [list(hypothesis) for hypothesis in hypotheses]}
    if timing and script.sensitive:
        texts += timing.revised_texts()  # The recogniser may have heard a secret and withdrawn it.
    hidden = bool(script.sensitive) and _may_be_sensitive(script, ledger, variant, texts)
    ledger.state.turn_was_hidden, ledger.state.talked_over = hidden, False
    ledger.log("turn_taken", turn=ledger.state.turn, **({"hidden": True} if hidden else fields))
    if timing:
        ledger.log("turn_timed", turn=ledger.state.turn, **timing.describe(hidden=hidden))
    return hidden


def _may_be_sensitive(script: Script, ledger: Ledger, variant: Variant, texts: list[str]) -> bool:
    state = ledger.state
    if script.sensitive.intersection(variant.does.slots):
        return True
    if state.turn_was_hidden and state.talked_over:
        return True
    if any(prompt.masked is not None for prompt in state.last_said):
        return True
    # Callers also give a secret too early, or repeat it later.
    known = {
        name: value for name in script.sensitive if (value := state.variables[name]) is not None
    }
    reader = SlotReader(script, ledger.now)
    if any(_quotes(reader, text, name, value) for text in texts for name, value in known.items()):
        return True
    variables = script.flow.variables
    lengths = [
        v.length or v.min or 0 for n in script.sensitive if (v := variables[n]).type == "digits"
    ]
    if not lengths:
        return False
    expects_a_number = any(
        variables[name].type in (*NUMERIC_TYPES, "digits") for name in variant.does.slots
    )
    shortest = max(min(lengths), _LONGER_THAN_AN_AMOUNT if expects_a_number else _SHORTEST_SECRET)
    return any(
        len(str(mention.value)) >= shortest
        for text in texts
        for mention in slots.find("digits", text, now=ledger.now, language=script.flow.language)
    )


def _quotes(reader: SlotReader, text: str, name: str, value: object) -> bool:
    if isinstance(value, bool):
        return False
    if len(str(value)) >= _SHORTEST_SECRET and str(value).casefold() in text.casefold():
        return True
    return any(mention.value == value for mention in reader.mentions(name, text))
