"""The WebSocket of a hosted call."""

import asyncio
import time

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from accounts.keys import bearer_token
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
            if (request := await _start_request(socket, grants)) is None:
                return
            call = StreamedCall(switchboard, request)
            opening, timing, strategy = await call.open()
        except Refused as refusal:
            await refuse(socket, refusal)
            return
        try:
            await Line(socket, call, opening, timing, strategy).run()
        finally:
            await call.finish_notes()

    return WebSocketRoute(PREFIX + "calls/{id}/stream", endpoint)


async def _start_request(socket: WebSocket, grants: Grants) -> Request | None:
    """No cookie opens a stream, so another site's page gains nothing by connecting."""
    try:
        content = await asyncio.wait_for(receive(socket), _SECONDS_TO_START)
    except TimeoutError:
        raise Refused("invalid_request", f"Send 'start' within {_SECONDS_TO_START} s.") from None
    if content is None:
        return None
    if not isinstance(start := messages.parse_message(content), messages.Start):
        raise Refused("invalid_request", "The first message must be 'start'.")
    token = start.key or bearer_token(socket.headers.get("authorization", ""))
    grant = await grants.check(token, socket.path_params["app"])
    return Request(
        environment_id=grant.environment_id,
        call=checked_call_id(socket.path_params["id"]),
        key="start",
        given=Start(time.time(), start.context or {}),
        fingerprint=fingerprint(start.model_dump(exclude={"key"})),
        sandbox=grant.sandbox,
        channel=grant.channel,
        caller=start.caller,
    )
