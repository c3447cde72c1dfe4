"""Values in words, for a text-to-speech voice to read back."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from .durations import SECONDS
from .mention import SlotType
from .numbers import tidy
from .pack import load
from .times import END_OF_DAY, START_OF_DAY

_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"\d\d:\d\d(:\d\d)?", re.ASCII)


def speak(
    value: object,
    language: str = "en",
    *,
    now: datetime | None = None,
    slot_type: SlotType | None = None,
) -> str:
    """A value in words, by its shape.

    With `now`, a date in another year says its year. A duration has the shape of a number,
    so it is spoken in units only when `slot_type` names it.
    """
    pack, day_first = load(language)
    voice = _Voice(pack.speech, day_first, now)
    if slot_type == "duration" and isinstance(value, int | float) and 0 <= value < 1e18:
        return voice.duration(value)
    return voice.say(value)


class _Voice:
    def __init__(self, words: dict[str, Any], day_first: bool, now: datetime | None) -> None:
        self._words = words
        self._day_first = day_first
        self._now = now

    def say(self, value: object) -> str:
        match value:
            case None:
                return ""
            case bool():
                return self._fill("yes" if value else "no")
            case int() | float():
                digits = f"{Decimal(repr(abs(tidy(value)))):f}"
                digits = digits.replace(".", self._words["decimal_point"])
                return self._fill("negative", number=digits) if value < 0 else digits
            case {"start": str(start), "end": str(end)}:
                return self._range(start, end)
            case str():
                return self._text(value)
        return str(value)

    def duration(self, seconds: float) -> str:
        parts: list[str] = []
        for unit, (one, many) in self._words["units"].items():
            count, seconds = (seconds, 0) if unit == "second" else divmod(seconds, SECONDS[unit])
            if count or (unit == "second" and not parts):
                parts.append(f"{self.say(count)} {one if count == 1 else many}")
        return " ".join(parts)

    def _text(self, text: str) -> str:
        day, _, clock = text.partition("T")
        with suppress(ValueError):  # Only looks like a date or a time.
            if _DATE.fullmatch(text):
                return self._date(text)
            if _TIME.fullmatch(text):
                return self._time(text)
            if _DATE.fullmatch(day) and _TIME.fullmatch(clock):
                return self._fill("datetime", date=self._date(day), time=self._time(clock))
        return " ".join(text) if text.isdecimal() else text.replace("_", " ")

    def _date(self, text: str) -> str:
        day = date.fromisoformat(text)
        spoken = self._fill(
            "date_day_first" if self._day_first else "date_month_first",
            weekday=self._words["weekdays"][day.weekday()],
            month=self._words["months"][day.month - 1],
            day=day.day,
        )
        if self._now and self._now.year != day.year:
            return self._fill("date_with_year", date=spoken, year=day.year)
        return spoken

    def _time(self, text: str) -> str:
        clock = time.fromisoformat(text)
        return self._fill(
            "time_to_second" if clock.second else "time" if clock.minute else "time_on_hour",
            hour=clock.hour,
            hour12=clock.hour % 12 or 12,
            minute=clock.minute,
            second=clock.second,
            half=self._words["halves"][clock.hour // 12],
        )

    def _range(self, start: str, end: str) -> str:
        template = {
            (True, True): "range_all_day",
            (True, False): "range_before",
            (False, True): "range_after",
            (False, False): "range",
        }[start == START_OF_DAY, end == END_OF_DAY]
        return self._fill(template, start=self._text(start), end=self._text(end))

    def _fill(self, template: str, **values: object) -> str:
        return str(self._words[template]).format(**values)
