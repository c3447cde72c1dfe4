"""Samples which rewards calls get, and how late. The cost does not grow with traffic."""

from collections.abc import Sequence

import orjson
from django.db.models import Max, Min

from dialogue_apps.calls.history import CallLog, read_calls
from dialogue_apps.calls.models import Call
from monitoring.health.models import RewardSample

SPAN = 600
HISTORY = 28 * 86_400
_CALLS_IN_A_SAMPLE = 300
_MOST_NAMES = 50
_FIRST_WAIT = 60
_BACK_OFF = 1.5
"""A sample is read again, for late rewards, each time that its age has grown by this factor."""
_AT_ONCE = 20


def sample_rewards(environment_id: int, now: float) -> bool:
    """Reads some of the samples that are due, newest first. Returns whether there were any."""
    samples = RewardSample.objects.filter(environment_id=environment_id)
    _add_spans(environment_id, now)
    due = list(samples.filter(due_at__lte=now).order_by("-start")[:_AT_ONCE])
    for sample in due:
        end = sample.start + SPAN
        calls = Call.objects.filter(
            environment_id=environment_id, started_at__gte=sample.start, started_at__lt=end
        )
        ids = list(calls.order_by("started_at").values_list("id", flat=True)[:_CALLS_IN_A_SAMPLE])
        samples.filter(id=sample.id).update(
            calls=len(ids),
            rewards=orjson.dumps(_tally(read_calls(ids))).decode(),
            read_at=now,
            due_at=end + _BACK_OFF * (now - end),
        )
    if due:
        samples.filter(start__lt=now - HISTORY).delete()
    return bool(due)


def _add_spans(environment_id: int, now: float) -> None:
    """Only those that had calls, by hopping along the index of start times."""
    samples = RewardSample.objects.filter(environment_id=environment_id)
    latest = samples.aggregate(latest=Max("start"))["latest"] or 0
    after, starts = max(latest + SPAN, now - HISTORY + SPAN), []
    calls = Call.objects.filter(environment_id=environment_id)
    while first := calls.filter(started_at__gte=after).aggregate(at=Min("started_at"))["at"]:
        after = (first // SPAN + 1) * SPAN
        if after + _FIRST_WAIT > now:
            break
        starts.append(after - SPAN)
    RewardSample.objects.bulk_create(
        (RewardSample(environment_id=environment_id, start=start) for start in starts),
        ignore_conflicts=True,
    )


def _tally(calls: Sequence[CallLog]) -> dict[str, tuple[int, float]]:
    tally: dict[str, tuple[int, float]] = {}
    for call in calls:
        for name, delay in _first_arrivals(call).items():
            count, longest = tally.get(name, (0, 0))
            tally[name] = (count + 1, max(longest, delay))
    return dict(sorted(tally.items(), key=lambda item: -item[1][0])[:_MOST_NAMES])


def _first_arrivals(call: CallLog) -> dict[str, float]:
    """Penalties that callwise gives are left out: fewer of them is what learning is for."""
    delays: dict[str, float] = {}
    for at, events in call.entries:
        rewards = [event for event in events if event["type"] == "reward_given"]
        was_sent = len(rewards) == len(events)
        for reward in rewards:
            name = reward.get("name") or ""
            if name not in ("second", "turn") and (was_sent or reward["value"] > 0):
                delays.setdefault(name, at - call.entries[0][0])
    return delays
