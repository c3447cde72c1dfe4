"""Builds a back end's request from a call's variables, and reads its answer into them."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.engine.state import Question
from dialogue_apps.flow.expressions import template
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.variants import Variant


class Objection(NamedTuple):
    say: str
    ask_again: Collection[str]


def build_request(variant: Variant, values: Mapping[str, Any]) -> BackendRequest:
    fields = {
        field: template(source, variant.flow.language).evaluate(values)
        if isinstance(source, str)
        else source
        for field, source in variant.does.send.items()
    }
    return _request(variant.flow, variant.does.call or "", values, fields)


def build_check(variant: Variant, values: dict[str, Any], question: Question) -> BackendRequest:
    """A form's `check` gets each of its variables, null until it is heard."""
    fields = dict.fromkeys(variant.does.form) | question.heard | dict.fromkeys(question.unneeded)
    return _request(variant.flow, variant.does.check or "", values | fields, fields)


def read_objection(variant: Variant, result: BackendResult) -> Objection | None:
    """Raises ValueError if the check failed, or its answer has the wrong shape."""
    if result.failure is not None:
        raise ValueError(result.failure)
    data, form = {} if result.data is None else result.data, variant.does.form
    if not isinstance(data, dict) or not isinstance(say := data.get("objection") or "", str):
        raise ValueError("The answer must be an object, whose 'objection' is text or null.")
    names = data.get("ask_again") or list(form)
    if not isinstance(names, list) or not all(str(name) in form for name in names):
        raise ValueError("The answer's 'ask_again' must list variables of the form.")
    return Objection(say, form if variant.does.initiative == "user" else names) if say else None


def _request(
    flow: Flow, name: str, values: Mapping[str, Any], fields: dict[str, Any]
) -> BackendRequest:
    url = template(flow.backends[name].url, flow.language)
    escaped = {variable: _escape(values[variable]) for variable in url.reads}
    return BackendRequest(name, url.render(escaped), fields)


def read_result(variant: Variant, data: Any) -> dict[str, Any]:
    """The variables to save. Raises ValueError if the answer lacks one or has the wrong type."""
    saved = {}
    for name, path in variant.does.save.items():
        try:
            saved[name] = variant.flow.variables[name].accept(_follow(data, path))
        except (LookupError, TypeError):
            raise ValueError(f"The answer has no '{path}'.") from None
        except ValueError as error:
            raise ValueError(f"The answer's '{path}' does not fit '{name}'. {error}") from None
    return saved


def _follow(data: Any, path: str) -> Any:
    for part in filter(None, path.split(".")):
        data = data[int(part)] if isinstance(data, list) and part.isdecimal() else data[part]
    return data


def _escape(value: Any) -> Any:
    """A caller's words must stay one piece of the address, even if they are `..` or hold `?`."""
    if isinstance(value, dict):
        return {name: _escape(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_escape(inner) for inner in value]
    if isinstance(value, str):
        return quote(value, safe="") if value.strip(".") else "%2E" * len(value)
    return value
