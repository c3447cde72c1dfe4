"""Judges an environment's reward samples, and keeps the finding for the checks to read."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import orjson

from dialogue_apps.calls.controls import standing_orders
from dialogue_apps.calls.models import App, Environment
from monitoring.health.droughts import (
    DAY_MINUTES,
    FEWEST_REWARDS,
    Drought,
    Span,
    find_drought,
    ripe,
)
from monitoring.health.models import RewardFinding, RewardSample
from monitoring.health.sampling import SPAN
from monitoring.reports import Alert

_SHORTEST_HISTORY = 86_400
"""Until an app has been through a night, nobody knows what its nights are like."""
_MOST_WATCHED = 20
_VERSIONS_RECALLED = 50
_MOST_NAMED = 3
_ADVICE = (
    "Learning takes a missing reward for a call that earned nothing. Check whatever sends or "
    "earns it, then send the missing rewards late, or exclude the period."
)


def stopped_rewards(environment: Environment) -> Alert | None:
    finding = RewardFinding.objects.filter(environment=environment).exclude(trouble="").first()
    return Alert(kind="rewards_stopped", message=finding.trouble) if finding else None


def judge_rewards(environment: Environment, now: float) -> None:
    zone = ZoneInfo(environment.app.settings().time_zone)
    watched = {
        name: spans
        for name, spans in _ripe_spans(environment, zone).items()
        if sum(span.rewarded for span in spans) >= FEWEST_REWARDS
        and now - spans[0].start >= _SHORTEST_HISTORY
    }
    droughts = [(name, found) for name in watched if (found := find_drought(watched[name]))]
    sentences = [_in_words(name, found, zone) for name, found in droughts[:_MOST_NAMED]]
    trouble = " ".join([*sentences, _ADVICE]) if sentences else ""
    RewardFinding.objects.update_or_create(
        environment=environment, defaults={"is_watching": bool(watched), "trouble": trouble}
    )


def _ripe_spans(environment: Environment, zone: ZoneInfo) -> dict[str, list[Span]]:
    """For each of the commonest rewards."""
    excluded = standing_orders(environment.id).excluded
    samples = RewardSample.objects.filter(environment=environment, calls__gt=0).order_by("start")
    stored = samples.values_list("start", "read_at", "calls", "rewards")
    rows = [(start, read_at, calls, orjson.loads(text)) for start, read_at, calls, text in stored]
    seen, retired = Counter(name for row in rows for name in row[-1]), _retired(environment.app)
    names = [name for name, _ in seen.most_common(_MOST_WATCHED) if name not in retired]
    spans: dict[str, list[Span]] = {name: [] for name in names}
    for start, read_at, calls, rewards in rows:
        if any(first < start + SPAN and start < last for first, last in excluded):
            continue
        local = datetime.fromtimestamp(start, zone)
        minute = local.weekday() * DAY_MINUTES + local.hour * 60 + local.minute
        for name in names:
            rewarded, delay = rewards.get(name, (0, 0))
            spans[name].append(Span(start, minute, read_at - start - SPAN, calls, rewarded, delay))
    return {name: ripe(own) for name, own in spans.items()}


def _retired(app: App) -> set[str]:
    """Rewards that were taken out of the app's settings, or set to nothing, are not missed."""
    versions = app.versions.order_by("-number").values_list("document", flat=True)
    documents = map(orjson.loads, versions[:_VERSIONS_RECALLED])
    named = {name for document in documents for name in document.get("rewards", ())}
    return {name for name in named if not app.settings().rewards.get(name)}


def _in_words(name: str, drought: Drought, zone: ZoneInfo) -> str:
    what = f"The reward '{name}' has" if name else "Rewards sent as a plain value have"
    since = datetime.fromtimestamp(drought.since, zone)
    return (
        f"{what} {'nearly ' if drought.rewarded else ''}stopped arriving. Of {drought.calls:,} "
        f"calls checked since {since.day} {since:%b, %H:%M %Z}, {drought.rewarded or 'none'} had "
        f"it, where about {drought.expected:,.0f} would be usual."
    )
