"""What a voice client sends over the WebSocket, and what each message means to the Scheduler."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, StrictBool, StringConstraints, model_validator

from dialogue_apps.channels import bodies
from dialogue_apps.channels.parsing import checked, parse_json
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.scheduler.floor import Scheduler

MAX_CUES = 8

CueName = Annotated[str, StringConstraints(max_length=40, pattern=r"^\w+$")]
Cues = Annotated[dict[CueName, bodies.Number], Field(max_length=MAX_CUES)]


class Message(BaseModel):
    model_config = bodies.Body.model_config

    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        """Those that open and close a call say nothing to the Scheduler."""


class Start(Message):
    key: str = ""
    """For browsers, which cannot send an Authorization header."""
    caller: bodies.Label | None = None
    context: bodies.Context | None = None
    strategy: bodies.Label | None = None
    """An alternative of `turn_taking` to try, in the sandbox."""


class HangUp(Message):
    pass


class Sound(Message):
    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        scheduler.sound(at)


class Silence(Message):
    seconds: float = Field(default=0, ge=0, le=30)
    """How long it has already lasted."""
    cues: Cues = Field(default_factory=dict)

    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        scheduler.silence(at - self.seconds, self.cues)


class InTurn(Message):
    turn: bodies.TurnNumber

    def check_turn(self, scheduler: Scheduler) -> None:
        if self.turn > scheduler.turn:
            message = f"Turn {self.turn} is out of order: {scheduler.turn} is under way."
            raise Refused("turn_out_of_order", message)


class Partial(InTurn, bodies.Recognised):
    end_of_turn: StrictBool = False
    cues: Cues = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if (self.text is None) == (self.nbest is None):
            raise ValueError("A partial result has either 'text' or 'nbest'")
        return self

    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        await scheduler.partial(self.turn, self.hypotheses(), at, self.cues)
        if self.end_of_turn:
            await scheduler.end_of_turn(self.turn, at)


class EndOfTurn(InTurn):
    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        await scheduler.end_of_turn(self.turn, at)


class Keys(InTurn):
    digits: bodies.Digits

    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        await scheduler.keys(self.turn, self.digits, at)


class Playing(InTurn):
    prompt: int = Field(default=0, strict=True, ge=0, le=1_000_000)

    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        scheduler.playing(self.turn, self.prompt, at)


class Played(InTurn):
    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        await scheduler.played(self.turn, at)


class BargeIn(InTurn):
    async def deliver(self, scheduler: Scheduler, at: float) -> None:
        await scheduler.barge_in(self.turn, at)


MESSAGES: dict[str, type[Message]] = {
    "start": Start,
    "partial": Partial,
    "sound": Sound,
    "silence": Silence,
    "end_of_turn": EndOfTurn,
    "keys": Keys,
    "playing": Playing,
    "played": Played,
    "barge_in": BargeIn,
    "hang_up": HangUp,
}


def parse_message(content: bytes) -> Message:
    data = parse_json(content)
    name = str(data.pop("type", "") if isinstance(data, dict) else "")[:50]
    if name not in MESSAGES:
        hint = suggestion(name, MESSAGES) or f" The types are: {', '.join(MESSAGES)}."
        raise Refused("invalid_request", f"There is no message of type '{name}'.{hint}")
    return checked(data, MESSAGES[name])
