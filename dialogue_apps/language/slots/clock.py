"""Clock arithmetic: from the fields of a time phrase to seconds since midnight."""

from datetime import time

from .durations import DAY
from .scanner import Fields

HOUR = 3600
HALF_DAY = 12 * HOUR

# A twelve-hour reading falls in the twelve hours that begin at this hour.
_WINDOWS = {
    None: 7,  # With nothing to go by, people mean waking hours.
    "am": 0,
    "pm": 12,
    "morning": 0,
    "midday": 6,
    "afternoon": 12,
    "evening": 13,
    "night": 18,
}


def resolve_clock(fields: Fields, part: str | None = None) -> int | None:
    """Seconds since midnight, or None if no clock shows that. `part` is a hint from context."""
    hours, minutes = _hour_and_minute(fields)
    hour, minute, second = int(hours), int(minutes), int(fields.get("second", 0))
    if hour > 24 or minute > 59 or second > 59:
        return None
    offset = 60 * (int(fields.get("past", 0)) - int(fields.get("to", 0)))
    said = hour * HOUR + minute * 60 + second
    part = fields.get("part", part)
    if not 1 <= hour <= 12 or (is_exact(fields) and "part" not in fields):
        return (said + offset) % DAY
    if part in ("am", "pm", None):  # These describe the hour: "ten to 12 pm" is before noon.
        return (_within(said, part) + offset) % DAY
    return _within(said + offset, part)


def is_exact(fields: Fields) -> bool:
    """Whether the phrase itself says which half of the day it is in."""
    hours, _ = _hour_and_minute(fields)
    return "part" in fields or "exact" in fields or hours[0] == "0" or int(hours) > 12


def clock_text(seconds: int) -> str:
    moment = time(seconds // HOUR, seconds // 60 % 60, seconds % 60)
    return moment.isoformat("seconds" if moment.second else "minutes")


def _hour_and_minute(fields: Fields) -> tuple[str, str]:
    if "clock" in fields:  # "930", "fourteen hundred"
        return fields["clock"][:-2], fields["clock"][-2:]
    return fields["hour"], fields.get("minute", "0")


def _within(seconds: int, part: str | None) -> int:
    opening = _WINDOWS[part] * HOUR
    return (opening + (seconds - opening) % HALF_DAY) % DAY
