"""Values keyed on a telephone."""

import re
from datetime import datetime

from .alphabet import MAX_DIGITS
from .clock import clock_text, resolve_clock
from .days import resolve_day
from .mention import Mention, Prefer, SlotType, Value
from .numbers import amount
from .pack import load
from .utterance import Setting

_KEYS = re.compile(r"([0-9]+)(?:\*([0-9]+))?#?")


def from_keypad(
    slot_type: SlotType,
    digits: str,
    *,
    now: datetime,
    language: str = "en",
    prefer: Prefer | None = None,
) -> Mention | None:
    """The value that the keys spell. A closing # is ignored; * is a number's decimal point."""
    _, day_first = load(language)
    match = _KEYS.fullmatch(digits)
    if match is None or (slot_type != "digits" and len(digits) > MAX_DIGITS):
        return None
    keys, decimals = match.groups()
    value: Value | None
    if decimals:
        value = amount({"whole": keys, "decimals": decimals}) if slot_type == "number" else None
    else:
        value = _value(slot_type, keys, Setting(now, prefer, day_first, asked=True))
    return None if value is None else Mention(0, len(digits.rstrip("#")), value)


def _value(slot_type: SlotType, keys: str, setting: Setting) -> Value | None:
    match slot_type:
        case "boolean":
            return {"1": True, "2": False}.get(keys)
        case "digits":
            return keys
        case "number":
            return int(keys)
        case "ordinal":
            return int(keys) or None
        case "duration":
            return int(keys) * 60
        case "time":
            return _time(keys)
        case "date":
            return _date(keys, setting)
        case "time_range":
            start, end = _time(keys[:4]), _time(keys[4:])
            complete = len(keys) == 8 and start != end
            return {"start": start, "end": end} if complete and start and end else None
        case "datetime":
            day, clock = _date(keys[:-4], setting), _time(keys[-4:])
            return f"{day}T{clock}" if day and clock else None


def _time(keys: str) -> str | None:
    if not 1 <= len(keys) <= 4:
        return None
    seconds = resolve_clock({"clock" if len(keys) > 2 else "hour": keys})
    return None if seconds is None else clock_text(seconds)


def _date(keys: str, setting: Setting) -> str | None:
    if len(keys) not in (4, 6, 8):
        return None
    order = ("day", "month") if setting.day_first else ("month", "day")
    fields = {order[0]: keys[:2], order[1]: keys[2:4]}
    if keys[4:]:
        fields["year"] = keys[4:]
    day = resolve_day(fields, (), setting.now.date(), setting.prefer)
    return day.isoformat() if day else None
