"""What the worker keeps between updates. All of it can be rebuilt from the call log."""

from django.db import models

from dialogue_apps.calls.models import Environment


class Batch(models.Model):
    """Consecutive settled calls, so that an update need not read the log again."""

    environment = models.ForeignKey(Environment, models.CASCADE, db_index=False)
    number = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=0)
    recipe = models.TextField(default="")
    # In this order, SQLite can read a digest without passing over the far larger episodes.
    digest = models.BinaryField(default=b"")
    episodes = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "number"], name="one_batch")]


class Update(models.Model):
    """An environment's latest update."""

    environment = models.OneToOneField(Environment, models.CASCADE, primary_key=True)
    evidence = models.PositiveBigIntegerField(default=0)
    """The sum of its batches' revisions, which grows with every change to them."""
    instructions = models.PositiveBigIntegerField(default=0)
    """The environment's count of versions and controls, as it was."""
    results = models.TextField(default="{}")
    finished_at = models.FloatField(default=0)
    seconds = models.FloatField(default=0)
    streamed_until = models.PositiveBigIntegerField(default=0)
    """The Scheduler last learned from streamed calls below this rank."""
    streamed_calls = models.PositiveIntegerField(default=0)
    """How many of them."""
