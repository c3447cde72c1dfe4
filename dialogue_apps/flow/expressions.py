"""Prompt templates and conditions: Liquid, cut down to what is bounded and has no clock."""

import re
from collections.abc import Callable, Mapping, Sized
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any

from liquid import Environment, RenderContext
from liquid.exceptions import LiquidError
from liquid.filter import with_context

from dialogue_apps.flow.fields import MAX_TEXT
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.language.slots import speak

BUILT_IN_VARIABLES = ("now", "today", "hour", "weekday")

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_REMOVED_TAGS = ("include", "render", "tablerow", "increment", "decrement", "liquid")
_FILTERS = """abs append at_least at_most capitalize ceil default divided_by downcase first floor
    join last lstrip map minus modulo plus prepend remove replace reverse round rstrip size slice
    sort split strip sum times truncate truncatewords uniq upcase where"""
_RANGE = re.compile(r"\{[{%][^}]*\([^()'\"}]*\.\.")
_REMEMBERED_OUTCOMES = 16
_HARMLESS = re.compile(r"\D{0,40}")
"""Values that may stay in memory: short ones, and no number, which might be a secret."""
_LONE_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class ExpressionError(Exception):
    """A template that cannot be read, or that fails on a call's values."""


class _Liquid(Environment):
    loop_iteration_limit = 1_000
    local_namespace_limit = 100_000
    output_stream_limit = 4 * MAX_TEXT
    logical_not_operator = True
    logical_parentheses = True


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    """Liquid limits the output only; a chain of filters could grow without bound before it."""

    @wraps(function)
    def bounded(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        too_long = isinstance(result, Sized) and len(result) > MAX_TEXT
        if too_long or (isinstance(result, int) and result.bit_length() > 128):
            raise OverflowError
        return result

    return bounded


def _format_date(value: object, pattern: str) -> str:
    if not isinstance(value, str) or not value:
        return ""
    is_time = value[2:3] == ":"
    return datetime.fromisoformat(f"2000-01-01T{value}" if is_time else value).strftime(pattern)


def _speaker(language: str) -> Callable[..., str]:
    @with_context
    def spoken(value: object, unit: str = "", *, context: RenderContext) -> str:
        """A date in another year says its year, and `spoken: "duration"` reads out seconds."""
        if not isinstance(value, str | int | float | dict):
            return ""
        stamp = context.globals.get("now")
        now = datetime.fromisoformat(stamp) if isinstance(stamp, str) else None
        return speak(value, language, now=now, slot_type="duration" if unit == "duration" else None)

    return spoken


@lru_cache
def _environment(language: str) -> Environment:
    environment = _Liquid()
    for tag in _REMOVED_TAGS:
        del environment.tags[tag]
    filters = {name: environment.filters[name] for name in _FILTERS.split()}
    filters["date"] = _format_date
    filters["spoken"] = _speaker(language)
    environment.filters = {name: _bounded(function) for name, function in filters.items()}
    return environment


class Template:
    """Text with Liquid in it. `reads` names the variables that it needs."""

    def __init__(self, source: str, language: str) -> None:
        self.source = source
        self.reads: frozenset[str] = frozenset()
        self._parsed = None
        self._outcomes: dict[str, bool] = {}
        if "{{" not in source and "{%" not in source:
            return
        if _RANGE.search(source):
            raise ExpressionError("Ranges such as (1..9) are not allowed.")
        environment = _environment(language)
        try:
            self._parsed = environment.from_string(source)
            analysis = self._parsed.analyze(include_partials=False)
        except LiquidError as error:
            raise ExpressionError(f"This is not valid Liquid: {error.message}.") from None
        except RecursionError:
            raise ExpressionError("The expression is nested too deeply.") from None
        for name in analysis.filters.keys() - environment.filters.keys():
            hint = suggestion(name, environment.filters)
            raise ExpressionError(f"There is no filter '{name}'.{hint}")
        self.reads = frozenset(analysis.globals)

    def render(self, values: Mapping[str, Any]) -> str:
        if self._parsed is None:
            return self.source
        try:
            return self._parsed.render(
                {name: values.get(name) for name in ("now", *self.reads)}
            ).strip()
        except (LiquidError, ArithmeticError, ValueError, TypeError, RecursionError) as error:
            # The library's message may quote a value, which may be sensitive.
            raise ExpressionError(f"The template failed ({type(error).__name__}).") from error

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """As `render`, except that a lone `{{ variable }}` keeps its type."""
        lone = _LONE_VARIABLE.fullmatch(self.source)
        return values.get(lone[1]) if lone and self.reads else self.render(values)

    def holds(self, values: Mapping[str, Any]) -> bool:
        """Forms test their conditions at every partial result, mostly on the same few values."""
        read = repr([values.get(name) for name in self.reads])
        if (outcome := self._outcomes.get(read)) is None:
            outcome = bool(self.render(values))
            if _HARMLESS.fullmatch(read) and len(self._outcomes) < _REMEMBERED_OUTCOMES:
                self._outcomes[read] = outcome
        return outcome


@lru_cache(maxsize=50_000)
def template(source: str, language: str = "en") -> Template:
    return Template(source, language)


def condition(source: str) -> Template:
    if "%}" in source or "{{" in source or "{%" in source:
        raise ExpressionError("Write a condition without braces, as in: plan == 'pro'.")
    return template(f"{{% if {source} %}}1{{% endif %}}")


def clock_variables(now: datetime) -> dict[str, Any]:
    """The built-in variables, from the local time in the app's time zone."""
    stamp = now.isoformat()
    return {
        "now": stamp[:16],
        "today": stamp[:10],
        "hour": now.hour,
        "weekday": WEEKDAYS[now.weekday()],
    }
