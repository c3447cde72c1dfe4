"""Checks that a name, or every name in a template, is declared."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from dialogue_apps.flow.expressions import (
    BUILT_IN_VARIABLES,
    WEEKDAYS,
    ExpressionError,
    clock_variables,
    condition,
    template,
)
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import Path, Problem, suggestion

_COMPARISON = re.compile(r"""(?<![\w.])(\w+)\s*[=!]=\s*['"]([^'"]+)['"]""")
_NUMBER_COMPARISON = re.compile(r"(?<![\w.])(\w+)\s*[=!]=\s*(\d+)")
_CLOCK = clock_variables(datetime(2030, 3, 15, tzinfo=UTC))
_SAMPLES: dict[str, Any] = {
    "boolean": True,
    "number": 7,
    "ordinal": 7,
    "duration": 7,
    "choice": "7",
    "digits": "7",
    "text": "7",
    "date": "2030-03-15",
    "time": "18:35",
    "datetime": "2030-03-15T18:35",
    "time_range": {"start": "14:00", "end": "16:00"},
}


def check_name(what: str, name: str | None, known: Collection[str], at: Path) -> Iterator[Problem]:
    if name is not None and name not in known:
        code = "unknown_" + what.replace(" ", "")
        yield Problem(code, f"There is no {what} '{name}'.{suggestion(name, known)}", at)


def check_template(flow: Flow, source: str, at: Path) -> Iterator[Problem]:
    try:
        yield from _check_reads(flow, template(source, flow.language).reads, at)
    except ExpressionError as error:
        yield Problem("bad_template", str(error), at)


def check_condition(flow: Flow, source: str, at: Path) -> Iterator[Problem]:
    try:
        parsed = condition(source)
    except ExpressionError as error:
        yield Problem("bad_condition", str(error), at)
        return
    yield from _check_reads(flow, parsed.reads, at)
    types = {name: flow.variables[name].type for name in parsed.reads & flow.variables.keys()}
    for name, text in _COMPARISON.findall(source):
        if types.get(name) == "choice":
            yield from check_name("choice", text, flow.variables[name].choices, at)
        elif name == "weekday":
            yield from check_name("weekday", text, WEEKDAYS, at)
        elif types.get(name) in ("boolean", "number", "ordinal", "duration"):
            message = f"'{name}' is a {types[name]}, so it never equals the text '{text}'."
            yield Problem("bad_condition", message, at)
    for name, number in _NUMBER_COMPARISON.findall(source):
        if types.get(name) in ("digits", "text", "choice"):
            message = (
                f"'{name}' holds text, so it never equals a number. Write '{number}' in quotes."
            )
            yield Problem("bad_condition", message, at)
    try:
        parsed.holds(_CLOCK | {name: _SAMPLES.get(kind) for name, kind in types.items()})
    except ExpressionError:
        yield Problem("bad_condition", "The condition compares values of different types.", at)


def _check_reads(flow: Flow, reads: frozenset[str], at: Path) -> Iterator[Problem]:
    for name in sorted(reads):
        if name not in flow.variables:
            yield from check_name("variable", name, [*flow.variables, *BUILT_IN_VARIABLES], at)
