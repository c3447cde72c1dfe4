"""Folds new entries into the roll-ups. Two workers may do so at once, or die in it.

A call counts as what its log adds up to, less what it added up to when it was last counted. So
calls in progress, late rewards and annotations need no cases of their own.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import orjson
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from dialogue_apps.calls import history
from dialogue_apps.calls.controls import standing_orders
from dialogue_apps.calls.models import Call, Environment
from dialogue_apps.calls.models.log import UNCOUNTED
from monitoring.models import Counting, Rollup
from monitoring.rollups.counts import Counts, add_to, without_zeros
from monitoring.rollups.segments import Segments
from monitoring.rollups.story import story_of
from monitoring.rollups.topics import topics_of

CALLS_AT_ONCE = 1_000
_ABSURD = 1e14
_LOST = 1e-8


class Cell(NamedTuple):
    topic: str
    segment: str
    day: date
    version: int
    channel: str


def environments_to_count() -> list[int]:
    uncounted = Call.objects.filter(UNCOUNTED, environment=OuterRef("id"))
    is_behind = Q(counting__recount_from__isnull=False) | Q(
        counting__instructions__lt=F("instructions")
    )
    return list(
        Environment.objects.filter(Exists(uncounted) | is_behind).values_list("id", flat=True)
    )


def fold(environment: Environment) -> bool:
    """Counts some calls. Returns whether there may be more."""
    state = Counting.objects.get_or_create(environment=environment)[0]
    recipe = [environment.app.settings().time_zone, standing_orders(environment.id).excluded]
    if (described := orjson.dumps(recipe).decode()) != state.recipe:
        recount(environment.id, described)
        return True
    counted = history.uncounted_calls(environment.id, CALLS_AT_ONCE, state.recount_from)
    is_full, resume_at = len(counted) == CALLS_AT_ONCE, state.recount_from
    if resume_at is not None:
        resume_at = max(counted) + 1 if is_full else None
    calls, segments = history.read_calls(list(counted)), Segments(orjson.loads(state.segments))
    kpis = orjson.loads(state.kpis)
    changes = _changes(calls, counted, segments, kpis, *orjson.loads(described))
    if (rows := _changed_rows(environment.id, changes)) is None:
        recount(environment.id, described)
        return True
    with transaction.atomic():
        if Counting.objects.filter(environment=environment, revision=state.revision).update(
            revision=state.revision + 1,
            instructions=environment.instructions,
            recount_from=resume_at,
            segments=orjson.dumps(segments.known).decode(),
            kpis=orjson.dumps(kpis).decode(),
        ):
            unique = ["environment", *Cell._fields]
            Rollup.objects.bulk_create(
                rows, update_conflicts=True, update_fields=["counts"], unique_fields=unique
            )
            history.mark_counted(calls)
    return is_full or state.recount_from is not None


@transaction.atomic
def recount(environment_id: int, recipe: str = "") -> None:
    Counting.objects.filter(environment_id=environment_id).update(
        revision=F("revision") + 1, recipe=recipe, recount_from=0, segments="{}", kpis="[]"
    )
    Rollup.objects.filter(environment_id=environment_id).delete()


def _changes(
    calls: Sequence[history.CallLog],
    counted: dict[int, int],
    segments: Segments,
    kpis: list[str],
    time_zone: str,
    excluded: Sequence[Sequence[float]],
) -> dict[Cell, Counts]:
    # Calls with the same segments are added up first, and only then spread over those segments.
    groups: dict[tuple[tuple[str, ...], date, int, str], dict[str, Counts]] = {}
    zone = ZoneInfo(time_zone)
    for call in calls:
        started_at = call.entries[0][0]
        if any(start <= started_at < end for start, end in excluded):
            continue
        day = datetime.fromtimestamp(started_at, zone).date()
        for times, entries in ((-1, call.entries[: counted[call.id]]), (1, call.entries)):
            if entries:
                story = story_of(entries)
                own = segments.of(story.context)
                key = (tuple(own), day, call.version or 0, call.channel)
                group = groups.setdefault(key, defaultdict(dict))
                for topic, counts in topics_of(story, segments, kpis).items():
                    add_to(group[topic], counts, times)
    changes: dict[Cell, Counts] = defaultdict(dict)
    for (own_segments, *place), group in groups.items():
        for name, counts in group.items():
            for segment in ("", *own_segments) if counts else ():
                add_to(changes[Cell._make((name, segment, *place))], counts)
    return changes


def _changed_rows(environment_id: int, changes: dict[Cell, Counts]) -> list[Rollup] | None:
    """None if taking back an absurd value would leave only its rounding error in a sum."""
    stored = Rollup.objects.filter(
        environment_id=environment_id,
        **{f"{field}__in": {cell[n] for cell in changes} for n, field in enumerate(Cell._fields)},
    )
    for *cell, text in stored.values_list(*Cell._fields, "counts"):
        if (counts := changes.get(Cell._make(cell))) is not None:
            add_to(counts, before := orjson.loads(text))
            if any(abs(v) > _ABSURD and abs(counts[n] / v) < _LOST for n, v in before.items()):
                return None
    return [
        Rollup(
            environment_id=environment_id,
            counts=orjson.dumps(without_zeros(changes[cell])).decode(),
            **cell._asdict(),
        )
        for cell in sorted(changes)
    ]
