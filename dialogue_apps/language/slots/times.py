"""Times of day and ranges of them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from .clock import HALF_DAY, clock_text, is_exact, resolve_clock
from .durations import DAY, seconds
from .scanner import Fields, Phrase, Settings
from .utterance import Reading, Setting, Utterance

_RIVALS = ("date", "period", "duration", "other", "code")
START_OF_DAY, END_OF_DAY = "00:00", "23:59"


class Timed(NamedTuple):
    phrase: Phrase
    seconds: int | None
    part: str | None = None  # The part of the day that the phrase or its context names.
    moment: datetime | None = None  # Set when the phrase fixes the day too: "in ten minutes".


def read_times(utterance: Utterance, setting: Setting) -> list[Reading]:
    return [time_reading(timed) for timed in find_times(utterance, setting)]


def time_reading(timed: Timed) -> Reading:
    return Reading.of(timed.phrase, None if timed.seconds is None else clock_text(timed.seconds))


def find_times(utterance: Utterance, setting: Setting) -> list[Timed]:
    replies = ("time_reply",) if setting.asked else ()
    phrases = utterance.phrases(("time", "moment", *_RIVALS, "loose_time", *replies), _RIVALS)
    times = [_alone(utterance, p, setting.now) for p in phrases]
    # "Now" is usually just a way to begin a sentence.
    times = [timed for timed in times if "now" not in timed.phrase.fields] or times[:1]
    for index in range(len(times) - 1):
        times[index : index + 2] = _together(utterance, times[index], times[index + 1])
    return times


def _alone(utterance: Utterance, phrase: Phrase, now: datetime) -> Timed:
    if phrase.kind == "moment":
        return _from_now(phrase, now)
    part = phrase.fields.get("part")
    if not is_exact(phrase.fields):
        part = _day_part(utterance, phrase)
    return Timed(phrase, resolve_clock(phrase.fields, part), part)


def _from_now(phrase: Phrase, now: datetime) -> Timed:
    offset = seconds(phrase.settings) * int(phrase.fields.get("direction", 0))
    try:
        moment = now.replace(tzinfo=None, microsecond=0) + timedelta(seconds=round(offset))
    except OverflowError:
        return Timed(phrase, None)
    if offset % 60 == 0:
        moment = moment.replace(second=0)
    return Timed(phrase, moment.hour * 3600 + moment.minute * 60 + moment.second, moment=moment)


def _day_part(utterance: Utterance, phrase: Phrase) -> str | None:
    cues = [cue for cue in utterance.neighbours("day_part", phrase) if "part" in cue.fields]
    cues.sort(key=lambda cue: max(cue.first - phrase.last, phrase.first - cue.last))
    return cues[0].fields["part"] if cues else None


def _together(utterance: Utterance, left: Timed, right: Timed) -> tuple[Timed, Timed]:
    """Lets a time borrow its neighbour's half of the day: "8 or 9 pm"."""
    gap = (left.phrase.last, right.phrase.first)
    if left.seconds is None or right.seconds is None or left.moment or right.moment:
        return left, right
    if not utterance.only("link", *gap):
        return left, right
    if utterance.any("range_link", *gap):
        start, end = _ordered(left.phrase.fields, left.seconds, right.phrase.fields, right.seconds)
        return left._replace(seconds=start), right._replace(seconds=end)
    if left.part and not is_exact(right.phrase.fields):
        return left, right._replace(seconds=_closest(right.seconds, left.seconds), part=left.part)
    if right.part and not is_exact(left.phrase.fields):
        return left._replace(seconds=_closest(left.seconds, right.seconds), part=right.part), right
    return left, right


def _closest(seconds: int, anchor: int) -> int:
    return min(seconds, (seconds + HALF_DAY) % DAY, key=lambda option: abs(option - anchor))


def _ordered(opening: Fields, start: int, closing: Fields, end: int) -> tuple[int, int]:
    """Moves the end of a range that is in doubt to within twelve hours of the other."""
    if not is_exact(closing):
        return start, (start + ((end - start) % HALF_DAY or HALF_DAY)) % DAY
    if not is_exact(opening):
        return (end - ((end - start) % HALF_DAY or HALF_DAY)) % DAY, end
    return start, end


def read_time_ranges(utterance: Utterance, setting: Setting) -> list[Reading]:
    kinds = ("time_range", "time_range_reply") if setting.asked else ("time_range",)
    phrases = utterance.phrases(kinds, rivals=("time", *_RIVALS))
    if not phrases:
        return []
    readings = [Reading.of(phrase, _range(utterance, phrase)) for phrase in phrases]
    # In "in the morning, from 9 to 11" the hours say what the morning means.
    hours = [r for r, p in zip(readings, phrases, strict=True) if "named" not in p.fields]
    return hours or readings


def _range(utterance: Utterance, phrase: Phrase) -> dict[str, str] | None:
    edges: Sequence[str] | None
    if "named" in phrase.fields:
        edges = utterance.pack.day_ranges[phrase.fields["named"]]
    else:
        edges = _edges(phrase.settings, _day_part(utterance, phrase))
    return {"start": edges[0], "end": edges[1]} if edges else None


@lru_cache(maxsize=2048)
def _edges(settings: Settings, part: str | None) -> tuple[str, str] | None:
    split = settings.index(("until", ""))
    opening, closing = dict(settings[:split]), dict(settings[split + 1 :])
    if not opening or not closing:
        edge = resolve_clock(opening or closing, part)
        if edge is None:
            return None
        if opening:
            return clock_text(edge), END_OF_DAY
        return START_OF_DAY, clock_text(edge) if edge else END_OF_DAY
    start = resolve_clock(opening, part)
    if start is None:
        return None
    if "unit" in closing:
        length = seconds(settings[split + 1 :])
        return _span(start, int(start + length) % DAY) if length < DAY else None
    end = resolve_clock(closing, part)
    return None if end is None else _span(*_ordered(opening, start, closing, end))


def _span(start: int, end: int) -> tuple[str, str] | None:
    return None if start == end else (clock_text(start), clock_text(end))
