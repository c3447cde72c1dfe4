"""Which calls a report is about. It all comes from the address, so any view can be shared."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import orjson
from django.db.models import Min, QuerySet
from django.urls import reverse
from django.utils import timezone

from dialogue_apps.calls.models import Call, Environment
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.settings import AppSettings
from monitoring.models import Counting, Rollup
from monitoring.rollups.counts import Counts, Totals
from monitoring.rollups.segments import Segments
from monitoring.rollups.topics import Topic

PERIODS = {
    "1": "Today",
    "7": "Last 7 days",
    "30": "Last 30 days",
    "90": "Last 90 days",
    "all": "All time",
}
USUAL_PERIOD = "30"
FILTERS = ("period", "from", "to", "version", "channel", "context")
MOST_DAYS = 3_660


@dataclass(frozen=True)
class Scope:
    environment: Environment
    query: Mapping[str, str]
    """The whole of the address's query, with a page's own parameters."""
    first: date
    last: date
    """Days in the app's time zone. A call belongs to the one on which it started."""
    version: int | None = None
    channel: str = ""
    segment: str = ""

    @classmethod
    def of(cls, environment: Environment, query: Mapping[str, str]) -> "Scope":
        """Raises Refused for a filter that makes no sense."""
        query = {name: value.strip() for name, value in query.items() if value.strip()}
        if any("\0" in value for value in query.values()):
            raise _invalid("The address holds a null character.")
        version, channel = query.get("version", ""), query.get("channel", "")
        if version and not (version.isdecimal() and len(version) < 10):
            raise _invalid("version: It must be a version's number.")
        if channel and channel not in Call.Channel.values:
            raise _invalid(f"channel: It must be one of {', '.join(Call.Channel.values)}.")
        first, last = _days(environment, query)
        number, segment = int(version) if version else None, query.get("context", "")
        scope = cls(environment, query, first, last, number, channel, segment)
        if segment and segment not in scope.segments:
            hint = suggestion(segment, scope.segments)
            raise _invalid(f"context: There are no figures for '{segment[:100]}'.{hint}")
        return scope

    @cached_property
    def settings(self) -> Flow | AppSettings:
        return self.environment.app.settings()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.time_zone)

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(n) for n in range((self.last - self.first).days + 1)]

    @property
    def span(self) -> tuple[float, float]:
        """In seconds since 1970, the second not included. Days need not last 24 hours."""
        start, end = (
            datetime.combine(d, time(), self.zone) for d in (self.first, self.last + timedelta(1))
        )
        return start.timestamp(), end.timestamp()

    @cached_property
    def segments(self) -> list[str]:
        stored = Counting.objects.filter(environment=self.environment).values_list("segments")
        return Segments(orjson.loads((stored.first() or ["{}"])[0])).names()

    def previous(self) -> "Scope":
        """The same number of days just before."""
        length = timedelta(len(self.days))
        return replace(self, first=self.first - length, last=self.last - length)

    def totals(self, topic: Topic) -> Totals:
        return Totals(map(orjson.loads, self._rows(topic).values_list("counts", flat=True)))

    def daily(self, topic: Topic) -> dict[date, Totals]:
        """Only the days that had calls, in order."""
        parts: dict[date, list[Counts]] = defaultdict(list)
        for day, text in self._rows(topic).order_by("day").values_list("day", "counts"):
            parts[day].append(orjson.loads(text))
        return {day: Totals(counts) for day, counts in parts.items()}

    def link(self, section: str, /, **parameters: object) -> str:
        """The address of a page, under the same filters."""
        kept = {name: self.query[name] for name in FILTERS if name in self.query}
        side = {"calls": "sandbox" if self.environment.sandbox else "live"}
        query = {name: v for name, v in (side | kept | parameters).items() if v not in (None, "")}
        app = self.environment.app.name
        path = (
            reverse("app", args=[app])
            if section == "overview"
            else reverse("section", args=[app, section])
        )
        return f"{path}?{urlencode(query)}"

    def _rows(self, topic: Topic) -> QuerySet[Rollup]:
        rows = Rollup.objects.filter(
            environment=self.environment,
            topic=topic,
            segment=self.segment,
            day__range=(self.first, self.last),
        )
        rows = rows if self.version is None else rows.filter(version=self.version)
        return rows.filter(channel=self.channel) if self.channel else rows


def _days(environment: Environment, query: Mapping[str, str]) -> tuple[date, date]:
    today = timezone.localdate(timezone=ZoneInfo(environment.app.settings().time_zone))
    period, last = query.get("period", USUAL_PERIOD), _day(query, "to") or today
    if period not in PERIODS:
        raise _invalid(f"period: It must be one of {', '.join(PERIODS)}. Or use 'from' and 'to'.")
    first = _day(query, "from")
    if first is None and period == "all":
        rows = Rollup.objects.filter(environment=environment, topic="calls", segment="")
        first = min(rows.aggregate(first=Min("day"))["first"] or last, last)
    first = first or last - timedelta(int(period) - 1)
    if not 0 <= (last - first).days < MOST_DAYS:
        raise _invalid(
            f"The period must not end before it starts, or last over {MOST_DAYS:,} days."
        )
    return first, last


def _day(query: Mapping[str, str], name: str) -> date | None:
    try:
        day = date.fromisoformat(query[name]) if name in query else None
    except ValueError:
        raise _invalid(f"{name}: It must be a date such as 2030-03-15.") from None
    if day and not 2000 <= day.year < 3000:
        raise _invalid(f"{name}: The year must be from 2000 to 2999.")
    return day


def _invalid(message: str) -> Refused:
    return Refused("invalid_request", message)
