"""What is known about a call from its caller's other calls."""

from django.db.models import Exists, OuterRef

from dialogue_apps.calls.models import Call, Entry, Environment
from dialogue_apps.calls.requests import Request
from dialogue_apps.calls.secrecy import caller_hash
from dialogue_apps.calls.sweeping import submit_all
from dialogue_apps.engine.inputs import Reward
from dialogue_apps.engine.outputs import Refused

_KEY = "no_callback"
_MOST_AT_ONCE = 5_000


def call_of_caller(environment_id: int, caller: str, key: str, at: float | None) -> str:
    """The id of the caller's latest call by `at`. Without it, a repeat goes where it did."""
    hashed = caller_hash(environment_id, caller)
    calls = Call.objects.filter(environment_id=environment_id, caller=hashed).order_by(
        "-started_at"
    )
    names = calls.values_list("name", flat=True)
    if at is None:
        name = names.filter(entries__key=key).first() or names.first()
    else:
        name = names.filter(started_at__lte=at).first()
    if name is None:
        raise Refused("unknown_call", "This caller had made no call by then.")
    return name


def reward_no_callback(environment: Environment, window: float, now: float) -> float:
    """Rewards the calls whose caller stayed away. Returns how long calls must wait to settle."""
    called_back = Call.objects.filter(
        environment=environment,
        caller=OuterRef("caller"),
        started_at__gt=OuterRef("started_at"),
        started_at__lte=OuterRef("ended_at") + window,
    )
    due = (
        Call.objects.filter(environment=environment, rank=None, caller__isnull=False)
        .filter(started_at__lte=now - window, ended_at__lte=now - window)
        .exclude(Exists(called_back))
        .exclude(Exists(Entry.objects.filter(call=OuterRef("id"), key=_KEY)))
        .order_by("ended_at")
    )
    names = due.values_list("name", flat=True)[:_MOST_AT_ONCE]
    value = environment.app.settings().rewards[_KEY]
    submit_all([Request(environment.id, name, _KEY, Reward(now, _KEY, value)) for name in names])
    left_over = (
        due.values_list("ended_at", flat=True).first() if len(names) == _MOST_AT_ONCE else None
    )
    return window if left_over is None else now - left_over + 1
