"""The call API: thin Starlette routes in front of the switchboard."""

import re
import secrets
import time
from dataclasses import dataclass
from http import HTTPMethod

from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from accounts.keys import bearer_token
from dialogue_apps.calls.callbacks import call_of_caller
from dialogue_apps.calls.requests import Request, fingerprint
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.channels import answers, bodies, traffic
from dialogue_apps.channels.errors import CALL_ID_RULE, HEADERS, STATUSES, error_body
from dialogue_apps.channels.grants import Grants
from dialogue_apps.channels.parsing import MAX_BODY_BYTES, parse_body
from dialogue_apps.engine.outputs import Refused

PREFIX = "/api/v1/apps/{app}/"
_CALL_ID = re.compile(bodies.CALL_ID_PATTERN)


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


def checked_call_id(call: str) -> str:
    if not _CALL_ID.fullmatch(call):
        raise Refused("invalid_request", CALL_ID_RULE + ".")
    return call


def refusal_response(refusal: Refused) -> Response:
    status = STATUSES[refusal.code]
    return JSONResponse(error_body(refusal), status, HEADERS.get(status))


class CallApi:
    def __init__(self, switchboard: Switchboard, grants: Grants) -> None:
        self._switchboard, self._grants = switchboard, grants

    def routes(self) -> list[Route]:
        return [self._route(operation) for operation in OPERATIONS]

    def _route(self, operation: Operation) -> Route:
        async def endpoint(http: HttpRequest) -> Response:
            started, status = time.perf_counter(), 500
            try:
                response = await respond(http)
                status = response.status_code
                return response
            finally:
                traffic.requests(operation.name, status).observe(time.perf_counter() - started)

        async def respond(http: HttpRequest) -> Response:
            try:
                if http.method != "POST":
                    raise Refused("method_not_allowed", f"Use POST here, not {http.method}.")
                answer = await self._switchboard.submit(await self._translate(http, operation))
            except Refused as refusal:
                return refusal_response(refusal)
            return Response(answer, media_type="application/json")

        return Route(PREFIX + operation.path, endpoint, methods=list(HTTPMethod))

    async def _translate(self, http: HttpRequest, operation: Operation) -> Request:
        token = bearer_token(http.headers.get("authorization", ""))
        grant = await self._grants.check(token, http.path_params["app"])
        body = parse_body(await _read(http), operation.body)
        digest, now = fingerprint(body.model_dump(exclude_defaults=True)), time.time()
        key = body.request_key(digest)
        if isinstance(body, bodies.CallerRewardBody):
            at = body.at.timestamp() if body.at else None
            read = self._switchboard.store.read
            call = await read(call_of_caller, grant.environment_id, body.caller, key, at)
        else:
            call = http.path_params.get("id") or getattr(body, "id", None) or _new_call_id()
        return Request(
            environment_id=grant.environment_id,
            call=checked_call_id(call),
            key=key,
            given=body.as_input(now),
            fingerprint=digest,
            sandbox=grant.sandbox,
            channel=grant.channel,
            caller=getattr(body, "caller", None),
            turn=getattr(body, "turn", None),
        )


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
