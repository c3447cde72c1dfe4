"""Checks one module, under one alternative, on its own."""

from collections.abc import Iterator

from dialogue_apps.flow.check.names import check_condition, check_name, check_template
from dialogue_apps.flow.format import BUILT_IN_INTENTS
from dialogue_apps.flow.modules import ACTIONS
from dialogue_apps.flow.problems import Problem, suggestion
from dialogue_apps.flow.variants import Variant

_QUESTIONS = ("ask", "form")
_KINDS_OF_FIELD = {
    "into": ("ask",),
    "answers": ("ask",),
    "initiative": ("form",),
    "opening": ("form",),
    "check": ("form",),
    "read_out": ("ask",),
    "pause": _QUESTIONS,
    "send": ("call",),
    "save": ("call",),
    "on_fail": (*_QUESTIONS, "call"),
    "intents": _QUESTIONS,
    "keys": _QUESTIONS,
    "reprompts": _QUESTIONS,
    "silence_reprompts": _QUESTIONS,
    "confirm_prompt": _QUESTIONS,
    "confirm": _QUESTIONS,
    "confirm_below": _QUESTIONS,
    "confidence": _QUESTIONS,
    "recognizer": _QUESTIONS,
    "retries": _QUESTIONS,
    "timeout": _QUESTIONS,
}


def check_module(variant: Variant) -> Iterator[Problem]:
    yield from _check_shape(variant)
    yield from _check_names(variant)
    if variant.does.ask:
        yield from _check_question(variant)
    if variant.does.form:
        yield from _check_form(variant)
    for field, source in variant.templates():
        yield from check_template(variant.flow, source, variant.path(*field))
    for field, source in variant.conditions():
        yield from check_condition(variant.flow, source, variant.path(*field))


def _check_shape(variant: Variant) -> Iterator[Problem]:
    does, actions = variant.does, variant.does.actions
    if len(actions) > 1:
        message = f"A module cannot both '{actions[0]}' and '{actions[1]}'. Use two modules."
        yield Problem("two_actions", message, variant.path(actions[1]))
        return
    for field in sorted(variant.written.keys() & _KINDS_OF_FIELD.keys()):
        kinds = _KINDS_OF_FIELD[field]
        if does.kind not in kinds and variant.written[field] not in (None, {}, ()):
            message = f"'{field}' belongs in a module with " + " or ".join(map(repr, kinds)) + "."
            yield Problem("misplaced_field", message, variant.path(field))
    if does.next and (does.end or does.transfer):
        message = f"The call is over after '{does.kind}'. Remove 'next', or set it to null."
        yield Problem("misplaced_field", message, variant.path("next"))
    for field in ("say", *ACTIONS):
        if variant.written.get(field) == "":
            yield Problem("bad_value", "This is empty.", variant.path(field))


def _check_names(variant: Variant) -> Iterator[Problem]:
    flow, does = variant.flow, variant.does
    for field, target in variant.links():
        yield from check_name("module", target, flow.modules, variant.path(*field))
    for intent in does.intents:
        known = [*flow.intents, *BUILT_IN_INTENTS]
        yield from check_name("intent", intent, known, variant.path("intents", intent))
    for group in ("set", "save", "form"):
        for name in getattr(does, group):
            yield from check_name("variable", name, flow.variables, variant.path(group, name))
    yield from check_name("variable", does.into, flow.variables, variant.path("into"))
    yield from check_name("variable", does.read_out, flow.variables, variant.path("read_out"))
    yield from check_name("back end", does.check, flow.backends, variant.path("check"))
    yield from check_name("reward", does.reward, flow.rewards, variant.path("reward"))
    yield from check_name("back end", does.call, flow.backends, variant.path("call"))
    for name, source in does.set.items():
        if name in flow.variables and source and "{" not in source:
            try:
                flow.variables[name].accept(source)
            except ValueError as error:
                yield Problem("bad_value", str(error), variant.path("set", name))
    for name in does.slots:
        if name in flow.variables and flow.variables[name].type == "data":
            message = f"'{name}' is of type data, which a caller cannot say."
            yield Problem("bad_value", message, variant.path("into" if does.into else "form"))


def _check_question(variant: Variant) -> Iterator[Problem]:
    does = variant.does
    if not (does.into or does.intents or does.keys):
        message = "The question listens for nothing. Give it 'into', 'intents' or 'keys'."
        yield Problem("missing_field", message, variant.path("ask"))
    slot = variant.flow.variables.get(does.into or "")
    listed = variant.flow.variables.get(does.read_out or "")
    if listed and not (does.into and listed.type in ("choice", "data")):
        message = "'read_out' needs a choice, or a list in a data variable, and also 'into'."
        yield Problem("bad_value", message, variant.path("read_out"))
    if not does.answers or (does.into and slot is None):
        return
    if slot is None or slot.type not in ("boolean", "choice"):
        message = "'answers' needs a boolean or choice variable in 'into'. Else use a 'branch'."
        yield Problem("misplaced_field", message, variant.path("answers"))
        return
    options = ["yes", "no"] if slot.type == "boolean" else list(slot.choices)
    for text in does.answers:
        if variant.answer_value(text) not in (True, False, *slot.choices):
            message = f"'{text}' is not an answer to this question.{suggestion(text, options)}"
            yield Problem("unknown_choice", message, variant.path("answers", text))


def _check_form(variant: Variant) -> Iterator[Problem]:
    does = variant.does
    checker = variant.flow.backends.get(does.check or "")
    if checker and not checker.read_only:
        message = f"'{does.check}' must be 'read_only', since it is asked while the caller speaks."
        yield Problem("bad_value", message, variant.path("check"))
    if does.form[first := next(iter(does.form))].when is not None:
        message = "A form always needs its first variable."
        yield Problem("misplaced_field", message, variant.path("form", first, "when"))
    if does.initiative != "user":
        return
    if not does.opening:
        message = "User initiative needs an 'opening' question."
        yield Problem("missing_field", message, variant.path("initiative"))
    for name in does.form:
        slot = variant.flow.variables.get(name)
        if slot and slot.type in ("text", "boolean"):
            message = f"'{name}' ({slot.type}) needs its own question. Use mixed initiative."
            yield Problem("bad_value", message, variant.path("initiative"))
