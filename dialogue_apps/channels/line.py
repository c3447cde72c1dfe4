"""Runs the Scheduler over a WebSocket, for any service. It needs no Django."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import orjson
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from dialogue_apps.channels import traffic
from dialogue_apps.channels.errors import error_body
from dialogue_apps.channels.messages import HangUp, InTurn, Message, Partial, parse_message
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.floor import Scheduler
from dialogue_apps.scheduler.service import Opening, Service
from dialogue_apps.scheduler.strategies import Strategy

MESSAGES_PER_SECOND = 100
BURST = 1_000

logger = logging.getLogger(__name__)


class Line:
    """Messages and timers take turns under one lock, so a turn is committed exactly once."""

    def __init__(
        self,
        socket: WebSocket,
        service: Service,
        opening: Opening,
        timing: Timing,
        strategy: Strategy,
    ) -> None:
        self._socket, self._service = socket, service
        self._epoch = time.time() - time.monotonic()
        self._outbox: list[dict[str, Any]] = []
        self._scheduler = Scheduler(
            service, opening, timing, strategy, self._outbox.append, self._now
        )
        self._lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._ticks: set[asyncio.Task[None]] = set()
        self._allowance_at = 0.0
        self._is_open = True

    async def run(self) -> None:
        """Until the call ends or the socket drops. Words not yet committed are then forgotten."""
        traffic.OPEN_STREAMS.inc()
        try:
            await self._in_turn(asyncio.sleep(0))
            while self._is_open and (content := await receive(self._socket)) is not None:
                await self._in_turn(self._take(content, self._now()))
        finally:
            traffic.OPEN_STREAMS.dec()
            self._is_open = False
            if self._timer:
                self._timer.cancel()
            await asyncio.gather(*self._ticks)

    def _now(self) -> float:
        return self._epoch + time.monotonic()

    async def _take(self, content: bytes, at: float) -> None:
        self._allowance_at = max(self._allowance_at, at) + 1 / MESSAGES_PER_SECOND
        if self._allowance_at > at + BURST / MESSAGES_PER_SECOND:
            raise Refused("limit_reached", f"Send at most {MESSAGES_PER_SECOND} messages a second.")
        if not self._is_open or (message := self._understand(content)) is None:
            return
        if type(message) is Partial:
            traffic.MICRO_TURNS.inc()
        elif isinstance(message, HangUp):
            await self._service.hang_up()
            self._scheduler.is_over = True
        await message.deliver(self._scheduler, at)

    def _understand(self, content: bytes) -> Message | None:
        """A bad message changes nothing, and the call goes on."""
        try:
            message = parse_message(content)
            if isinstance(message, InTurn):
                message.check_turn(self._scheduler)
        except Refused as refusal:
            self._outbox.append({"type": "error", **error_body(refusal)})
            return None
        return message

    async def _tick(self) -> None:
        if self._is_open:
            await self._scheduler.tick(self._now())

    async def _in_turn(self, action: Awaitable[None]) -> None:
        async with self._lock:
            try:
                await action
                await self._flush()
            except Refused as refusal:
                self._is_open = False
                await refuse(self._socket, refusal)
            except Exception:
                logger.exception("A streamed call has failed.")
                self._is_open = False
                await close(self._socket, status.WS_1011_INTERNAL_ERROR)

    async def _flush(self) -> None:
        for message in self._outbox:
            await send(self._socket, message)
        self._outbox.clear()
        if self._timer:
            self._timer.cancel()
        if self._scheduler.is_over:
            self._is_open = False
            await close(self._socket, status.WS_1000_NORMAL_CLOSURE)
        elif self._is_open:
            # The loop rounds to milliseconds, and a tick that comes early is wasted.
            delay = self._scheduler.deadline - self._now() + 0.001
            self._timer = asyncio.get_running_loop().call_later(delay, self._start_tick)

    def _start_tick(self) -> None:
        task = asyncio.create_task(self._in_turn(self._tick()))
        self._ticks.add(task)
        task.add_done_callback(self._ticks.discard)


async def receive(socket: WebSocket) -> bytes | None:
    """None once the socket has closed."""
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        return None
    return event.get("bytes") or (event.get("text") or "").encode()


async def send(socket: WebSocket, message: dict[str, Any]) -> None:
    if _is_connected(socket):
        with suppress(WebSocketDisconnect):
            await socket.send_text(orjson.dumps(message).decode())


async def close(socket: WebSocket, code: int) -> None:
    if _is_connected(socket):
        with suppress(WebSocketDisconnect):
            await socket.close(code)


async def refuse(socket: WebSocket, refusal: Refused) -> None:
    await send(socket, {"type": "error", **error_body(refusal)})
    may_retry = refusal.code == "unavailable"
    await close(
        socket, status.WS_1013_TRY_AGAIN_LATER if may_retry else status.WS_1008_POLICY_VIOLATION
    )


def _is_connected(socket: WebSocket) -> bool:
    return socket.client_state == socket.application_state == WebSocketState.CONNECTED
