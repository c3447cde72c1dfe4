"""Running totals of the call log, from which they can be rebuilt."""

from django.db import models

from dialogue_apps.calls.models import Environment


class Rollup(models.Model):
    """The counts of one topic, for the calls that started on one local day."""

    environment = models.ForeignKey(Environment, models.CASCADE, db_index=False)
    topic = models.CharField(max_length=20)
    segment = models.CharField(max_length=200)
    """A context value, as in `plan = pro`; or empty, for all calls."""
    day = models.DateField()
    version = models.PositiveIntegerField()
    """Its number, or 0 for none."""
    channel = models.CharField(max_length=20)
    counts = models.TextField()
    """A JSON object."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["environment", "topic", "segment", "day", "version", "channel"],
                name="one_rollup",
            )
        ]


class Counting(models.Model):
    """How far an environment's roll-ups have got."""

    environment = models.OneToOneField(Environment, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField(default=0)
    """Of two workers that start from the same revision, one loses."""
    instructions = models.PositiveBigIntegerField(default=0)
    """The environment's count of versions and controls, as it was."""
    recipe = models.TextField(default="")
    """The time zone and excluded periods. When they change, every call is counted again."""
    recount_from = models.PositiveBigIntegerField(null=True)
    """During a recount, calls with this id or a higher one are not in the roll-ups yet."""
    segments = models.TextField(default="{}")
    """JSON: the context values that have roll-ups of their own, by variable."""
    kpis = models.TextField(default="[]")
    """JSON: the names of the reported KPIs that are counted."""
