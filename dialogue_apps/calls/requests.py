"""What a channel asks of a call, and what it gets back."""

from dataclasses import dataclass
from typing import Any

import orjson

from dialogue_apps.calls.secrecy import keyed_hash
from dialogue_apps.engine.inputs import Annotation, Decide, End, Expire, Input, Reward, StreamEvent
from dialogue_apps.engine.outputs import Step


@dataclass(frozen=True, slots=True)
class Request:
    environment_id: int
    call: str
    key: str
    """Requests with the same key are repeats of one another."""
    given: Input
    fingerprint: str = ""
    sandbox: bool = False
    channel: str = "api"
    caller: str | None = None
    turn: int | None = None
    socket: str | None = None
    """For a streamed turn: the connection, which must still be the call's latest."""


def fingerprint(body: dict[str, Any]) -> str:
    """Keyed, since a short secret could be found from a plain hash of the body."""
    return keyed_hash("request", orjson.dumps(body, option=orjson.OPT_SORT_KEYS))


def answer_to(request: Request, step: Step, *, masked: bool = False) -> str:
    """The answer as JSON. Masked, it is fit for the log."""
    answer: dict[str, Any] = {"id": request.call}
    if isinstance(request.given, Decide) and step.choice:
        answer |= {"alternative": step.choice.alternative, "probability": step.choice.probability}
    elif isinstance(request.given, End | Expire):
        answer |= {"ended": True, "outcome": step.state.outcome}
    elif not isinstance(request.given, Reward | StreamEvent | Annotation):
        answer |= step.reply(masked=masked)
    return orjson.dumps(answer).decode()


def holds_secret(step: Step) -> bool:
    return any(p and p.masked is not None for p in (*step.prompts, step.transfer))
