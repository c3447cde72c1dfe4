"""Who took part in a study, what they were asked to do, and what they thought of it.

What happened in a dialogue, its strategy included, is in the call log alone.
"""

from django.db import models

from dialogue_apps.calls.secrecy import keyed_hash


class Study(models.Model):
    environment = models.ForeignKey("calls.Environment", models.PROTECT, related_name="studies")
    """The app's sandbox."""
    title = models.CharField(max_length=100)
    example = models.CharField(max_length=20, blank=True)
    """The example whose scenarios it uses, if the organiser typed none."""
    scenarios = models.JSONField(default=list)
    """The organiser's own, each a text."""
    most_dialogues = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)

    @property
    def code(self) -> str:
        """The secret in its link. It is derived, so that a copy of the database opens nothing."""
        return keyed_hash("study", f"{self.id}:{self.created_at.timestamp()}".encode())


class Participant(models.Model):
    """One browser, known by a cookie."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")


class Dialogue(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="dialogues")
    number = models.PositiveSmallIntegerField()
    """Among the participant's, from 1."""
    call = models.CharField(max_length=128, unique=True)
    """The call's id in the API. The call exists once the participant starts it."""
    dealt_at = models.DateTimeField()
    scenario = models.PositiveSmallIntegerField()
    """Its place among the study's, from 0."""
    steps = models.JSONField(default=list)
    """The scenario as it was shown."""
    diary_before = models.JSONField(null=True)
    diary_wanted = models.JSONField(null=True)
    typed = models.BooleanField(default=False)
    """Whether any of it was typed, or the microphone was off."""
    answers = models.JSONField(null=True)
    """The survey's scores, by question."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "number"], name="one_dialogue_number")
        ]
