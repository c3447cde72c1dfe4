"""The way into calls for every channel. Any number of processes may each run one."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.calls.backends import Backends
from dialogue_apps.calls.exchange import Exchange, LostRace
from dialogue_apps.calls.offers import Offers
from dialogue_apps.calls.reader import Reader
from dialogue_apps.calls.records import Opening, Pending, Record
from dialogue_apps.calls.requests import Request
from dialogue_apps.calls.secrecy import caller_hash
from dialogue_apps.calls.store import Store
from dialogue_apps.engine.inputs import BackendResult, Decide, Expire, Silence, Start
from dialogue_apps.engine.outputs import BackendRequest, Refused

CallKey = tuple[int, str]

_REMEMBERED_CALLS = 5_000
_POLL_SECONDS = 0.1


class Switchboard:
    """Remembers recent calls to save a read. The database still arbitrates: a write from a stale
    memory loses its race, and a refusal from one is checked against the database."""

    def __init__(self) -> None:
        self.store = Store()
        self._reader = Reader()
        self._backends = Backends()
        self._offers = Offers(self.store)
        self._records: OrderedDict[CallKey, Record] = OrderedDict()
        self._locks: WeakValueDictionary[CallKey, asyncio.Lock] = WeakValueDictionary()

    async def submit(self, request: Request) -> str:
        """The JSON answer, once its events are committed. Raises Refused."""
        call = (request.environment_id, request.call)
        async with self._locks.setdefault(call, asyncio.Lock()):
            remembered = self._records.pop(call, None)
            while True:
                record = remembered or await self.store.read(self._load, request)
                try:
                    answer = await self._serve(record, request)
                    break
                except LostRace:
                    remembered = None
                except Refused as refusal:
                    if remembered is None or refusal.code == "unavailable":
                        raise
                    remembered = None
            if not record.state.ended:
                self._records[call] = record
            if len(self._records) > _REMEMBERED_CALLS:
                self._records.popitem(last=False)
            return answer

    async def look_up(self, request: Request, *, afresh: bool = False) -> Record:
        """The call once no turn is in flight. For a `Start`, it may be a new and unwritten one."""
        call = (request.environment_id, request.call)
        async with self._locks.setdefault(call, asyncio.Lock()):
            if afresh:
                self._records.pop(call, None)
            record = self._records.get(call) or await self.store.read(self._load, request)
            while record.vault.pending:
                with suppress(LostRace):
                    await self._await_backend(record, request, record.vault.pending)
                record = await self.store.read(self._load, request)
            return record

    async def ask_backend(
        self, record: Record, request: Request, asked: BackendRequest
    ) -> BackendResult:
        """For probes, which ask read-only back ends alone."""
        return await self._exchange(record, request).ask_backend(asked)

    async def scheduler_policy(self, record: Record) -> SchedulerPolicy:
        wanted = (record.opening.environment_id, record.policy.generation)
        return await self.store.read(self._reader.scheduler_policy, *wanted)

    async def close(self) -> None:
        await self._backends.close()
        await self.store.close()

    def _load(self, request: Request) -> Record:
        environment, given = request.environment_id, request.given
        if record := self._reader.existing_call(environment, request.call):
            return record
        if isinstance(given, Start | Decide):
            caller = request.caller and caller_hash(environment, request.caller)
            return self._reader.new_call(
                Opening(environment, request.call, request.channel, None, None, caller, given.at)
            )
        raise Refused("unknown_call", f"There is no call '{request.call}'.")

    async def _serve(self, record: Record, request: Request) -> str:
        if record.state.excluded and request.key == f"decision:{request.fingerprint}":
            # With no key, coming back to a point looks like a retry, and must now get the default.
            key = f"{request.key}:excluded"
            if not record.state.ended or key in record.receipts:
                request = replace(request, key=key)
        receipt = record.receipts.get(request.key)
        if receipt and receipt.fingerprint != request.fingerprint:
            what = request.key.replace(":", " ", 1)
            raise Refused("key_conflict", f"The call's {what} was already sent with another body.")
        if (answer := record.answer(request.key)) is not None:
            return answer
        if isinstance(request.given, Expire):
            if record.progress.last_at > request.given.at:
                raise Refused("call_active", "The call has spoken since.")
        elif record.vault.pending:
            await self._await_backend(record, request, record.vault.pending)
            raise LostRace
        return await self._exchange(record, request).run()

    async def _await_backend(self, record: Record, request: Request, pending: Pending) -> None:
        """Another process is calling a back end for this call, or died doing so."""
        now = time.time()
        if now < pending.deadline:
            await asyncio.sleep(_POLL_SECONDS)
            return
        fingerprint = record.receipts[pending.key].fingerprint
        unanswered = replace(request, key=pending.key, fingerprint=fingerprint, given=Silence(now))
        await self._exchange(record, unanswered).resume(pending, now)

    def _exchange(self, record: Record, request: Request) -> Exchange:
        return Exchange(self.store, self._backends, self._offers, record, request)
