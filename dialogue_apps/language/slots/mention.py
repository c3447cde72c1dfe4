"""What the slot parser returns."""

from dataclasses import dataclass
from typing import Literal

SlotType = Literal[
    "boolean", "number", "ordinal", "digits", "date", "time", "time_range", "datetime", "duration"
]
Prefer = Literal["future", "past"]
Value = bool | int | float | str | dict[str, str]


@dataclass(frozen=True, slots=True)
class Mention:
    """The words `text[start:end]`, and their best reading as plain JSON data.

    `implied` marks a value that was inferred rather than stated, such as the 1 in "a room".
    """

    start: int
    end: int
    value: Value
    implied: bool = False
