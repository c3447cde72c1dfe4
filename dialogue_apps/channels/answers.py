"""The shapes of the call API's answers, for the OpenAPI description."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from dialogue_apps.flow.modules import Outcome


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Prompt(Shape):
    text: str
    interruptible: bool
    module: str = ""
    voice: str = ""
    style: str = ""
    audio: str = ""
    """A recording to play instead of the text."""
    item: int = 0
    """Its place in a spoken list, from 0."""


class Expectation(Shape):
    module: str
    type: str
    """The slot's type, or `menu`, `form` or `confirmation`."""
    timeout: float
    """Seconds to wait before sending `silence`."""
    pause: float = 0
    """Seconds of silence that end an answer, where the flow sets it for this question."""
    slot: str = ""
    length: int = 0
    """The number of digits expected."""
    hints: list[str] = []
    keys: list[str] = []
    recognizer: dict[str, Any] = {}


class Acknowledgement(Shape):
    id: str
    """The call's id."""


class Ending(Acknowledgement):
    ended: bool
    outcome: Outcome | None = None


class Reply(Ending):
    say: str
    """All the prompts, as one text."""
    prompts: list[Prompt]
    expect: Expectation | None = None
    transfer: str = ""
    """Where to send the caller after the prompts."""
    warnings: list[str] = []


class Decision(Acknowledgement):
    alternative: str
    probability: float


class Cause(Shape):
    code: str
    message: str


class Error(Shape):
    error: Cause
