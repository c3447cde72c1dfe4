"""The two ways to read a text: every value in it, or the one value that it answers with."""

from collections.abc import Callable
from datetime import datetime

from .booleans import read_booleans
from .dates import read_dates
from .datetimes import answer_datetime, read_datetimes
from .digits import answer_digits, read_digits
from .durations import read_durations
from .mention import Mention, Prefer, SlotType
from .numbers import read_numbers, read_ordinals
from .pack import load
from .replies import choose
from .times import read_time_ranges, read_times
from .utterance import Reading, Setting, Utterance

_READERS: dict[SlotType, Callable[[Utterance, Setting], list[Reading]]] = {
    "boolean": read_booleans,
    "number": read_numbers,
    "ordinal": read_ordinals,
    "digits": read_digits,
    "date": read_dates,
    "time": read_times,
    "time_range": read_time_ranges,
    "datetime": read_datetimes,
    "duration": read_durations,
}


class Parser:
    """Reads one type from utterances, which several parsers may share."""

    def __init__(
        self, slot_type: SlotType, now: datetime, language: str, prefer: Prefer | None
    ) -> None:
        self.pack, day_first = load(language)
        self._type = slot_type
        self._read = _READERS[slot_type]
        self._offered = Setting(now, prefer, day_first, asked=False)
        self._asked = Setting(now, prefer, day_first, asked=True)

    def find_in(self, utterance: Utterance) -> list[Reading]:
        return self._read(utterance, self._offered)

    def answer_in(self, utterance: Utterance) -> Reading | None:
        if self._type == "datetime":
            return answer_datetime(utterance, self._asked)
        if self._type == "digits":
            return answer_digits(utterance, self._asked)
        readings = self._read(utterance, self._asked)
        if self._type == "boolean":  # Its reader has already dealt with corrections.
            return readings[0] if len(readings) == 1 else None
        return choose(utterance, readings)


def find(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> list[Mention]:
    """Every mention of the type, in text order. `now` is the app's local time."""
    parser = Parser(slot_type, now, language, prefer)
    utterance = Utterance(text, parser.pack)
    return utterance.mentions(parser.find_in(utterance))


def answer(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> Mention | None:
    """The value meant by a reply to a question that asked for the type; None if in doubt."""
    parser = Parser(slot_type, now, language, prefer)
    utterance = Utterance(text, parser.pack)
    return utterance.mention(parser.answer_in(utterance))
