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


def find(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> list[Mention]:
    """Every mention of the type, in text order. `now` is the app's local time."""
    pack, day_first = load(language)
    utterance = Utterance(text, pack)
    setting = Setting(now, prefer, day_first, asked=False)
    return utterance.mentions(read(slot_type, utterance, setting))


def answer(
    slot_type: SlotType,
    text: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> Mention | None:
    """The value meant by a reply to a question that asked for the type; None if in doubt."""
    pack, day_first = load(language)
    utterance = Utterance(text, pack)
    setting = Setting(now, prefer, day_first, asked=True)
    return utterance.mention(read_answer(slot_type, utterance, setting))


def read(slot_type: SlotType, utterance: Utterance, setting: Setting) -> list[Reading]:
    return _READERS[slot_type](utterance, setting)


def read_answer(slot_type: SlotType, utterance: Utterance, setting: Setting) -> Reading | None:
    if slot_type == "datetime":
        return answer_datetime(utterance, setting)
    if slot_type == "digits":
        return answer_digits(utterance, setting)
    readings = read(slot_type, utterance, setting)
    if slot_type == "boolean":  # Its reader has already dealt with corrections.
        return readings[0] if len(readings) == 1 else None
    return choose(utterance, readings)
