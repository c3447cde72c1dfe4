"""One round of learning for one environment. Two workers may run it at once, or die in it."""

import time
from itertools import groupby

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery, Sum

from dialogue_apps.calls import history
from dialogue_apps.calls.catalog import publish_policy
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.settling import settle, usual_reward_delay
from dialogue_apps.calls.sweeping import sweep
from learning.episodes import from_logs, merge
from learning.learner import Lesson
from learning.models import Batch, Update

BATCH_CALLS = 1_000
_REST_RATIO = 10
"""After an update, a long history rests this many times as long as the update took."""


def environments_with_work() -> list[int]:
    """Those with calls to sweep, settle or read, or with results that are out of date."""
    evidence = Batch.objects.filter(environment=OuterRef("id")).values("environment")
    behind = Environment.objects.annotate(
        evidence=Subquery(evidence.annotate(total=Sum("revision")).values("total"))
    ).filter(
        Q(evidence__gt=F("update__evidence"))
        | Q(settled__gt=0, app__version__isnull=False) & ~Q(update__version=F("app__version"))
    )
    return sorted({*history.environments_in_progress(), *behind.values_list("id", flat=True)})


def update(environment: Environment, now: float) -> None:
    settings = environment.app.settings()
    sweep(environment, settings.limits, now)
    wait = settings.learning.wait
    settle(environment.id, usual_reward_delay(environment) if wait is None else wait, now)
    _take_in_unread(environment.id)
    last = Update.objects.defer("results").get_or_create(environment=environment)[0]
    batches = Batch.objects.filter(environment=environment)
    evidence = batches.aggregate(total=Sum("revision"))["total"]
    is_stale = (evidence, environment.app.version_id or 0) != (last.evidence, last.version)
    if evidence and is_stale and now >= last.finished_at + _REST_RATIO * last.seconds:
        _learn(environment)


def rebuild(environment: Environment) -> None:
    """Learns everything again from the call log."""
    history.mark_all_unread(environment.id)
    _take_in_unread(environment.id)
    _learn(environment)


def _take_in_unread(environment_id: int) -> None:
    while unread := history.unread_calls(environment_id):
        for number, ranks in groupby(unread, lambda rank: rank // BATCH_CALLS):
            _revise_batch(environment_id, number, [unread[rank] for rank in ranks])


def _revise_batch(environment_id: int, number: int, call_ids: list[int]) -> None:
    batch = Batch.objects.get_or_create(environment_id=environment_id, number=number)[0]
    # Read after the batch, so that these are never older than what another worker put in it.
    calls = history.read_calls(call_ids)
    logs = [(call.rank or 0, call.entries) for call in calls]
    episodes = merge([batch.episodes().without([rank for rank, _ in logs]), from_logs(logs)])
    columns = Batch.columns(episodes)
    with transaction.atomic():
        unchanged = Batch.objects.filter(id=batch.id, revision=batch.revision)
        if unchanged.update(revision=F("revision") + 1, **columns):
            history.mark_read(calls)


def _learn(environment: Environment) -> None:
    started, environment_id = time.monotonic(), environment.id
    evidence, parts = 0, []
    for batch in Batch.objects.filter(environment_id=environment_id).order_by("number"):
        evidence += batch.revision
        parts.append(batch.episodes())
    lesson = Lesson(merge(parts), environment.app.settings().learning)
    policy, results = lesson.policy(), lesson.results().model_dump_json()
    with transaction.atomic():
        Update.objects.get_or_create(environment_id=environment_id)
        not_overtaken = Update.objects.filter(environment_id=environment_id, evidence__lte=evidence)
        if not_overtaken.update(
            evidence=evidence,
            version=environment.app.version_id or 0,
            results=results,
            finished_at=time.time(),
            seconds=time.monotonic() - started,
        ):
            publish_policy(environment_id, policy)
