"""Apps, and what their calls run under."""

from functools import lru_cache

from django.db import models

from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.settings import AppSettings


class App(models.Model):
    name = models.CharField(max_length=64, unique=True)
    version = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    """What new calls start on."""
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def settings(self) -> Flow | AppSettings:
        """A Flow, if the app is hosted."""
        return self.version.settings() if self.version else AppSettings()


class Version(models.Model):
    """A published flow, or an external app's settings. It never changes."""

    app = models.ForeignKey(App, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    hosted = models.BooleanField()
    source = models.BinaryField()
    """The file as its designer wrote it."""
    document = models.TextField()
    """The same as JSON. It is text because the order of keys matters, and jsonb loses it."""
    intent_model = models.BinaryField(null=True)
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "number"], name="one_version_number")]

    def settings(self) -> Flow | AppSettings:
        return _parse(self.document, hosted=self.hosted)


@lru_cache(maxsize=64)
def _parse(document: str, *, hosted: bool) -> Flow | AppSettings:
    return (Flow if hosted else AppSettings).model_validate_json(document)


class Environment(models.Model):
    """An app's live side or its sandbox. Calls, keys and all that is learned belong to one."""

    app = models.ForeignKey(App, models.PROTECT, related_name="environments")
    sandbox = models.BooleanField()
    snapshot = models.ForeignKey("Snapshot", models.PROTECT, null=True, related_name="+")
    """What new calls start on."""
    settled = models.PositiveBigIntegerField(default=0)
    """How many calls have settled."""
    instructions = models.PositiveBigIntegerField(default=0)
    """Counts versions and controls, so that the worker can tell when to learn again."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "sandbox"], name="one_environment")]


class Snapshot(models.Model):
    """A policy as it was published."""

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="snapshots")
    number = models.PositiveBigIntegerField()
    policy = models.TextField()
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["environment", "number"], name="one_snapshot_number")
        ]


class Generation(models.Model):
    """A Scheduler policy. It changes seldom and is large, so snapshots only name it."""

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="generations")
    number = models.PositiveIntegerField()
    policy = models.TextField()
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["environment", "number"], name="one_generation_number")
        ]


class Control(models.Model):
    """A pause, pin, freeze, restore or exclusion, or the undoing of one."""

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="controls")
    order = models.TextField()
    """JSON."""
    by = models.CharField(max_length=150)
    at = models.DateTimeField(auto_now_add=True)


class Offer(models.Model):
    """An alternative that an external app has offered at a point."""

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="offers")
    point = models.CharField(max_length=200)
    alternative = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["environment", "point", "alternative"], name="one_offer"
            )
        ]


class Diary(models.Model):
    """What an example's back end holds for one caller."""

    environment = models.ForeignKey(Environment, models.PROTECT, db_index=False)
    owner = models.CharField(max_length=128)
    """The caller's keyed hash, or else the call's id."""
    entries = models.TextField(default="{}")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "owner"], name="one_diary")]
