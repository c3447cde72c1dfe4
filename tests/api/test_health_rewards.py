import time

import numpy as np
import orjson
import pytest

from dialogue_apps.calls.models import Call, Entry
from monitoring.health.droughts import Span, find_drought, ripe
from monitoring.health.rewards import judge_rewards, stopped_rewards
from monitoring.health.sampling import sample_rewards
from tests.health import Watch, kinds

DAY = 144
"""In spans."""


def drought(days, rate, calls=lambda span: 20, delay=lambda span: 0, seed=0):
    """`rate`, `calls` and `delay` are by span. A reward that is not due yet has not come."""
    generator, spans, end = np.random.default_rng(seed), [], round(days * DAY)
    for n in range(end):
        if count := calls(n):
            has_come = delay(n) <= end - n
            rewarded = int(generator.binomial(count, rate(n))) * has_come
            spans.append(
                Span(n, n * 10 % 10_080, end - n, count, rewarded, delay(n) * bool(rewarded))
            )
    return find_drought(ripe(spans))


def by_day(span):
    return span % DAY < 60


@pytest.mark.parametrize(
    "history",
    [
        {"rate": lambda n: 0.001},
        {"rate": lambda n: 0.3, "calls": lambda n: 50 * by_day(n) + (n % 9 == 0)},
        {"rate": lambda n: 0.3 * by_day(n)},
        {"rate": lambda n: 0.3 * (n // DAY % 7 < 5)},
        {"rate": lambda n: 0.3, "delay": lambda n: 2 * DAY},
        {"rate": lambda n: 0.3, "delay": lambda n: DAY - n % DAY},
        {"rate": lambda n: 0.3 if n < 10 * DAY else 0.15},
    ],
    ids=["rare", "quiet nights", "shut at night", "weekends", "late", "nightly batch", "halved"],
)
def test_what_is_usual_for_an_app_is_no_drought(history):
    for seed, days in enumerate(np.linspace(11, 13.99, 8)):
        assert drought(days, **history, seed=seed) is None


@pytest.mark.parametrize(
    ("usual", "left", "delay", "days"),
    [(0.3, 0, 0, 0.05), (0.3, 0.03, 0, 0.1), (0.005, 0, 0, 3), (0.3, 0, DAY, 1.4)],
)
def test_a_stop_is_found_and_dated(usual, left, delay, days):
    found = drought(10 + days, lambda n: usual if n < 10 * DAY else left, delay=lambda n: delay)
    assert found.since == pytest.approx(10 * DAY, abs=0.3 / usual + 1)


def test_a_drought_lasts_until_rewards_are_back_and_can_come_again():
    def rate(n):
        return 0 if 5 * DAY <= n < 15 * DAY or n >= 23 * DAY else 0.3

    assert [bool(drought(days, rate)) for days in (14.9, 15.05, 22, 23.3)] == [1, 0, 0, 1]


def store_calls(app, started_at, count, sent):
    """Each has the automatic reward, and perhaps one that is sent two minutes later."""
    calls = Call.objects.bulk_create(
        Call(
            environment_id=app.environment_id,
            name=f"{started_at}-{n}",
            started_at=started_at,
            last_at=started_at,
            ended_at=started_at,
            entry_count=1,
        )
        for n in range(count)
    )
    resolved = {"type": "reward_given", "name": "resolved", "value": 1}
    add_entries(calls, 1, 0, [resolved, {"type": "call_ended"}])
    if sent:
        add_entries(calls, 2, 120, [sent])
    return calls


def add_entries(calls, number, delay, events):
    text = orjson.dumps(events).decode()
    Entry.objects.bulk_create(
        Entry(call=call, number=number, at=call.started_at + delay, events=text) for call in calls
    )


def judge(app, now):
    while sample_rewards(app.environment_id, now):
        pass
    judge_rewards(app.environment, now)
    return stopped_rewards(app.environment)


@pytest.mark.parametrize("name", ["sale", "a label", None])
def test_a_sent_reward_is_missed_while_automatic_ones_go_on(server, name):
    app, now = server.external("rewards: {resolved: 1, sale: 5}"), time.time()
    reward = {"type": "reward_given", "name": name, "value": -5}
    store_calls(app, now - 100_000, 40, reward)
    assert judge(app, now) is None
    missed = store_calls(app, now - 3_000, 40, None)
    message = judge(app, now).message
    assert (name or "plain value") in message and "Of 40 calls" in message
    assert "resolved" not in message
    Watch().after(30)
    assert kinds(app) == ["rewards_stopped"]
    if name == "sale":
        server.external("rewards: {resolved: 1}")
    else:
        add_entries(missed, 2, 3_000, [reward])
    assert judge(app, now + 3_000) is None
