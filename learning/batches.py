"""Keeps an environment's batches up to date with the call log."""

from functools import partial

from django.db import transaction
from django.db.models import F

from dialogue_apps.calls import history
from learning.digests import BATCH_CALLS, Digest, Recipe
from learning.episodes import Episodes, from_logs, merge, merging
from learning.models import Batch
from learning.parallel import on_every_core

LONG_BACKLOG = 50_000
"""Unread calls that are worth starting more processes for."""


def load_episodes(environment_id: int, number: int) -> Episodes:
    batches = Batch.objects.filter(environment_id=environment_id, number=number)
    return merging.from_bytes(bytes(batches.values_list("episodes", flat=True).get()))


def refresh(environment_id: int, recipe: Recipe) -> None:
    unread = history.unread_groups(environment_id, BATCH_CALLS)
    outdated = Batch.objects.filter(environment_id=environment_id).exclude(recipe=recipe.name())
    numbers = sorted({*unread, *outdated.values_list("number", flat=True)})
    revise = partial(_revise, environment_id, recipe)
    if sum(unread.values()) >= LONG_BACKLOG:
        on_every_core(revise, numbers)
    else:
        for number in numbers:
            revise(number)


def _revise(environment_id: int, recipe: Recipe, number: int) -> None:
    batch = Batch.objects.get_or_create(environment_id=environment_id, number=number)[0]
    # Read after the batch, so that these are never older than what another worker put in it.
    ids = history.unread_calls(environment_id, number * BATCH_CALLS, (number + 1) * BATCH_CALLS)
    calls = {call.rank or 0: call for call in history.read_calls(ids)}
    callers = {rank: int(call.caller[:15], 16) for rank, call in calls.items() if call.caller}
    episodes = from_logs(((rank, call.entries) for rank, call in calls.items()), callers)
    if batch.episodes:
        episodes = merge([merging.from_bytes(bytes(batch.episodes)).without([*calls]), episodes])
    columns = {
        "revision": F("revision") + 1,
        "recipe": recipe.name(),
        "digest": Digest(episodes, recipe).to_bytes(),
        "episodes": merging.to_bytes(episodes),
    }
    with transaction.atomic():
        if Batch.objects.filter(id=batch.id, revision=batch.revision).update(**columns):
            history.mark_read(list(calls.values()))
