"""The Scheduler for a service of your own. The guide is docs/own-service.md."""

import asyncio
import logging
from typing import Any

from starlette.websockets import WebSocket

from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.channels.line import Line
from dialogue_apps.engine.inputs import BargeIn, Keypad, Silence, Speech, Turn, WentOn
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.service import PROBE_SECONDS, UNKNOWN, Opening, Probe, Reply, Service
from dialogue_apps.scheduler.strategies import strategy_for

__all__ = ["Keypad", "Probe", "Service", "Silence", "Speech", "converse"]

logger = logging.getLogger(__name__)


async def converse(
    socket: WebSocket,
    service: Service,
    greeting: Reply,
    **settings: Any,
) -> None:
    """Runs one call on an accepted socket. `settings` are those of a flow's `turn_taking`."""
    timing = Timing(**{"strategy": "learned", **settings})
    strategy = strategy_for(timing, SchedulerPolicy())
    await Line(socket, _Guarded(service), Opening(greeting), timing, strategy).run()


class _Guarded(Service):
    """A probe that is slow or fails costs the rest of that turn's probes, and never the call."""

    def __init__(self, service: Service) -> None:
        self._service, self._is_failing = service, False

    async def probe(self, speech: Speech) -> Probe:
        if not self._is_failing:
            try:
                return await asyncio.wait_for(self._service.probe(speech), PROBE_SECONDS)
            except Exception:
                logger.exception("A probe failed, or took over %g s.", PROBE_SECONDS)
                self._is_failing = True
        return UNKNOWN

    async def commit(self, turn: Turn) -> Reply:
        self._is_failing = False
        return await self._service.commit(turn)

    async def note(self, event: WentOn | BargeIn) -> None:
        await self._service.note(event)

    async def hang_up(self) -> None:
        await self._service.hang_up()
