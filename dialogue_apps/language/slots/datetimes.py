"""A date and a time together, which a caller may say in either order and far apart."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta

from .clock import HALF_DAY, HOUR, is_exact
from .dates import Dated, date_reading, find_dates
from .replies import choose
from .times import Timed, find_times, time_reading
from .utterance import Reading, Setting, Utterance


def read_datetimes(utterance: Utterance, setting: Setting) -> list[Reading]:
    dates, times = find_dates(utterance, setting), find_times(utterance, setting)
    if not dates:
        return [_combined(None, timed, setting) for timed in times if timed.moment]
    times = [timed for timed in times if "now" not in timed.phrase.fields]
    readings: list[Reading] = []
    for index, timed in enumerate(times):
        dated = dates[index] if len(dates) == len(times) else _date_for(timed, dates)
        reading = _combined(dated, timed, setting)
        if readings and reading.first < readings[-1].last:  # "Monday at 3 or 4"
            reading = reading._replace(first=max(timed.phrase.first, readings[-1].last))
        if reading.first < reading.last:
            readings.append(reading)
    return readings


def answer_datetime(utterance: Utterance, setting: Setting) -> Reading | None:
    """Settles the date and the time separately, since a caller may correct only one of them."""
    dates = find_dates(utterance, setting._replace(asked=False))
    times = find_times(utterance, setting)
    date_readings = [date_reading(dated) for dated in dates]
    time_readings = [time_reading(timed) for timed in times]
    day, clock = choose(utterance, date_readings), choose(utterance, time_readings)
    if clock is None or (dates and day is None):
        return None
    timed = times[time_readings.index(clock)]
    if dates and "now" in timed.phrase.fields:
        return None
    if not dates and utterance.phrases(("period",)):  # "next week at 3" leaves the day open.
        return None
    return _combined(dates[date_readings.index(day)] if day else None, timed, setting)


def _date_for(timed: Timed, dates: list[Dated]) -> Dated:
    """The date before the time, if there is one; otherwise the first."""
    index = bisect_left(dates, timed.phrase.first, key=lambda dated: dated.phrase.first)
    return dates[max(index - 1, 0)]


def _combined(dated: Dated | None, timed: Timed, setting: Setting) -> Reading:
    phrases = [timed.phrase, dated.phrase] if dated and not timed.moment else [timed.phrase]
    first, last = min(p.first for p in phrases), max(p.last for p in phrases)
    try:
        moment = timed.moment or _moment(dated, timed, setting)
    except OverflowError:
        moment = None
    text = moment.isoformat("T", "seconds" if moment.second else "minutes") if moment else None
    return Reading(first, last, text, "now" in timed.phrase.fields)


def _moment(dated: Dated | None, timed: Timed, setting: Setting) -> datetime | None:
    now = setting.now.replace(tzinfo=None, second=0, microsecond=0)
    day: date | None = dated.day if dated else now.date()
    if day is None or timed.seconds is None:
        return None
    moment = datetime.combine(day, time()) + timedelta(seconds=timed.seconds)
    if dated and timed.part == "night" and timed.seconds < 6 * HOUR:
        return moment + timedelta(days=1)  # The night belongs to the day before it.
    if setting.prefer == "past":
        return moment - timedelta(days=1) if not dated and moment > now else moment
    in_doubt = timed.part is None and not is_exact(timed.phrase.fields)
    evening = moment + timedelta(seconds=HALF_DAY)
    if in_doubt and moment < now <= evening and evening.date() == day:
        return evening  # At noon, "today at 8" is this evening.
    return moment + timedelta(days=1) if not dated and moment < now else moment
