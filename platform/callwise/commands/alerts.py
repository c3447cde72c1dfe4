"""Tries out where alerts are sent."""

import time
from argparse import Namespace

from django.core.exceptions import ImproperlyConfigured

from callwise.failure import Failure
from callwise.startup import configure


def check_destinations() -> None:
    """A mistake must show at the start, and not when the first alert is due."""
    from monitoring.health.destinations import destinations

    try:
        destinations()
    except ImproperlyConfigured as error:
        raise Failure(str(error)) from None


def send_test(_: Namespace) -> None:
    configure()
    check_destinations()
    from monitoring.health.destinations import destinations
    from monitoring.health.events import Undelivered, trial_event
    from monitoring.health.notices import new_name

    if not destinations():
        raise Failure("Alerts go nowhere. Set CALLWISE_EMAIL_URL or CALLWISE_WEBHOOK_URL.")
    failures = []
    for name, destination in destinations().items():
        try:
            destination.send(new_name(), trial_event(time.time()))
        except Undelivered as error:
            failures.append(f"Not sent by {name} to {destination}. {error}")
        else:
            print(f"Sent by {name} to {destination}.")
    if failures:
        raise Failure("\n".join(failures))
