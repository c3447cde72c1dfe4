"""The worker's round for an environment's Scheduler policy."""

from django.db import transaction

from dialogue_apps.calls import controls, history
from dialogue_apps.calls.catalog import load_policy, load_scheduler_policy
from dialogue_apps.calls.models import Environment
from dialogue_apps.flow.format import Flow
from learning.models import Update
from learning.scheduler.training import (
    MOST_CALLS,
    calls_until_next_lesson,
    improve,
    latest_experience,
)


def update_scheduler(environment: Environment, *, now: bool = False) -> None:
    """Learns once enough new calls have settled, or `now` whatever their number."""
    flow = environment.app.settings()
    if not (isinstance(flow, Flow) and flow.turn_taking.learned):
        return
    last = Update.objects.defer("results").get_or_create(environment=environment)[0]
    needed = calls_until_next_lesson(last.streamed_calls)
    fresh = history.latest_streamed(environment.id, needed, since_rank=last.streamed_until)
    if not now and len(fresh) < needed:
        return
    if (orders := controls.standing_orders(environment.id)).frozen:
        return
    calls = history.read_calls(history.latest_streamed(environment.id, MOST_CALLS))
    if not calls:
        return
    usable = [call.entries for call in calls if _teaches(call, orders.excluded)]
    current = load_scheduler_policy(environment.id, load_policy(environment.snapshot_id).generation)
    policy = improve(current, latest_experience(usable), flow.turn_taking.learned)
    progress = {"streamed_until": (calls[-1].rank or 0) + 1, "streamed_calls": len(calls)}
    unchanged = Update.objects.filter(environment=environment, streamed_until=last.streamed_until)
    with transaction.atomic():
        if unchanged.update(**progress) and policy:
            controls.publish_scheduler_policy(environment.id, policy)


def _teaches(call: history.CallLog, excluded: list[tuple[float, float]]) -> bool:
    started_at = call.entries[0][0]
    return not any(start <= started_at < end for start, end in excluded) and not any(
        event["type"] == "call_excluded" or event.get("held_out")
        for _, events in call.entries
        for event in events
    )
