"""A call as a web process holds it, and as it is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter

from callwise_client.policy import Policy
from dialogue_apps.calls.secrecy import decrypt, encrypt, keyed_hash
from dialogue_apps.engine.state import Prompt, State
from dialogue_apps.engine.step import Program
from dialogue_apps.examples.planner import Entries


class Receipt(NamedTuple):
    fingerprint: str
    answer: str | None


@dataclass(frozen=True, slots=True)
class Pending:
    """A request that is waiting for a back end that changes something."""

    key: str
    deadline: float
    prompts: list[Prompt]


@dataclass(frozen=True, slots=True)
class Vault:
    """What must not be in the log."""

    state: State | None = None
    pending: Pending | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """By key, the answers that held a sensitive value."""

    def seal(self) -> bytes | None:
        return encrypt(_VAULT.dump_json(self)) if self.state or self.answers else None


_VAULT = TypeAdapter(Vault)


def open_vault(sealed: bytes | None) -> Vault:
    return Vault() if sealed is None else _VAULT.validate_json(decrypt(bytes(sealed)))


def call_seed(environment_id: int, name: str) -> str:
    return keyed_hash("draw", f"{environment_id}:{name}".encode())


class Opening(NamedTuple):
    """The columns of a call that never change."""

    environment_id: int
    name: str
    channel: str
    version_id: int | None
    snapshot_id: int | None
    caller: str | None
    started_at: float


class Progress(NamedTuple):
    """The columns of a call that each entry sets."""

    entry_count: int
    last_at: float
    ended_at: float | None = None
    ending: str | None = None
    outcome: str | None = None
    reward_delay: float | None = None
    streamed: bool = False


class EntryRow(NamedTuple):
    number: int
    at: float
    events: str
    key: str
    fingerprint: str
    answer: str | None


@dataclass(slots=True)
class Record:
    id: int | None
    """None until the first entry is committed."""
    opening: Opening
    progress: Progress
    program: Program
    policy: Policy
    state: State
    vault: Vault = field(default_factory=Vault)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    diary: Entries | None = None
    """What an example's back end holds, once it has been read."""

    def answer(self, key: str) -> str | None:
        receipt = self.receipts.get(key)
        return self.vault.answers.get(key) or (receipt.answer if receipt else None)


class Write(NamedTuple):
    call_id: int | None
    opening: Opening
    progress: Progress
    vault: bytes | None
    entry: EntryRow
    offers: tuple[tuple[str, str], ...] = ()
