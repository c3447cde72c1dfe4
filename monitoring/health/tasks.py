"""The worker's share of the checks: reading calls would slow a web process down."""

import time

from celery import shared_task

from dialogue_apps.calls.models import Environment
from monitoring.health.rewards import judge_rewards, stopped_rewards
from monitoring.health.sampling import sample_rewards

_SECONDS_FOR_AN_APP = 1


@shared_task
def watch_rewards() -> None:
    for environment in Environment.objects.select_related("app__version").filter(sandbox=False):
        until, has_news = time.monotonic() + _SECONDS_FOR_AN_APP, False
        while time.monotonic() < until and sample_rewards(environment.id, time.time()):
            has_news = True
        # An exclusion or a new version may end an alert, with no new sample.
        if has_news or stopped_rewards(environment):
            judge_rewards(environment, time.time())
