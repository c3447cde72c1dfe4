"""The worker's tasks. They find their work in the database, so a lost one loses nothing."""

import time

from celery import shared_task

from dialogue_apps.calls.models import Environment
from learning.updating import environments_with_work, update
from learning.voice_ringing import ring_sandbox

STALE_SECONDS = 30


@shared_task
def find_work() -> None:
    for environment_id in environments_with_work():
        update_environment.apply_async((environment_id,), expires=STALE_SECONDS)


@shared_task
def update_environment(environment_id: int) -> None:
    update(Environment.objects.select_related("app__version").get(id=environment_id), time.time())


@shared_task
def ring_voices(environment_id: int, seed: int, first: int, end: int, error_rate: float) -> None:
    environment = Environment.objects.select_related("app").get(id=environment_id, sandbox=True)
    ring_sandbox(environment, seed, range(first, end), error_rate)
