"""The WebSocket of a hosted call."""

import asyncio
import time

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from accounts.keys import Grant, bearer_token
from dialogue_apps.calls.models import Call
from dialogue_apps.calls.requests import Request, fingerprint
from dialogue_apps.calls.streaming import StreamedCall
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.channels import messages
from dialogue_apps.channels.grants import Grants
from dialogue_apps.channels.http import PREFIX, checked_call_id
from dialogue_apps.channels.line import Line, receive, refuse
from dialogue_apps.engine.inputs import Start
from dialogue_apps.engine.outputs import Refused

_SECONDS_TO_START = 10


def stream_route(switchboard: Switchboard, grants: Grants) -> WebSocketRoute:
    async def endpoint(socket: WebSocket) -> None:
        await socket.accept()
        try:
            if (start := await _start_message(socket)) is None:
                return
            call = StreamedCall(switchboard, await _start_request(socket, start, grants))
            opening, timing, strategy = await call.open(start.strategy)
        except Refused as refusal:
            await refuse(socket, refusal)
            return
        try:
            await Line(socket, call, opening, timing, strategy).run()
        finally:
            await call.finish_notes()

    return WebSocketRoute(PREFIX + "calls/{id}/stream", endpoint)


async def _start_message(socket: WebSocket) -> messages.Start | None:
    try:
        content = await asyncio.wait_for(receive(socket), _SECONDS_TO_START)
    except TimeoutError:
        raise Refused("invalid_request", f"Send 'start' within {_SECONDS_TO_START} s.") from None
    if content is None:
        return None
    if not isinstance(start := messages.parse_message(content), messages.Start):
        raise Refused("invalid_request", "The first message must be 'start'.")
    return start


async def _start_request(socket: WebSocket, start: messages.Start, grants: Grants) -> Request:
    """No cookie opens a stream, so another site's page gains nothing by connecting."""
    token = start.key or bearer_token(socket.headers.get("authorization", ""))
    grant = await grants.check(token, socket.path_params["app"], socket.path_params["id"])
    _check_allowed(start, grant)
    is_staged = grant.channel == Call.Channel.STUDY or start.strategy is not None
    return Request(
        environment_id=grant.environment_id,
        call=checked_call_id(socket.path_params["id"]),
        key="start",
        given=Start(time.time(), start.context or {}, is_staged),
        fingerprint=fingerprint(start.model_dump(exclude={"key"})),
        sandbox=grant.sandbox,
        channel=grant.channel,
        caller=start.caller,
    )


def _check_allowed(start: messages.Start, grant: Grant) -> None:
    if start.strategy and not grant.sandbox:
        raise Refused("invalid_request", "strategy: Only a test key may choose the strategy.")
    if grant.channel == Call.Channel.STUDY and (start.strategy or start.caller or start.context):
        raise Refused("invalid_request", "A study's call takes no strategy, caller or context.")
