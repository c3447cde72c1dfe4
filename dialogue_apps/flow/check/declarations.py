"""Checks everything in a flow outside its modules' behaviour."""

import re
from collections.abc import Iterator

from dialogue_apps.flow.check.names import check_condition, check_name, check_template
from dialogue_apps.flow.expressions import BUILT_IN_VARIABLES
from dialogue_apps.flow.format import BUILT_IN_INTENTS, EXAMPLE_BACKEND, Flow
from dialogue_apps.flow.problems import Path, Problem
from dialogue_apps.flow.turn_taking import POINT
from dialogue_apps.flow.variables import NUMERIC_TYPES, Variable
from dialogue_apps.language.prompts import built_in_prompts, languages

MAX_INTENTS = 200
MAX_EXAMPLES = 5_000

_FIXED_HOST = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?([/?].*)?", re.DOTALL)
_RESERVED = (*BUILT_IN_VARIABLES, "true", "false", "nil", "null", "empty", "blank")
_TYPES_OF_FIELD = {
    "choices": ("choice",),
    "min": (*NUMERIC_TYPES, "digits"),
    "max": (*NUMERIC_TYPES, "digits"),
    "length": ("digits",),
    "prefer": ("date", "datetime"),
}


def check_declarations(flow: Flow) -> Iterator[Problem]:
    if flow.language.partition("-")[0] not in languages():
        message = f"There is no language '{flow.language}'. Choose from: {', '.join(languages())}."
        yield Problem("unknown_language", message, ("language",))
        return
    yield from check_name("module", flow.start, flow.modules, ("start",))
    if flow.exclude is not None:
        yield from check_condition(flow, flow.exclude, ("exclude",))
    for name, variable in flow.variables.items():
        yield from _check_variable(name, variable, ("variables", name))
    for name, text in flow.prompts.items():
        at: Path = ("prompts", name)
        yield from check_name("built-in prompt", name, built_in_prompts(flow.language), at)
        yield from check_template(flow, re.sub(r"\{\{\s*heard\s*\}\}", "", text), at)
    for name, backend in flow.backends.items():
        at = ("backends", name, "url")
        yield from check_template(flow, backend.url, at)
        if not (_FIXED_HOST.fullmatch(backend.url) or EXAMPLE_BACKEND.fullmatch(backend.url)):
            message = "Start with http:// or https:// and a fixed host, with no password in it."
            yield Problem("bad_value", message, at)
    yield from _check_intents(flow)
    yield from _check_defaults(flow)
    yield from _check_design_points(flow)


def _check_variable(name: str, variable: Variable, at: Path) -> Iterator[Problem]:
    if name in _RESERVED:
        yield Problem("reserved_name", f"'{name}' is built in. Choose another name.", at)
    for field, types in _TYPES_OF_FIELD.items():
        if field in variable.model_fields_set and variable.type not in types:
            message = f"A variable of type {variable.type} has no '{field}'."
            yield Problem("misplaced_field", message, (*at, field))
    if variable.type == "choice" and not variable.choices:
        yield Problem("missing_field", "A choice needs its 'choices'.", at)
    if variable.min is not None and variable.max is not None and variable.min > variable.max:
        yield Problem("bad_value", "'min' is above 'max'.", (*at, "min"))
    try:
        variable.accept(variable.default)
    except ValueError as error:
        yield Problem("bad_value", str(error), (*at, "default"))


def _check_intents(flow: Flow) -> Iterator[Problem]:
    if len(flow.intents) > MAX_INTENTS or sum(map(len, flow.intents.values())) > MAX_EXAMPLES:
        message = f"A flow holds at most {MAX_INTENTS} intents and {MAX_EXAMPLES:,} examples."
        yield Problem("too_large", message, ("intents",))
    for name, examples in flow.intents.items():
        if not any(examples):
            yield Problem("missing_field", "An intent needs an example.", ("intents", name))


def _check_defaults(flow: Flow) -> Iterator[Problem]:
    defaults = flow.defaults
    yield from check_name("module", defaults.on_fail, flow.modules, ("defaults", "on_fail"))
    for intent, target in defaults.intents.items():
        at = ("defaults", "intents", intent)
        yield from check_name("intent", intent, [*flow.intents, *BUILT_IN_INTENTS], at)
        yield from check_name("module", target, flow.modules, at)
    for key, target in defaults.keys.items():
        yield from check_name("module", target, flow.modules, ("defaults", "keys", key))


def _check_design_points(flow: Flow) -> Iterator[Problem]:
    if POINT in flow.modules:
        message = f"'{POINT}' is a built-in design point. Choose another name."
        yield Problem("reserved_name", message, ("modules", POINT))
    for default, timing in list(flow.turn_taking.alternatives.items())[:1]:
        if timing.cap:
            message = "The default, listed first, has no cap."
            yield Problem("misplaced_field", message, (POINT, "alternatives", default, "cap"))
    for name, module in flow.modules.items():
        at = ("modules", name)
        for field in ("context", "fresh", "aim"):
            if field in module.model_fields_set and not module.alternatives:
                message = f"'{field}' needs 'alternatives' beside it."
                yield Problem("misplaced_field", message, (*at, field))
        for position, variable in enumerate(module.context):
            if variable not in BUILT_IN_VARIABLES:
                yield from check_name(
                    "variable", variable, flow.variables, (*at, "context", position)
                )
        for default, alternative in list(module.alternatives.items())[:1]:
            for field in ("when", "cap"):
                if getattr(alternative, field) is not None:
                    message = "The default, listed first, must always be eligible and has no cap."
                    yield Problem("misplaced_field", message, (*at, "alternatives", default, field))
