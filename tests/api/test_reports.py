import csv
import io
import json
import re
from random import Random

import pytest

from benchmarks.stocking import stock
from callwise_client.policy import Policy
from dialogue_apps.calls.controls import standing_orders
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import Decide, End, Reward, Start
from monitoring.sections import SECTIONS
from tests.api.test_pages import sign_in
from tests.streams import streaming

SETTINGS = "rewards: {resolved: 10}\nlearning: {holdout: 0.3}"


def play(app, chances, calls=1_500):
    """`chances` gives the chance of being resolved, by plan and alternative."""
    random, settings, played = Random(0), app.environment.app.settings(), []
    for number in range(calls):
        call, plan = (
            Conversation(settings, Policy(), str(number), 0, None),
            random.choice([*chances]),
        )
        call.send(Start(0, {"plan": plan}))
        chosen = call.send(Decide(1, "order", ("usual", "new"))).choice.alternative
        call.send(Reward(2, value=0))
        call.send(End(30, "resolved" if random.random() < chances[plan][chosen] else "hangup"))
        played.append(call)
    app.decide("registers-the-point", ["new", "usual"], "order")
    stock(app.environment, played, calls, days=1)
    app.learn()


def test_a_clear_winner_is_a_finding_and_its_gain_is_told_in_calls(server):
    app = server.external(SETTINGS)
    play(app, {"any": {"usual": 0.3, "new": 0.8}})
    tables = app.tables("overview")
    (finding,) = tables["findings"]
    assert re.match(
        r"At order, 'new' earns [\d.]+ more reward a call than the default 'usual'", finding["text"]
    )
    found = re.search(
        r"completes ([\d.]+) more calls in 100 \(([\d.]+) to ([\d.]+)\)", finding["text"]
    )
    estimate, low, high = map(float, found.groups())
    assert 35 < low < min(estimate, 50) and max(estimate, 50) < high < 65
    (gain,) = tables["gains"]
    truth = 0.25 * (gain["calls"] - gain["held_out"])  # Half the traffic, 50 points better.
    assert 0 < gain["completed_low"] < truth < gain["completed_high"]


def test_equal_alternatives_give_no_finding(server):
    app = server.external(SETTINGS)
    play(app, {"any": {"usual": 0.5, "new": 0.5}}, calls=600)
    assert app.tables("overview")["findings"] == []


def test_a_winner_for_some_callers_only_is_found_and_broken_down(server):
    app = server.external(SETTINGS)
    play(app, {"basic": {"usual": 0.8, "new": 0.3}, "pro": {"usual": 0.3, "new": 0.8}})
    texts = sorted(
        finding["text"].partition(" earns")[0] for finding in app.tables("overview")["findings"]
    )
    assert texts == [
        "At order, where plan = basic, the default 'usual'",
        "At order, where plan = pro, 'new'",
    ]
    rows = app.tables("points", point="order")["contexts"]
    rates = {(row["context"][7:], row["alternative"]): round(row["resolved"], 1) for row in rows}
    assert rates == {
        ("basic", "usual"): 0.8,
        ("basic", "new"): 0.3,
        ("pro", "usual"): 0.3,
        ("pro", "new"): 0.8,
    }
    (_, usual) = app.tables("points", point="order", context="plan = pro")["kpis"]
    assert usual["resolved_low"] < 0.3 < usual["resolved_high"]


def test_a_reported_kpi_is_averaged_over_the_calls_that_had_it(server):
    app = server.external()
    for call, kpis in enumerate([{"=cmd()": 4}, {"=cmd()": 5}, {}]):
        app.decide(call)
        app.post(f"calls/{call}/end", kpis=kpis)
    app.count()
    row = app.tables("overview")["kpis"][-1]
    assert (row["kpi"], row["calls"], row["value"]) == ("=cmd()", 2, 4.5)
    saved = app.send("reports/overview?csv=kpis", "GET").content.decode("utf-8-sig")
    assert list(csv.DictReader(io.StringIO(saved)))[-1]["kpi"] == "'=cmd()"


def test_turn_taking_counts_latency_cut_ins_and_barge_ins(server):
    app = server.hosted("""
        turn_taking: {strategy: timer, pause: 0.05}
        variables: {sure: boolean}
        modules:
          a: {ask: "Sure?", into: sure, next: b}
          b: {ask: "Really?", into: sure, next: a}
    """)
    with streaming(app) as call:
        call.partial("yes")
        call.until("speak")
        call.send("partial", turn=1, text="yes I am")
        call.send("keys", turn=2, digits="1")
        call.until("speak")
        call.send("playing", turn=3)
        call.partial("no", end_of_turn=True)
        call.until("speak")
    app.count()
    (row,) = app.tables("turn-taking")["questions"]
    assert (row["question"], row["turns"], row["false"], row["barge_ins"]) == ("a/sure", 2, 1, 0.5)
    assert row["latency"] == app.events("turn_timed")[0]["waited"]


@pytest.mark.parametrize("page", SECTIONS)
def test_every_page_opens_before_any_call_and_every_table_is_a_csv(server, page):
    sign_in(server)
    for app in (server.external(), server.hosted("modules: {a: {say: Hi, end: true}}")):
        assert server.http.get(f"/apps/{app.name}/{page}/?section=x&self=1").status_code == 200
        for name in app.tables(page):
            saved = server.http.get(f"/apps/{app.name}/{page}/?csv={name}")
            assert saved.headers["content-type"].startswith("text/csv")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("period=week", "period: It must be one of"),
        ("from=3/4/2030", "from: It must be a date such as"),
        ("from=2030-03-02&to=2030-03-01", "must not end before it starts"),
        ("to=0001-01-01", "to: The year"),
        ("version=x", "version: It must be"),
        ("channel=fax", "channel: It must be one of"),
        ("context=plan", "There are no figures for 'plan'"),
        ("csv=kpi", "The tables are"),
    ],
)
def test_a_filter_that_makes_no_sense_is_named(server, query, cause):
    app = server.external()
    sign_in(server)
    assert cause in app.send(f"reports/overview?{query}", "GET").json()["error"]["message"]
    page = server.http.get(f"/apps/bot/?{query}")
    assert page.is_client_error and cause.replace("'", "&#x27;") in page.text


def test_a_control_from_the_page_needs_its_token_and_returns_to_our_own_pages_only(server):
    app = server.external()
    app.decide("c")
    csrf = re.search(r'data-csrf="(\w+)"', sign_in(server).text)[1]
    form = {"order": json.dumps({"action": "pause", "point": "p", "alternative": "b"})}
    assert server.http.post("/apps/bot/control", data=form).status_code == 403
    form |= {"csrfmiddlewaretoken": csrf, "next": "//example.com/"}
    answer = server.http.post("/apps/bot/control", data=form, follow_redirects=False)
    assert answer.headers["location"] == "/apps/bot/"
    assert list(standing_orders(app.environment_id).paused) == [("p", "b")]
