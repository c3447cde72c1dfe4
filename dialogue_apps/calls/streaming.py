"""A hosted call, as the service that the Scheduler probes and commits to."""

import asyncio
import logging
import secrets
import time
from dataclasses import replace

import orjson

from dialogue_apps.calls.records import Record
from dialogue_apps.calls.requests import Request, fingerprint
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.engine import inputs
from dialogue_apps.engine.outputs import BackendRequest, Refused
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.streaming import listen, timing_of
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.probing import Prober
from dialogue_apps.scheduler.service import PROBE_SECONDS, Opening, Probe, Reply, Service
from dialogue_apps.scheduler.strategies import Strategy, strategy_for

logger = logging.getLogger(__name__)


class StreamedCall(Service):
    _record: Record
    _script: Script

    def __init__(self, switchboard: Switchboard, start: Request) -> None:
        self._switchboard, self._socket = switchboard, secrets.token_hex(8)
        self._start = replace(start, socket=self._socket)
        self._prober: Prober | None = None
        self._backend_is_slow = False
        self._turn = 0
        self._notes: set[asyncio.Task[None]] = set()

    async def open(self, wanted: str | None = None) -> tuple[Opening, Timing, Strategy]:
        """Starts the call, or takes it up where it was left. `wanted` names a strategy to try."""
        record = await self._switchboard.look_up(self._start, afresh=True)
        if not isinstance(record.program, Script):
            raise Refused("no_flow", "This app has no flow, so it cannot be streamed.")
        is_staged = isinstance(self._start.given, inputs.Start) and self._start.given.staged
        listening = listen(record.program, time.time(), self._socket, wanted, staged=is_staged)
        if record.id is None:
            await self._switchboard.submit(self._start)
        if not record.state.ended:
            await self._submit(f"stream:{self._socket}", listening)
        record = await self._catch_up()
        state, script = record.state, self._script
        reply = orjson.loads(record.answer(f"turn:{state.turn}" if state.turn else "start") or "{}")
        if state.ended and not reply.get("ended"):
            raise Refused("call_ended", f"The call has ended ({state.ended}).")
        timing = timing_of(script, state)
        policy = await self._switchboard.scheduler_policy(record)
        strategy = strategy_for(timing, policy, None if state.turn or is_staged else state.seed)
        elapsed = time.time() - state.started_at
        return Opening(reply, state.turn + 1, elapsed, script.flow.language), timing, strategy

    async def probe(self, speech: inputs.Speech) -> Probe:
        if self._prober is None:
            record = self._record
            if not record.state.is_listening:
                raise Refused("call_ended", "The call has ended, or moved on without this socket.")
            self._prober = Prober(self._script, record.state, record.policy, self._ask_backend)
        return await self._prober.probe(speech)

    async def commit(self, turn: inputs.Turn) -> Reply:
        await self.finish_notes()
        number = self._turn + 1
        said = turn.hypotheses if isinstance(turn, inputs.Speech) else getattr(turn, "digits", "")
        digest = fingerprint({"streamed": repr(said)})
        turn = self._prober.with_reading(turn) if self._prober else turn
        reply: Reply = orjson.loads(await self._submit(f"turn:{number}", turn, digest, number))
        if not reply["ended"]:
            await self._catch_up()
        self._turn, self._prober, self._backend_is_slow = number, None, False
        return reply

    async def note(self, event: inputs.WentOn | inputs.BargeIn) -> None:
        """In the background, so that stopping a prompt does not wait for the database."""
        task = asyncio.create_task(self._log(event))
        self._notes.add(task)
        task.add_done_callback(self._notes.discard)

    async def finish_notes(self) -> None:
        if self._notes:
            await asyncio.wait(self._notes)

    async def hang_up(self) -> None:
        await self.finish_notes()
        await self._submit("hang_up", inputs.End(time.time()))

    async def _log(self, event: inputs.WentOn | inputs.BargeIn) -> None:
        name = "went_on" if isinstance(event, inputs.WentOn) else "barge_in"
        try:
            await self._submit(f"{name}:{event.turn}", event)
        except Refused as refusal:
            logger.warning("An overlap was not logged: %s", refusal)

    async def _submit(
        self, key: str, given: inputs.Input, digest: str = "", turn: int | None = None
    ) -> str:
        request = replace(self._start, key=key, given=given, fingerprint=digest, turn=turn)
        return await self._switchboard.submit(request)

    async def _catch_up(self) -> Record:
        record = self._record = await self._switchboard.look_up(self._start)
        assert isinstance(record.program, Script)
        self._script, self._turn = record.program, record.state.turn
        return record

    async def _ask_backend(self, request: BackendRequest) -> inputs.BackendResult:
        """A slow back end holds up one probe a turn, and the commit still waits for it."""
        if not self._backend_is_slow:
            try:
                async with asyncio.timeout(PROBE_SECONDS):
                    return await self._switchboard.ask_backend(self._record, self._start, request)
            except TimeoutError:
                self._backend_is_slow = True
        return inputs.BackendResult(time.time(), failure="Too slow for a probe.")
