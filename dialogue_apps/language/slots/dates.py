"""Dates, read in the light of the sentence's tense and of the dates beside them."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from .days import in_order, resolve_day
from .mention import Prefer
from .scanner import Fields, Phrase, Settings
from .utterance import Reading, Setting, Utterance

_RIVALS = ("time", "moment", "period", "duration", "other", "code")
_MONTH_FIELDS = ("month", "month_shift", "year", "year_shift")
_FIXED = frozenset({"days", "week_shift", "month_shift", "year_shift", "year"})


class Dated(NamedTuple):
    phrase: Phrase
    day: date | None


def read_dates(utterance: Utterance, setting: Setting) -> list[Reading]:
    return [date_reading(dated) for dated in find_dates(utterance, setting)]


def date_reading(dated: Dated) -> Reading:
    return Reading.of(dated.phrase, dated.day.isoformat() if dated.day else None)


def find_dates(utterance: Utterance, setting: Setting) -> list[Dated]:
    replies = ("date_reply",) if setting.asked else ()
    phrases = utterance.phrases(("date", *_RIVALS, *replies), _RIVALS)
    dates = [_alone(utterance, p, setting) for p in phrases]
    for index in range(len(dates) - 1):
        dates[index : index + 2] = _together(utterance, dates[index], dates[index + 1], setting)
    return dates


def _alone(utterance: Utterance, phrase: Phrase, setting: Setting) -> Dated:
    if (fields := in_order(phrase.fields, setting.day_first)) is not phrase.fields:
        phrase = phrase._replace(fields=fields)
    prefer = setting.prefer
    if prefer is None and _FIXED.isdisjoint(phrase.fields):
        prefer = _tense(utterance, phrase)
    # A date with its year may be a date of birth, so it is not kept.
    day_of = _day_of if "year" in fields else _day_of_before
    return Dated(phrase, day_of(phrase.settings, setting.day_first, setting.now.date(), prefer))


def _day_of(settings: Settings, day_first: bool, today: date, prefer: Prefer | None) -> date | None:
    return resolve_day(in_order(dict(settings), day_first), settings, today, prefer)


_day_of_before = lru_cache(maxsize=2048)(_day_of)


def _tense(utterance: Utterance, phrase: Phrase) -> Prefer | None:
    for cue in utterance.neighbours("tense", phrase):
        if "past" in cue.fields:
            return "past"
        return "future" if "future" in cue.fields else None
    return None


def _together(
    utterance: Utterance, left: Dated, right: Dated, setting: Setting
) -> tuple[Dated, Dated]:
    """Lets a date borrow what its neighbour says: "the 3rd to the 6th of May"."""
    gap = (left.phrase.last, right.phrase.first)
    if not (left.day and right.day):
        return left, right
    if "follows" in right.phrase.fields:
        return left, _counted_from(left.day, right, "future")
    if not utterance.only("link", *gap):
        return left, right
    is_range = utterance.any("range_link", *gap)
    if _is_bare_day(left.phrase.fields) and _names_month(right.phrase.fields):
        if is_range:
            return _counted_from(right.day, left, "past"), right
        return _in_month_of(right.day, left), right
    if is_range and _is_open(right.phrase.fields):
        return left, _counted_from(left.day, right, "future")
    if _is_bare_day(right.phrase.fields) and _names_month(left.phrase.fields):
        return left, _in_month_of(left.day, right)
    if "week_shift" in left.phrase.fields and right.phrase.fields.keys() == {"weekday"}:
        fields = left.phrase.fields | right.phrase.fields
        return left, Dated(right.phrase, resolve_day(fields, (), setting.now.date(), None))
    return left, right


def _counted_from(anchor: date, dated: Dated, prefer: Prefer) -> Dated:
    phrase = dated.phrase
    return Dated(phrase, resolve_day(phrase.fields, phrase.settings, anchor, prefer))


def _in_month_of(anchor: date, dated: Dated) -> Dated:
    fields = dated.phrase.fields | {"month": str(anchor.month), "year": f"{anchor.year:04}"}
    return Dated(dated.phrase._replace(fields=fields), resolve_day(fields, (), anchor, None))


def _names_month(fields: Fields) -> bool:
    return "day" in fields and any(name in fields for name in _MONTH_FIELDS)


def _is_bare_day(fields: Fields) -> bool:
    return "day" in fields and not _names_month(fields)


def _is_open(fields: Fields) -> bool:
    """Whether the phrase fits many days, of which the next one is meant."""
    return _FIXED.isdisjoint(fields) and not fields.keys() & {"which", "direction"}
