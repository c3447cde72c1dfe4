"""The Celery application, and a worker that keeps its own schedule."""

import logging
import os
import sqlite3
from contextlib import closing
from threading import Thread

from celery import Celery
from celery.beat import Scheduler, Service
from celery.signals import task_postrun, worker_ready
from django.conf import settings

TICK_SECONDS = 1

logger = logging.getLogger(__name__)
app = Celery("callwise", include=["learning.tasks", "monitoring.tasks", "monitoring.health.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_schedule = {
    "find work": {
        "task": "learning.tasks.find_work",
        "schedule": TICK_SECONDS,
        "options": {"expires": 10 * TICK_SECONDS},
    },
    "count calls": {
        "task": "monitoring.tasks.count_calls",
        "schedule": 2 * TICK_SECONDS,
        "options": {"expires": 10 * TICK_SECONDS},
    },
    "watch rewards": {
        "task": "monitoring.health.tasks.watch_rewards",
        "schedule": 30,
        "options": {"expires": 30},
    },
    "prune the queue": {"task": "callwise.worker.prune_queue", "schedule": 60},
}


@app.task
def prune_queue() -> None:
    """The SQLite queue keeps every message that it has delivered."""
    if settings.BROKER_FILE:
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=10)) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")


def run_worker() -> None:
    """One process. Every worker schedules, since a task that runs twice does no harm."""
    from monitoring.health.heartbeat import Pulse  # Django must be up first.

    def keep_schedule() -> None:
        try:
            Service(app, scheduler_cls=Scheduler).start()
        except Exception:
            logger.exception("The schedule has stopped.")
            os._exit(1)  # Without it nothing is learned, so stop, and be started again.

    def start_schedule(**_: object) -> None:
        Thread(target=keep_schedule, daemon=True).start()

    task_postrun.connect(Pulse(), weak=False)
    worker_ready.connect(start_schedule, weak=False)
    options = ["--pool=solo", "--loglevel=WARNING", "--without-mingle", "--without-gossip"]
    app.worker_main(["--quiet", "worker", *options, "--without-heartbeat"])
