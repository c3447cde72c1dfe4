"""A call in memory, as a service for the Scheduler. Nothing in it ever waits."""

from collections.abc import Coroutine
from typing import Any

from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import BackendResult, BargeIn, Speech, Turn, WentOn
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.engine.script import Script
from dialogue_apps.scheduler.probing import Prober
from dialogue_apps.scheduler.service import UNKNOWN, Probe, Reply, Service


class MemoryService(Service):
    def __init__(self, call: Conversation, script: Script, *, probes: bool = True) -> None:
        """A timer that nothing learns from runs quicker without `probes`."""
        self._call, self._script, self._probes = call, script, probes
        self._prober: Prober | None = None

    async def probe(self, speech: Speech) -> Probe:
        if not self._probes:
            return UNKNOWN
        if self._prober is None:
            self._prober = Prober(self._script, self._call.state, self._call.policy, self._ask)
        return await self._prober.probe(speech)

    async def commit(self, turn: Turn) -> Reply:
        prober, self._prober = self._prober, None
        return self._call.send(prober.with_reading(turn) if prober else turn).reply()

    async def note(self, event: WentOn | BargeIn) -> None:
        self._call.send(event)

    async def _ask(self, request: BackendRequest) -> BackendResult:
        return self._call.call_backend(request, self._call.state.at)


def run_now(coroutine: Coroutine[Any, Any, None]) -> None:
    """Runs a coroutine that never suspends, with no event loop."""
    try:
        coroutine.send(None)
    except StopIteration:
        return
    raise RuntimeError("A simulated call tried to wait.")
