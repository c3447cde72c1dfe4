"""Builds a back end's request from a call's variables, and reads its answer into them."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.flow.expressions import template
from dialogue_apps.flow.variants import Variant


def build_request(variant: Variant, values: Mapping[str, Any]) -> BackendRequest:
    flow, name = variant.flow, variant.does.call or ""
    url = template(flow.backends[name].url, flow.language)
    fields = {
        field: template(source, flow.language).evaluate(values)
        if isinstance(source, str)
        else source
        for field, source in variant.does.send.items()
    }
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
