"""What the worker keeps between updates. All of it can be rebuilt from the call log."""

import numpy as np
import orjson
from django.db import models

from dialogue_apps.calls.models import Environment
from learning.episodes import CALL, DECISION, REWARD, Episodes, Menu


class Batch(models.Model):
    """The episodes of consecutive settled calls, so that an update need not read the log again."""

    environment = models.ForeignKey(Environment, models.CASCADE, db_index=False)
    number = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=0)
    calls = models.BinaryField(default=b"")
    decisions = models.BinaryField(default=b"")
    rewards = models.BinaryField(default=b"")
    menus = models.TextField(default="[]")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "number"], name="one_batch")]

    def episodes(self) -> Episodes:
        return Episodes(
            np.frombuffer(self.calls, CALL),
            np.frombuffer(self.decisions, DECISION),
            np.frombuffer(self.rewards, REWARD),
            [Menu(p, c, tuple(arms), tuple(odds)) for p, c, arms, odds in orjson.loads(self.menus)],
        )

    @staticmethod
    def columns(episodes: Episodes) -> dict[str, bytes | str]:
        return {
            "calls": episodes.calls.tobytes(),
            "decisions": episodes.decisions.tobytes(),
            "rewards": episodes.rewards.tobytes(),
            "menus": orjson.dumps(episodes.menus, default=list).decode(),
        }


class Update(models.Model):
    """An environment's latest update."""

    environment = models.OneToOneField(Environment, models.CASCADE, primary_key=True)
    evidence = models.PositiveBigIntegerField(default=0)
    """The sum of its batches' revisions, which grows with every change to them."""
    version = models.PositiveBigIntegerField(default=0)
    """The id of the version whose settings it used, or 0."""
    results = models.TextField(default="{}")
    finished_at = models.FloatField(default=0)
    seconds = models.FloatField(default=0)
