"""Calendar arithmetic: from the fields of a date phrase to one day."""

from calendar import monthrange
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from dateutil.easter import easter

from .durations import shift_date
from .mention import Prefer
from .scanner import Fields, Settings

_YEARS_AHEAD = 20  # How far ahead a two-digit year may lie.


def resolve_day(
    fields: Fields, settings: Settings, today: date, prefer: Prefer | None
) -> date | None:
    """The day that is meant, or None if the calendar has no such day."""
    try:
        day = _base(fields, today, prefer)
        if day and "direction" in fields:
            day = shift_date(day, settings, int(fields["direction"]))
        if day and "in_week" in fields:
            day += timedelta(days=int(fields["weekday"]) - day.weekday())
    except (ValueError, OverflowError):
        return None
    return day


def in_order(fields: Fields, day_first: bool) -> Fields:
    """Tells day from month in "3/4" by the region's order, unless only the other order fits."""
    if "left" not in fields:
        return fields
    day, month = fields["left"], fields["right"]
    if not day_first:
        day, month = month, day
    if int(month) > 12:
        day, month = month, day
    return fields | {"day": day, "month": month}


def _base(fields: Fields, today: date, prefer: Prefer | None) -> date | None:
    if "days" in fields:
        return today + timedelta(days=int(fields["days"]))
    if "month" in fields or "easter" in fields:
        return _yearly(fields, today, prefer)
    if fields.keys() & {"day", "nth"} or fields.get("period") == "month":
        return _monthly(fields, today, prefer)
    if "week_shift" in fields:
        days = int(fields["weekday"]) - today.weekday()
        return today + timedelta(weeks=int(fields["week_shift"]), days=days)
    if "weekday" in fields and "in_week" not in fields:
        return _weekday(int(fields["weekday"]), fields.get("which"), today, prefer)
    return today


def _weekday(weekday: int, which: str | None, today: date, prefer: Prefer | None) -> date:
    ahead, back = (weekday - today.weekday()) % 7, (today.weekday() - weekday) % 7
    if which == "next":
        return today + timedelta(days=7 + weekday - today.weekday())
    if which == "last":  # Nobody calls yesterday "last Monday".
        return today - timedelta(days=back if back > 1 else back + 7)
    if which == "this" and not ahead:
        return today
    if prefer == "past" and which != "coming":
        return today - timedelta(days=back or 7)
    return today + timedelta(days=ahead or 7)


def _yearly(fields: Fields, today: date, prefer: Prefer | None) -> date | None:
    def in_year(year: int) -> date:
        if "easter" in fields:
            return easter(year) + timedelta(days=int(fields["easter"]))
        return _in_month(fields, year, int(fields["month"]))

    if "year" in fields:
        return in_year(_full_year(fields["year"], today, prefer))
    if "year_shift" in fields or (fields.get("which") == "this" and prefer is None):
        return in_year(today.year + int(fields.get("year_shift", 0)))
    days = _existing(in_year, range(today.year - 1, today.year + 2))
    if len(days) < 3:  # February 29
        days = _existing(in_year, range(today.year - 8, today.year + 9))
    if "weekday" in fields and prefer is None:
        named = [d for d in days if _is_on_weekday(d, fields) and abs((d - today).days) < 366]
        if len(named) == 1:
            return named[0]
    if prefer is None and "which" not in fields:
        # With nothing to go by, last week is likelier than the same week next year.
        today = today.replace(day=1)
    return _nearest(days, today, fields, prefer)


def _monthly(fields: Fields, today: date, prefer: Prefer | None) -> date | None:
    def in_month(shift: int) -> date:
        year, month = divmod(today.year * 12 + today.month - 1 + shift, 12)
        return _in_month(fields, year, month + 1)

    if "month_shift" in fields:
        return in_month(int(fields["month_shift"]))
    reach = 20 if "weekday" in fields else 2  # "Friday the 31st" can be 20 months away.
    days = _existing(in_month, range(-reach, reach + 1))
    return _nearest([day for day in days if _is_on_weekday(day, fields)], today, fields, prefer)


def _in_month(fields: Fields, year: int, month: int) -> date:
    if "day" in fields:
        return date(year, month, int(fields["day"]))
    first_weekday, length = monthrange(year, month)
    if "nth" not in fields:
        return date(year, month, length if fields.get("edge") == "end" else 1)
    first = 1 + (int(fields["weekday"]) - first_weekday) % 7
    nth = int(fields["nth"])
    return date(year, month, first + 7 * (nth - 1 if nth > 0 else (length - first) // 7))


def _nearest(days: list[date], today: date, fields: Fields, prefer: Prefer | None) -> date | None:
    which = fields.get("which")
    if which == "last":
        return max((day for day in days if day < today), default=None)
    if which in ("next", "coming"):
        return min((day for day in days if day > today), default=None)
    if prefer == "past":
        return max((day for day in days if day <= today), default=None)
    return min((day for day in days if day >= today), default=None)


def _is_on_weekday(day: date, fields: Fields) -> bool:
    return "weekday" not in fields or day.weekday() == int(fields["weekday"])


def _existing(make: Callable[[int], date], arguments: Iterable[int]) -> list[date]:
    days = []
    for argument in arguments:
        try:
            days.append(make(argument))
        except (ValueError, OverflowError):
            continue
    return days


def _full_year(digits: str, today: date, prefer: Prefer | None) -> int:
    if len(digits) > 2:
        return int(digits)
    latest = today.year + (0 if prefer == "past" else _YEARS_AHEAD)
    return latest - (latest - int(digits)) % 100
