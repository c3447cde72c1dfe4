"""From JSON that a client sent to a checked body."""

import re
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from dialogue_apps.channels.errors import invalid_body
from dialogue_apps.engine.outputs import Refused

Model = TypeVar("Model", bound=BaseModel)

MAX_BODY_BYTES = 65_536
MAX_NESTING = 16
_NOT_FINITE = re.compile(rb'"([^"\\]{1,50})"\s*:\s*-?(NaN|Infinity|\d[\d.]*[eE]\+?\d{3,})')


def parse_body(content: bytes, model: type[Model]) -> Model:
    return checked(parse_json(content), model)


def parse_json(content: bytes) -> Any:
    if len(content) > MAX_BODY_BYTES:
        raise Refused("body_too_large", f"The body is over {MAX_BODY_BYTES:,} bytes.")
    try:
        data = orjson.loads(content or b"{}")
    except orjson.JSONDecodeError as error:
        if found := _NOT_FINITE.search(content):
            field = found[1].decode(errors="replace")
            message = f"{field}: It must be a finite number, not NaN or infinite."
            raise Refused("invalid_request", message) from None
        message = f"The body is not valid JSON: {error.msg}, at character {error.pos}."
        raise Refused("malformed_json", message) from None
    if content.count(b"{") + content.count(b"[") > MAX_NESTING and _depth_exceeds(
        data, MAX_NESTING
    ):
        raise Refused("invalid_request", f"The body is nested more than {MAX_NESTING} deep.")
    return data


def checked(data: Any, model: type[Model]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        raise invalid_body(invalid, model) from None


def _depth_exceeds(value: object, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(_depth_exceeds(item, limit - 1) for item in inner)
