"""The worker's tasks. They find their work in the database, so a lost one loses nothing."""

import time

from celery import shared_task

from dialogue_apps.calls.models import Environment
from monitoring.rollups.folding import environments_to_count, fold

_SECONDS_AT_A_TIME = 2
"""A long backlog must not hold learning up."""


@shared_task
def count_calls() -> None:
    until = time.monotonic() + _SECONDS_AT_A_TIME
    environments = Environment.objects.select_related("app__version")
    waiting = list(environments.filter(id__in=environments_to_count()))
    while (waiting := list(filter(fold, waiting))) and time.monotonic() < until:
        pass
