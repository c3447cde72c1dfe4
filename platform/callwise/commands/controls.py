"""Commands that steer learning, or ask what another policy would have earned."""

import getpass
import json
import time
from argparse import Namespace
from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from callwise.commands.flows import count, pairs
from callwise.failure import Failure
from callwise.startup import open_database
from dialogue_apps.calls.orders import FIELDS, Order
from dialogue_apps.channels.errors import invalid_body
from monitoring.sentences import amount

_MONTH = 30 * 86_400


def control(options: Namespace) -> None:
    open_database()
    from dialogue_apps.calls import controls
    from dialogue_apps.calls.catalog import find_environment

    environment = find_environment(options.app, sandbox=options.test)
    fields = {
        name: getattr(options, name) for name in ("action", "reason", *FIELDS[options.action])
    }
    for name in fields.keys() & {"start", "end"}:
        fields[name] = _moment(fields[name], environment.app.settings().time_zone)
    try:
        order = Order.model_validate(fields)
    except ValidationError as invalid:
        raise invalid_body(invalid, Order) from None
    controls.give(environment.id, order, by=f"{getpass.getuser()}, on the command line")
    print("Done. It holds for calls that start from now on.")


def log(options: Namespace) -> None:
    open_database()
    from dialogue_apps.calls.catalog import find_environment
    from monitoring.overview import control_log

    report = control_log(find_environment(options.app, sandbox=options.test).id)
    if options.json:
        print(report.model_dump_json(exclude_none=True))
        return
    for row in report.controls:
        words = " ".join(map(str, row.order.model_dump(mode="json", exclude_none=True).values()))
        print(f"{row.at:%Y-%m-%d %H:%M:%S %Z}  {words}  ({row.by})")
    print(f"The current snapshot is {report.snapshot or 'still to come'}.")


def evaluate(options: Namespace) -> None:
    open_database()
    from dialogue_apps.calls.catalog import find_environment
    from learning.evaluating import evaluate_policy

    environment = find_environment(options.app, sandbox=options.test)
    zone = environment.app.settings().time_zone
    until = _moment(options.until, zone).timestamp() if options.until else time.time()
    since = _moment(options.since, zone).timestamp() if options.since else until - _MONTH
    always = pairs("--always", options.always)
    found, has_seen_them = evaluate_policy(environment, options.snapshot, always, since, until)
    if options.json:
        print(json.dumps({"sandbox": options.test, "in_sample": has_seen_them, **asdict(found)}))
        return
    calls = count(found.calls, "test or simulated call" if options.test else "call")
    print(f"{calls} earned {amount(found.logged)} each.")
    if found.interval:
        low, high = map(amount, found.interval)
        print(f"This policy would have earned {amount(found.estimate)} ({low} to {high}).")
    if found.warning:
        print(found.warning)
    if has_seen_them:
        print("The snapshot learned from some of these calls, which flatters it.")


def _moment(text: str, zone: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Failure(f"Write the time '{text}' as 2030-03-15 or 2030-03-15T18:35.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))
