"""Settles calls, in order of start, so that short calls are never over-represented."""

import math

from django.db import connection, transaction

from dialogue_apps.calls.models import Call, Environment

_MOST_AT_ONCE = 2_000
_DELAYS_CONSIDERED = 200
_RETRY_SECONDS = 60
"""How long an answer with a sensitive value in it is kept after the end, for a retry."""


def settle(environment_id: int, wait: float, now: float) -> int:
    """Gives the next calls their rank, up to the oldest that must still wait. Returns how many."""
    total = 0
    while count := _settle_some(environment_id, wait, now):
        total += count
    return total


def _settle_some(environment_id: int, wait: float, now: float) -> int:
    environment = Environment.objects.filter(id=environment_id)
    settled = environment.values_list("settled", flat=True).get()
    # Someone may leave a page's call open, and the sandbox must not stop learning for that.
    calls = (
        Call.objects.filter(environment_id=environment_id, rank=None)
        .exclude(channel__in=(Call.Channel.CHAT, Call.Channel.STUDY), ended_at=None)
        .order_by("started_at", "id")
    )
    ranks: list[tuple[int, int]] = []
    for call_id, ended_at, vault in calls.values_list("id", "ended_at", "vault")[:_MOST_AT_ONCE]:
        if ended_at is None or now < ended_at + max(wait, _RETRY_SECONDS if vault else 0):
            break
        ranks.append((settled + len(ranks), call_id))
    if not ranks:
        return 0
    with transaction.atomic(), connection.cursor() as cursor:
        if not environment.filter(settled=settled).update(settled=settled + len(ranks)):
            return 0  # Another worker has just done the same.
        cursor.executemany(
            "UPDATE calls_call SET rank = %s, vault = NULL WHERE id = %s",
            sorted(ranks, key=lambda pair: pair[1]),
        )
    return len(ranks)


def usual_reward_delay(environment: Environment) -> float:
    """How long after a call's end nearly all of the app's recent late rewards had come.

    It leaves out the slowest 5% of them, and more where late rewards are rare among calls, so
    that a few stragglers cannot hold learning up.
    """
    late = Call.objects.filter(environment=environment, reward_delay__isnull=False)
    recent = list(
        late.order_by("-last_at").values_list("reward_delay", "rank")[:_DELAYS_CONSIDERED]
    )
    ranks = [rank for _, rank in recent if rank is not None]
    calls_since = environment.settled - min(ranks, default=environment.settled)
    stragglers = math.ceil(max(0.05 * len(recent), 0.002 * calls_since))
    delays = sorted((delay or 0 for delay, _ in recent), reverse=True)[stragglers:]
    return delays[0] if delays else 0
