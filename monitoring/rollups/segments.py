"""The context values that pages can be filtered by: the first few of the first few variables."""

import re
from collections.abc import Mapping
from typing import Any

from dialogue_apps.engine.speaker import HIDDEN

MOST_VARIABLES = 8
MOST_VALUES = 12
_LONGEST = 60
_NAMES_A_PERSON = re.compile(r"@|(\d[ ().-]*){6}")
"""An address, or a number as long as a phone's or an account's."""


class Segments:
    """A value is admitted when it is first seen or never, so its roll-ups miss no call."""

    def __init__(self, known: dict[str, list[str]]) -> None:
        self.known = known

    def of(self, context: Mapping[str, Any]) -> list[str]:
        found = []
        for name, value in context.items():
            text = as_text(value)
            if text is None or len(name) > _LONGEST or name != name.strip():
                continue
            if name not in self.known and len(self.known) < MOST_VARIABLES:
                self.known[name] = []
            values = self.known.get(name)
            if values is not None and text not in values and len(values) < MOST_VALUES:
                values.append(text)
            if values and text in values:
                found.append(segment_name(name, text))
        return found

    def names(self) -> list[str]:
        known = sorted(self.known.items())
        return [segment_name(name, value) for name, values in known for value in sorted(values)]


def segment_name(variable: str, value: str) -> str:
    return f"{variable} = {value}"


def as_text(value: Any) -> str | None:
    """None for what cannot name a group of callers."""
    if isinstance(value, bool):
        return str(value).lower()
    text = value.strip() if isinstance(value, str) else ""
    is_label = 0 < len(text) <= _LONGEST and text.isprintable() and text != HIDDEN
    return text if is_label and not _NAMES_A_PERSON.search(text) else None
