"""How a refusal looks over HTTP."""

from typing import Any

from pydantic import BaseModel, ValidationError

from dialogue_apps.channels.bodies import CALL_ID_PATTERN
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.fields import KEYS_PATTERN, LABEL_PATTERN
from dialogue_apps.flow.problems import suggestion

STATUSES = {
    "malformed_json": 400,
    "unauthorized": 401,
    "unknown_app": 404,
    "unknown_call": 404,
    "unknown_point": 404,
    "unknown_alternative": 404,
    "unknown_snapshot": 404,
    "not_found": 404,
    "method_not_allowed": 405,
    "call_ended": 409,
    "control_conflict": 409,
    "hosted_call": 409,
    "key_conflict": 409,
    "limit_reached": 409,
    "no_flow": 409,
    "turn_out_of_order": 409,
    "version_changed": 409,
    "body_too_large": 413,
    "invalid_request": 422,
    "unknown_reward": 422,
    "unavailable": 503,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}, 503: {"Retry-After": "1"}}
CALL_ID_RULE = "A call id is 1 to 128 letters, digits or any of _ . : @ + = ~ -"
_PATTERNS = {
    CALL_ID_PATTERN: CALL_ID_RULE,
    LABEL_PATTERN: "It must be text on one line, and not empty",
    KEYS_PATTERN: "It must be made of the keys 0 to 9, * and #",
}


def error_body(refusal: Refused) -> dict[str, Any]:
    return {"error": {"code": refusal.code, "message": str(refusal)}}


def invalid_body(invalid: ValidationError, model: type[BaseModel]) -> Refused:
    """Names the field and the rule, never the value, which may be sensitive."""
    causes = []
    for error in invalid.errors(include_url=False, include_input=False)[:5]:
        where = ".".join(str(part)[:50] for part in error["loc"])
        message = error["msg"].removeprefix("Value error, ") + "."
        if error["type"] == "extra_forbidden":
            message = "There is no such field." + suggestion(where, model.model_fields)
        elif error["type"] == "string_pattern_mismatch":
            message = _PATTERNS[error["ctx"]["pattern"]] + "."
        elif error["type"] == "model_type":
            message = "Expected a JSON object."
        causes.append(f"{where}: {message}" if where else message)
    return Refused("invalid_request", " ".join(causes))
