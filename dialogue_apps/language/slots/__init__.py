"""Typed values in what a caller says. For now: yes/no, written values and exact choices."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from .mention import Mention, Prefer, SlotType, Value

__all__ = [
    "Choices",
    "Mention",
    "Prefer",
    "SlotType",
    "Value",
    "answer",
    "find",
    "from_keypad",
    "speak",
]

_WRITTEN = {
    "boolean": r"\b(?:yes|yeah|sure|ok|no|nope)\b",
    "number": r"\b\d{1,15}\b",
    "ordinal": r"\b\d{1,15}(?=st|nd|rd|th)",
    "digits": r"\d+",
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d:\d\d",
    "datetime": r"\d{4}-\d\d-\d\dt\d\d:\d\d",
}


def find(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> list[Mention]:
    matches = re.finditer(_WRITTEN.get(slot_type, "(?!)"), text, re.IGNORECASE)
    return [Mention(*match.span(), _value(slot_type, match[0])) for match in matches]


def _value(slot_type: SlotType, words: str) -> Value:
    if slot_type == "boolean":
        return words[0] not in "nN"
    return int(words) if slot_type in ("number", "ordinal") else words


def answer(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> Mention | None:
    found = find(slot_type, text, now=now)
    return found[0] if len(found) == 1 else None


def from_keypad(
    slot_type: SlotType,
    digits: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> Mention | None:
    if slot_type == "boolean":
        return Mention(0, 1, digits == "1") if digits in ("1", "2") else None
    return answer(slot_type, digits, now=now)


def speak(value: object, language: str = "en") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).replace("_", " ")


class Choices:
    def __init__(self, options: Mapping[str, Sequence[str]], language: str = "en") -> None:
        self._ids = {
            words.replace("_", " ").lower(): option
            for option, synonyms in options.items()
            for words in (option, *synonyms)
        }

    def find(self, text: str) -> list[Mention]:
        pattern = "|".join(map(re.escape, sorted(self._ids, key=len, reverse=True)))
        matches = re.finditer(rf"\b(?:{pattern})\b", text.lower())
        return [Mention(*match.span(), self._ids[match[0]]) for match in matches]

    def answer(self, text: str) -> Mention | None:
        found = self.find(text)
        return found[0] if len(found) == 1 else None
