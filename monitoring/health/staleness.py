"""Whether learning is behind. Each question reads a few rows, through an index."""

from django.db.models import F, Sum

from dialogue_apps.calls.models import Call, Environment
from dialogue_apps.calls.models.log import UNREAD
from dialogue_apps.calls.settling import usual_reward_delay
from dialogue_apps.flow.settings import Limits
from learning.models import Batch, Update
from monitoring.reports import Alert
from monitoring.sentences import duration

_SLACK = 300
_TIMES_THE_USUAL = 10
_LONG_CALL = 3_600
_CALLS_HELD_UP = 20
_CALLS_COMPARED = 100
_ASK = "Ask whoever runs callwise to look for errors in the worker's log."


def stale_policy(environment: Environment, now: float) -> Alert | None:
    """One sighting proves little: a call may have settled a moment ago, after a quiet night."""
    cause = _unlearned(environment, now) or _unsettled(environment, now)
    if cause is None:
        return None
    return Alert(kind="stale_policy", message=f"Learning has fallen behind. {cause}")


def reward_wait(environment: Environment) -> float:
    """How long an ended call is meant to wait before it is learned from."""
    settings = environment.app.settings()
    wait = settings.learning.wait
    wait = usual_reward_delay(environment) if wait is None else wait
    return max(wait, settings.learning.callback_window * ("no_callback" in settings.rewards))


def _unlearned(environment: Environment, now: float) -> str | None:
    last = Update.objects.defer("results").filter(environment=environment).first() or Update()
    if now - last.finished_at < _SLACK + _TIMES_THE_USUAL * last.seconds:
        return None
    evidence = Batch.objects.filter(environment=environment).aggregate(n=Sum("revision"))["n"]
    unread = Call.objects.filter(UNREAD, environment=environment)
    if (evidence or 0) <= last.evidence and not unread.exists():
        return None
    since = f"for {duration(now - last.finished_at)}" if last.finished_at else "yet"
    return f"Calls are ready to be learned from, but nothing has been learned {since}. {_ASK}"


def _unsettled(environment: Environment, now: float) -> str | None:
    oldest = (
        Call.objects.filter(environment=environment, rank=None)
        .exclude(channel__in=(Call.Channel.CHAT, Call.Channel.STUDY), ended_at=None)
        .defer("vault")
        .order_by("started_at")
        .first()
    )
    if oldest is None:
        return None
    if oldest.ended_at is None:
        limits = oldest.version.settings().limits if oldest.version else Limits()
        due = min(oldest.last_at + limits.silence, oldest.started_at + limits.duration)
    else:
        due = oldest.ended_at + reward_wait(environment)
    if now > due + _SLACK:
        return f"Calls that were due {duration(now - due)} ago have not been taken in. {_ASK}"
    if oldest.ended_at is None and _holds_others_up(environment, oldest, now):
        return (
            f"The call '{oldest.name}' has been open for {duration(now - oldest.started_at)}, and "
            "later calls must wait for it. End it, or lower 'limits.duration'."
        )
    return None


def _holds_others_up(environment: Environment, call: Call, now: float) -> bool:
    age = now - call.started_at
    if age < _LONG_CALL:
        return False
    ready_by = now - reward_wait(environment) - _SLACK
    later = Call.objects.filter(environment=environment, started_at__gt=call.started_at)
    following = later.order_by("started_at").annotate(length=F("ended_at") - F("started_at"))
    rows = following.values_list("ended_at", "length")[:_CALLS_COMPARED]
    lengths = sorted(length for end, length in rows if end is not None and end <= ready_by)
    return len(lengths) >= _CALLS_HELD_UP and age > _TIMES_THE_USUAL * lengths[len(lengths) // 2]
