"""Runs the health checks at any time, as the web processes and the worker would."""

import time

from dialogue_apps.calls.models import Uptime
from monitoring.health.heartbeat import WORKER, beat
from monitoring.health.watch import check_if_due


class Watch:
    def __init__(self):
        self.now = time.time()

    def after(self, seconds, worker=True):
        self.now += seconds
        Uptime.objects.update(seen_at=self.now)
        if worker:
            beat(WORKER, self.now)
        assert check_if_due(self.now)


def kinds(app):
    return [alert["kind"] for alert in app.points()["alerts"]]
