"""What the checks remember. Times are seconds since 1970, as in the call log."""

from django.db import models
from django.db.models import Q

from dialogue_apps.calls.models import Environment


class Heartbeat(models.Model):
    """When a background job last ran, in any process."""

    job = models.CharField(max_length=20, primary_key=True)
    at = models.FloatField()


class Incident(models.Model):
    """One alert, from when its cause was first seen until it has stayed away."""

    environment = models.ForeignKey(Environment, models.CASCADE, null=True)
    """None if it concerns every app."""
    key = models.CharField(max_length=64)
    """The same for as long as the alert is about the same thing, whatever its message."""
    kind = models.CharField(max_length=30)
    point = models.TextField(null=True)
    message = models.TextField()
    began_at = models.FloatField()
    is_confirmed = models.BooleanField(default=False)
    """It has lasted long enough to tell people about."""
    clear_since = models.FloatField(null=True)
    is_over = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=Q(is_over=False), name="one_incident")
        ]


class Notice(models.Model):
    """One message to one destination."""

    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="notices")
    """None for a test."""
    destination = models.CharField(max_length=20)
    name = models.CharField(max_length=40)
    """Stays the same in every attempt, so that the receiver can drop a repeat."""
    event = models.TextField()
    """JSON."""
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_at = models.FloatField(null=True)
    due_at = models.FloatField(null=True, db_index=True)
    """None once it has been delivered or given up."""
    failure = models.TextField(default="")
    """Why the last attempt failed."""


class RewardSample(models.Model):
    """Which rewards some of the calls that started in the same few minutes have had."""

    environment = models.ForeignKey(Environment, models.CASCADE, db_index=False)
    start = models.FloatField()
    calls = models.PositiveIntegerField(default=0)
    rewards = models.TextField(default="{}")
    """JSON: by name, how many calls had it, and the longest that it took from a call's start."""
    read_at = models.FloatField(default=0)
    due_at = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "start"], name="one_sample")]


class RewardFinding(models.Model):
    """What the worker last made of an environment's samples."""

    environment = models.OneToOneField(Environment, models.CASCADE, primary_key=True)
    is_watching = models.BooleanField()
    """Whether any reward has enough history to be missed."""
    trouble = models.TextField()
