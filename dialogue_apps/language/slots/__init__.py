"""Typed values in what a caller says or types. The manual is docs/slots.md."""

from .choices import Choices
from .keypad import from_keypad
from .mention import Mention, Prefer, SlotType, Value
from .pack import UnknownLanguageError
from .parser import answer, find
from .speech import speak

__all__ = [
    "Choices",
    "Mention",
    "Prefer",
    "SlotType",
    "UnknownLanguageError",
    "Value",
    "answer",
    "find",
    "from_keypad",
    "speak",
]
