"""Runs one request against one call, and commits what it did before answering."""

import time
from dataclasses import dataclass, replace

import orjson

from dialogue_apps.calls import diaries
from dialogue_apps.calls.backends import Backends
from dialogue_apps.calls.offers import Offers
from dialogue_apps.calls.records import EntryRow, Pending, Progress, Receipt, Record, Vault, Write
from dialogue_apps.calls.requests import Request, answer_to, holds_secret
from dialogue_apps.calls.secrecy import keyed_hash
from dialogue_apps.calls.store import Store
from dialogue_apps.engine.inputs import BackendResult, Decide, Expire, Input, Listen, Reward, Start
from dialogue_apps.engine.outputs import BackendRequest, Refused, Step
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.state import State
from dialogue_apps.engine.step import step
from dialogue_apps.examples.planner import serve
from dialogue_apps.flow.format import Backend

MAX_ENTRIES = 5_000
_COMMIT_ALLOWANCE = 5
"""Seconds, beyond a back end's timeout, that others wait for its result to be committed."""


class LostRace(Exception):
    """Another process wrote to the call first."""


@dataclass(slots=True)
class Exchange:
    store: Store
    backends: Backends
    offers: Offers
    record: Record
    request: Request

    async def run(self) -> str:
        self._check()
        return await self._finish(self._step(self.request.given))

    async def resume(self, pending: Pending, at: float) -> str:
        """Takes over from a process that called a back end and never logged the result."""
        so_far = Step(self.record.state, prompts=pending.prompts)
        unknown = BackendResult(at, failure="The result is unknown: the server stopped meanwhile.")
        return await self._finish(self._step(unknown, so_far))

    def _check(self) -> None:
        record, turn = self.record, self.request.turn
        if record.id and isinstance(self.request.given, Start):
            raise Refused("key_conflict", "A call with this id has already been opened.")
        if record.progress.entry_count >= MAX_ENTRIES and not isinstance(
            self.request.given, Expire
        ):
            raise Refused("limit_reached", f"A call takes at most {MAX_ENTRIES:,} requests.")
        if turn and self.request.socket not in (None, record.state.socket) and record.state.socket:
            raise Refused("call_moved", "The call has been taken up on another socket.")
        expected = record.state.turn + 1
        if self._is_in_flow(record.state) and turn not in (None, expected):
            raise Refused("turn_out_of_order", f"Turn {turn} is out of order: {expected} is next.")

    def _step(self, given: Input, earlier: Step | None = None) -> Step:
        record = self.record
        result = step(record.program, (earlier or record).state, given, record.policy)
        return result.after(earlier) if earlier else result

    def _is_in_flow(self, state: State) -> bool:
        return isinstance(self.record.program, Script) and not state.ended

    async def ask_backend(self, request: BackendRequest, key: str = "") -> BackendResult:
        backend, opening = self._backend(request), self.record.opening
        if backend.is_example:
            return await self._ask_example(request, read_only=backend.read_only)
        headers = {"Callwise-Call": opening.name}
        if self.request.sandbox:
            headers["Callwise-Sandbox"] = "true"
        if key:
            headers["Idempotency-Key"] = key
        return await self.backends.call(backend, request, headers)

    async def _ask_example(self, request: BackendRequest, *, read_only: bool) -> BackendResult:
        """Checks read the call's own copy of the diary. A change is checked again as it is made."""
        record, opening = self.record, self.record.opening
        owner = (opening.environment_id, opening.caller or opening.name)
        if not read_only:
            result, record.diary = await self.store.write(diaries.amend, *owner, request)
            return result
        if record.diary is None:
            record.diary = await self.store.read(diaries.read_diary, *owner)
        return serve(request, record.diary, time.time())[0]

    def _backend(self, request: BackendRequest) -> Backend:
        assert isinstance(self.record.program, Script)
        return self.record.program.flow.backends[request.backend]

    async def _finish(self, result: Step) -> str:
        while request := result.request:
            backend, key = self._backend(request), ""
            if not backend.read_only:
                deadline = result.state.at + backend.timeout + _COMMIT_ALLOWANCE
                await self._commit(result, Pending(self.request.key, deadline, result.prompts))
                result = replace(result, events=[])
                intent = f"{result.state.seed}:{self.record.progress.entry_count}"
                key = keyed_hash("idempotency", intent.encode())
            result = self._step(await self.ask_backend(request, key), result)
        return await self._commit(result) or ""

    async def _commit(self, result: Step, pending: Pending | None = None) -> str | None:
        record, request, state = self.record, self.request, result.state
        answer = logged = None if pending else answer_to(request, result)
        secrets = record.vault.answers
        if answer and holds_secret(result):
            logged = answer_to(request, result, masked=True)
            secrets = secrets | {request.key: answer}
        vault = Vault(state if self._is_in_flow(state) else None, pending, secrets)
        progress = self._progress(result)
        events = orjson.dumps(result.events).decode()
        entry = EntryRow(
            progress.entry_count, state.at, events, request.key, request.fingerprint, logged
        )
        offers: tuple[tuple[str, str], ...] = ()
        if isinstance(request.given, Decide):
            offers = await self.offers.unregistered(request.environment_id, request.given)
        write = Write(record.id, record.opening, progress, vault.seal(), entry, offers)
        call_id = await self.store.commit(write)
        if call_id is None:
            raise LostRace
        record.id, record.progress, record.state, record.vault = call_id, progress, state, vault
        record.receipts[request.key] = Receipt(request.fingerprint, logged)
        return answer

    def _progress(self, result: Step) -> Progress:
        before, state = self.record.progress, result.state
        ended_at = before.ended_at if state.ended == before.ending else state.at
        given = self.request.given
        # Our own reward comes once the wait is over, so counting it would lengthen the wait.
        is_late = before.ended_at and isinstance(given, Reward) and given.name != "no_callback"
        return Progress(
            entry_count=before.entry_count + 1,
            last_at=state.at,
            ended_at=ended_at if state.ended else None,
            ending=state.ended,
            outcome=state.outcome,
            reward_delay=state.at - (before.ended_at or 0) if is_late else before.reward_delay,
            streamed=bool(before.streamed) or isinstance(given, Listen),
        )
