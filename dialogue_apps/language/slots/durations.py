"""Lengths of time."""

from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from .numbers import amount, tidy
from .scanner import Fields, Settings
from .utterance import Reading, Setting, Utterance

DAY = 86_400
SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": DAY,
    "workday": DAY,
    "week": 7 * DAY,
    "fortnight": 14 * DAY,
    "month": 30 * DAY,
    "year": 365 * DAY,
    "decade": 3650 * DAY,
}
_MONTHS = {"month": 1, "year": 12, "decade": 120}
_AMOUNT_FIELDS = frozenset({"whole", "decimals", "numerator", "denominator", "scale"})


def read_durations(utterance: Utterance, setting: Setting) -> list[Reading]:
    # Unless a duration was asked for, "in two days" is a date.
    rivals = ("time", "other") if setting.asked else ("time", "other", "date", "moment")
    phrases = utterance.phrases(("duration",), rivals=rivals)
    return [Reading.of(p, None if "vague" in p.fields else seconds(p.settings)) for p in phrases]


def seconds(settings: Settings) -> int | float:
    return tidy(sum(count * SECONDS[unit] for count, unit in _parts(settings)))


def shift_date(day: date, settings: Settings, direction: int) -> date:
    """Moves by the calendar: a month after January 31 is the last day of February."""
    for count, unit in _parts(settings):
        if unit in _MONTHS:
            months, rest = divmod(count * _MONTHS[unit], 1)
            day += relativedelta(months=int(months), days=round(rest * 30)) * direction
        elif unit == "workday":
            day = _shift_workdays(day, int(count), direction)
        else:
            day += timedelta(days=int(count * SECONDS[unit] // DAY) * direction)
    return day


def _shift_workdays(day: date, count: int, direction: int) -> date:
    weeks = max(count - 1, 0) // 5
    day += timedelta(weeks=weeks * direction)
    for _ in range(count - 5 * weeks):
        day += timedelta(days=direction)
        while day.weekday() >= 5:
            day += timedelta(days=direction)
    return day


def _parts(settings: Settings) -> Iterator[tuple[int | float, str]]:
    """Each unit, with the amount said before it."""
    pending: Fields = {}
    unit = ""
    for field, value in settings:
        if field == "unit":
            unit = value
            yield amount(pending) or 0, unit
            pending = {}
        elif field in _AMOUNT_FIELDS:
            pending[field] = value
    if pending and unit:  # "an hour and a half"
        yield amount(pending) or 0, unit
