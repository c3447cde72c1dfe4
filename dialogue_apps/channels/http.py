"""The call API: thin Starlette routes in front of the switchboard."""

import re
import secrets
import time
from dataclasses import dataclass
from http import HTTPMethod
from typing import TypeVar

import orjson
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from accounts.keys import Grant, bearer_token, find_grant
from dialogue_apps.calls.callbacks import call_of_caller
from dialogue_apps.calls.requests import Request, fingerprint
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.channels import answers, bodies
from dialogue_apps.channels.errors import CALL_ID_RULE, HEADERS, STATUSES, error_body, invalid_body
from dialogue_apps.engine.outputs import Refused

Model = TypeVar("Model", bound=BaseModel)

PREFIX = "/api/v1/apps/{app}/"
MAX_BODY_BYTES = 65_536
MAX_NESTING = 16
_GRANT_SECONDS = 5
_CALL_ID = re.compile(bodies.CALL_ID_PATTERN)
_NOT_FINITE = re.compile(rb'"([^"\\]{1,50})"\s*:\s*-?(NaN|Infinity|\d[\d.]*[eE]\+?\d{3,})')


@dataclass(frozen=True)
class Operation:
    path: str
    name: str
    summary: str
    body: type[bodies.Body]
    answer: type[answers.Shape]


OPERATIONS = (
    Operation("calls", "start_call", "Start a call", bodies.StartBody, answers.Reply),
    Operation("calls/{id}/turns", "take_turn", "Send a turn", bodies.TurnBody, answers.Reply),
    Operation(
        "calls/{id}/decisions",
        "decide",
        "Ask which alternative to play",
        bodies.DecisionBody,
        answers.Decision,
    ),
    Operation(
        "calls/{id}/rewards", "reward", "Give a reward", bodies.RewardBody, answers.Acknowledgement
    ),
    Operation(
        "rewards",
        "reward_caller",
        "Give a reward to a caller's latest call",
        bodies.CallerRewardBody,
        answers.Acknowledgement,
    ),
    Operation("calls/{id}/end", "end_call", "End a call", bodies.EndBody, answers.Ending),
)


def check_grant(grant: Grant | None, app: str) -> Grant:
    if grant is None:
        raise Refused("unauthorized", "Send a valid API key as 'Authorization: Bearer KEY'.")
    if grant.app != app:
        raise Refused("unknown_app", f"Unknown app '{app[:64]}': this key is for '{grant.app}'.")
    return grant


def refusal_response(refusal: Refused) -> Response:
    status = STATUSES[refusal.code]
    return JSONResponse(error_body(refusal), status, HEADERS.get(status))


class CallApi:
    def __init__(self, switchboard: Switchboard) -> None:
        self._switchboard = switchboard
        self._grants: dict[str, Grant] = {}
        self._grants_expire = 0.0

    def routes(self) -> list[Route]:
        return [self._route(operation) for operation in OPERATIONS]

    def _route(self, operation: Operation) -> Route:
        async def endpoint(http: HttpRequest) -> Response:
            try:
                if http.method != "POST":
                    raise Refused("method_not_allowed", f"Use POST here, not {http.method}.")
                answer = await self._switchboard.submit(await self._translate(http, operation))
            except Refused as refusal:
                return refusal_response(refusal)
            return Response(answer, media_type="application/json")

        return Route(PREFIX + operation.path, endpoint, methods=list(HTTPMethod))

    async def _translate(self, http: HttpRequest, operation: Operation) -> Request:
        grant = check_grant(await self._grant(http), http.path_params["app"])
        body = parse_body(await _read(http), operation.body)
        digest, now = fingerprint(body.model_dump(exclude_defaults=True)), time.time()
        key = body.request_key(digest)
        if isinstance(body, bodies.CallerRewardBody):
            at = body.at.timestamp() if body.at else None
            read = self._switchboard.store.read
            call = await read(call_of_caller, grant.environment_id, body.caller, key, at)
        else:
            call = http.path_params.get("id") or getattr(body, "id", None) or _new_call_id()
        if not _CALL_ID.fullmatch(call):
            raise Refused("invalid_request", CALL_ID_RULE + ".")
        return Request(
            environment_id=grant.environment_id,
            call=call,
            key=key,
            given=body.as_input(now),
            fingerprint=digest,
            sandbox=grant.sandbox,
            channel=grant.channel,
            caller=getattr(body, "caller", None),
            turn=getattr(body, "turn", None),
        )

    async def _grant(self, http: HttpRequest) -> Grant | None:
        token = bearer_token(http.headers.get("authorization", ""))
        if (now := time.monotonic()) > self._grants_expire:
            self._grants, self._grants_expire = {}, now + _GRANT_SECONDS
        grant = self._grants.get(token)
        if grant is None and (grant := await self._switchboard.store.read(find_grant, token)):
            self._grants[token] = grant
        return grant


def _new_call_id() -> str:
    """Ids that sort by time keep the index's writes together."""
    return f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(8)}"


async def _read(http: HttpRequest) -> bytes:
    """Stops once the body is over the limit."""
    content = b""
    try:
        async for chunk in http.stream():
            content += chunk
            if len(content) > MAX_BODY_BYTES:
                break
    except ClientDisconnect:
        raise Refused("malformed_json", "The body was cut short.") from None
    return content


def parse_body(content: bytes, model: type[Model]) -> Model:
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
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        raise invalid_body(invalid, model) from None


def _depth_exceeds(value: object, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(_depth_exceeds(item, limit - 1) for item in inner)
