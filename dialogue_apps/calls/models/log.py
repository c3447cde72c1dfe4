"""The call log. Times are seconds since 1970, as in the engine."""

from django.db import models
from django.db.models import F, Q

from dialogue_apps.calls.models.apps import Environment, Snapshot, Version

UNREAD = Q(rank__isnull=False, entries_read__lt=F("entry_count"))
UNCOUNTED = Q(entries_counted__lt=F("entry_count"))


class Call(models.Model):
    class Channel(models.TextChoices):
        API = "api"
        CHAT = "chat"
        SIMULATOR = "simulator"
        STUDY = "study"

    environment = models.ForeignKey(Environment, models.PROTECT, db_index=False)
    name = models.CharField(max_length=128)
    """The call's id in the API."""
    channel = models.CharField(max_length=20, choices=Channel)
    version = models.ForeignKey(Version, models.PROTECT, null=True, db_index=False)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, db_index=False)
    caller = models.CharField(max_length=32, null=True)
    """A keyed hash."""
    started_at = models.FloatField()

    entry_count = models.PositiveIntegerField()
    last_at = models.FloatField()
    ended_at = models.FloatField(null=True)
    ending = models.CharField(max_length=20, null=True)
    outcome = models.CharField(max_length=20, null=True)
    reward_delay = models.FloatField(null=True)
    """How long after the end the latest reward came."""
    streamed = models.BooleanField(db_default=False)
    vault = models.BinaryField(null=True)
    """The live state, encrypted. It is erased when the call settles, if not before."""

    rank = models.PositiveBigIntegerField(null=True)
    """The call's place in the order of settling, from 0."""
    entries_read = models.PositiveIntegerField(db_default=0)
    """How many entries the worker has taken in."""
    entries_counted = models.PositiveIntegerField(db_default=0)
    """How many are in the roll-ups."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "name"], name="one_call_id")]
        indexes = [
            models.Index(
                fields=["environment", "caller", "started_at"],
                condition=Q(caller__isnull=False),
                name="calls_by_caller",
            ),
            models.Index(fields=["environment"], condition=Q(ended_at=None), name="open_calls"),
            models.Index(
                fields=["environment", "started_at"], condition=Q(rank=None), name="unsettled_calls"
            ),
            models.Index(fields=["environment", "rank"], condition=UNREAD, name="unread_calls"),
            models.Index(fields=["environment"], condition=UNCOUNTED, name="uncounted_calls"),
            models.Index(fields=["environment", "started_at"], name="calls_by_start"),
            models.Index(
                fields=["environment", "rank"], condition=Q(streamed=True), name="streamed_calls"
            ),
            models.Index(
                fields=["environment", "last_at"],
                condition=Q(reward_delay__isnull=False),
                name="late_rewarded_calls",
            ),
        ]


class Entry(models.Model):
    """What one request did to a call. Two writers cannot both add the same number."""

    pk = models.CompositePrimaryKey("call_id", "number")
    call = models.ForeignKey(Call, models.PROTECT, related_name="entries", db_index=False)
    number = models.PositiveIntegerField()
    at = models.FloatField()
    events = models.TextField()
    """A JSON list."""
    key = models.CharField(max_length=220)
    fingerprint = models.CharField(max_length=32)
    """A keyed hash of the request's body."""
    answer = models.TextField(null=True)
    """JSON for a repeat of the request; null while a back end is being called."""


class Uptime(models.Model):
    """A period during which a web process was taking requests."""

    started_at = models.FloatField()
    seen_at = models.FloatField(db_index=True)
