"""All that the Scheduler asks of whatever runs the dialogue."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from callwise_client.turn_taking.moments import Kind
from dialogue_apps.engine.inputs import BargeIn, Speech, Turn, WentOn

Reply = Mapping[str, Any]
"""As in the HTTP API. Only `say` is needed; `ended`, `prompts` and `expect` are used if there."""


class Probe(NamedTuple):
    kind: Kind
    response: str = ""
    """Any short name for what would follow. Equal names should mean equal situations."""
    is_urgent: bool = False
    """The words mean the same at any question, as a request for a person does."""


UNKNOWN = Probe("open")
PROBE_SECONDS = 0.5
"""A probe that takes longer is given up."""


class Opening(NamedTuple):
    reply: Reply
    """The call's first, or on a new socket its latest."""
    turn: int = 1
    elapsed: float = 0
    language: str = "en"


class Service(ABC):
    @abstractmethod
    async def probe(self, speech: Speech) -> Probe:
        """What it would make of these words, if they were the whole turn. It changes nothing."""

    @abstractmethod
    async def commit(self, turn: Turn) -> Reply:
        """Acts on a turn. It is called once for each."""

    async def note(self, event: WentOn | BargeIn) -> None:  # noqa: B027
        """Optional: hears of an overlap between the caller and the prompts."""

    async def hang_up(self) -> None:  # noqa: B027
        """Optional: the client says that the caller has gone."""


def question_name(expect: Mapping[str, Any]) -> str:
    return f"{expect.get('module', '')}/{expect.get('slot') or expect.get('type', '')}"
