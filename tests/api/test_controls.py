"""Life on a real line: pauses, pins, caps, freezes, exclusions, the holdout, and callers."""

import time
from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callwise_client.controls import capped
from dialogue_apps.calls.models import Call
from dialogue_apps.calls.settling import usual_reward_delay
from learning import updating
from learning.evaluating import evaluate_policy
from tests.served import database_contents


@pytest.fixture
def app(server):
    return server.external()


def play(app, calls, pays, offered="abc"):
    served = Counter()
    for call in calls:
        served[chosen := app.decide(call, offered)] += 1
        app.post(f"calls/{call}/rewards", key="r", value=pays.get(chosen, 0) + call % 2)
        app.post(f"calls/{call}/end")
    app.learn()
    return served


def shares(app):
    return {name: row["share"] for name, row in app.alternatives().items()}


def now():
    return datetime.now(UTC).isoformat()  # noqa: TID251


def test_a_pause_holds_at_once_and_keeps_the_evidence(app):
    play(app, range(60), {"c": 3})
    calls = app.alternatives()["c"]["calls"]
    app.post("controls", action="pause", point="p", alternative="c", reason="Legal")
    assert "c" not in play(app, range(60, 300), {})
    assert (app.alternatives()["c"]["status"], shares(app)["c"]) == ("paused", 0)
    log = app.post("controls", action="resume", point="p", alternative="c")["controls"]
    assert [(row["order"]["action"], row["by"]) for row in log] == [
        ("pause", "API"),
        ("resume", "API"),
    ]
    assert "c" in play(app, range(300, 330), {"c": 3})
    assert app.alternatives()["c"]["calls"] > calls


def test_a_pin_serves_one_alternative_where_it_is_eligible(app):
    app.decide("first", "abc"), app.post("calls/first/end")
    app.post("controls", action="pin", point="p", alternative="b")
    assert play(app, range(25), {}) == {"b": 25}
    assert shares(app) == {"a": 0, "b": 1, "c": 0}
    assert {app.decide(call, "ac") for call in range(100, 130)} == {"a", "c"}
    app.post("controls", action="unpin", point="p")
    assert len({app.decide(call, "abc") for call in range(200, 230)}) > 1


@pytest.mark.parametrize(
    ("order", "refusal"),
    [
        ({"action": "pause", "point": "q", "alternative": "a"}, (404, "unknown_point")),
        ({"action": "pin", "point": "p", "alternative": "z"}, (404, "unknown_alternative")),
        ({"action": "pause", "point": "p", "alternative": "b"}, (409, "control_conflict")),
        ({"action": "pin", "point": "p", "alternative": "a"}, (409, "control_conflict")),
        ({"action": "restore", "snapshot": 99}, (404, "unknown_snapshot")),
        ({"action": "pause", "point": "p"}, (422, "invalid_request")),
        (
            {"action": "exclude", "start": "2030-01-02T00:00Z", "end": "2030-01-01T00:00Z"},
            (422, "invalid_request"),
        ),
    ],
    ids=str,
)
def test_a_bad_or_repeated_control_changes_nothing(app, order, refusal):
    app.decide(1)
    app.post("controls", action="pause", point="p", alternative="a")
    stored = database_contents()
    app.post("controls", action="pause", point="p", alternative="a")
    assert (app.refusal("controls", **order), database_contents()) == (refusal, stored)


def test_freezing_keeps_traffic_and_restoring_brings_it_back(app):
    play(app, range(40), {"a": 1}, "ab")
    first, before = app.points()["snapshot"], shares(app)
    app.post("controls", action="freeze")
    play(app, range(40, 80), {"a": -9, "b": 1}, "ab")
    assert (shares(app), app.points()["calls"], app.points()["frozen"]) == (before, 80, True)
    app.post("controls", action="unfreeze")
    app.learn()
    assert shares(app) != before
    app.post("controls", action="restore", snapshot=first)
    updating.rebuild(app.environment)
    assert shares(app) == before


def test_an_excluded_period_leaves_learning_and_can_come_back(app):
    play(app, range(40), {"a": 1}, "ab")
    before, start = shares(app), now()
    play(app, range(40, 80), {"a": -9}, "ab")
    stormy, period = shares(app), {"start": start, "end": now()}
    for action, expected, calls in (("exclude", before, 40), ("include", stormy, 80)):
        app.post("controls", action=action, **period)
        assert updating.environments_with_work() == [app.environment_id]
        app.learn()
        assert (shares(app), app.points()["calls"]) == (pytest.approx(expected), calls)
    app.post("controls", action="exclude", start="2000-01-01T00:00Z", end=now())
    app.learn()
    assert app.points()["calls"] == 0


def test_a_harmful_alternative_is_paused_with_an_alert_until_someone_resumes_it(app):
    play(app, range(200), {"b": -20}, "ab")
    (alert,) = app.points()["alerts"]
    assert "'b' was paused for safety" in alert["message"]
    assert (shares(app)["b"], app.points()["points"][0]["verdict"]) == (0, "better")
    app.post("controls", action="resume", point="p", alternative="b")
    app.learn()
    assert (app.points()["alerts"], app.alternatives()["b"]["status"]) == ([], "active")


def test_a_cap_limits_even_a_winner(server):
    app = server.external("points: {p: {caps: {c: 0.1}}}")
    play(app, range(100), {"c": 5})
    assert shares(app)["c"] == pytest.approx(0.1)
    assert max(event["probabilities"][2] for event in app.events("decision_made")) <= 0.1


@given(st.lists(st.tuples(st.floats(1e-6, 1), st.floats(0.01, 1)), min_size=1, max_size=8))
def test_capped_probabilities_are_still_probabilities(arms):
    weights, caps = zip(*arms, (1e-6, 1), strict=True)
    result = capped([weight / sum(weights) for weight in weights], caps)
    assert sum(result) == pytest.approx(1)
    assert all(0 < p <= cap + 1e-12 for p, cap in zip(result, caps, strict=True))


def test_the_holdout_follows_the_caller_and_never_serves_withdrawn_wording(server):
    app = server.external("learning: {holdout: 0.5}")

    def held_out():
        found = {}
        for caller in range(30):
            call = app.post("calls", caller=f"caller {caller}")["id"]
            answer = app.post(f"calls/{call}/decisions", point="p", alternatives=list("abc"))
            app.post(f"calls/{call}/end")
            if answer["probability"] == 1:
                found[caller] = answer["alternative"]
        return found

    first = held_out()
    assert 5 < len(first) < 25 and set(first.values()) == {"a"}
    app.post("controls", action="pause", point="p", alternative="a")
    assert held_out() == dict.fromkeys(first, "b")
    app.learn()
    report = app.points()
    assert (report["calls"], report["points"][0]["calls"]) == (60, 60 - 2 * len(first))
    assert sum(gain["held_out"] for gain in report["gains"]) == 2 * len(first)


def test_a_reward_finds_its_call_by_caller(app):
    app.post("calls", id="first", caller="+33 6 00 00 00 01")
    between = now()
    assert app.post("rewards", caller="+33600000001", key="sale", value=5)["id"] == "first"
    app.post("calls", id="second", caller="+33600000001")
    assert app.post("rewards", caller="+33600000001", key="sale", value=5)["id"] == "first"
    assert app.post("rewards", caller="+33600000001", key="nps", value=1)["id"] == "second"
    assert (
        app.post("rewards", caller="+33600000001", key="old", value=1, at=between)["id"] == "first"
    )
    assert app.refusal("rewards", caller="nobody", key="k", value=1) == (404, "unknown_call")
    assert len(app.events("reward_given")) == 3


def test_no_call_back_within_a_day_is_a_reward(server):
    app = server.external("rewards: {no_callback: 5}")
    for call, caller in (("stayed", "x"), ("came_back", "y"), ("again", "y"), ("unknown", None)):
        app.post("calls", id=call, caller=caller)
        app.post(f"calls/{call}/end")
    app.learn(after=86_000)
    assert (app.points()["calls"], app.events("reward_given")) == (0, [])
    app.learn(after=86_401), app.learn(after=86_402)
    rewarded = Call.objects.filter(entries__key="no_callback").values_list("name", flat=True)
    assert (sorted(rewarded), app.points()["calls"]) == (["again", "stayed"], 4)
    assert usual_reward_delay(app.environment) == 0


def test_another_policy_can_be_evaluated_on_the_log(app):
    play(app, range(120), {"b": 2}, "ab")
    found, in_sample = evaluate_policy(app.environment, None, {"p": "b"}, 0, time.time())
    assert (found.calls, found.estimate, in_sample) == (
        120,
        app.alternatives()["b"]["observed"],
        False,
    )
    assert evaluate_policy(app.environment, None, {}, 0, time.time())[1]
    assert evaluate_policy(app.environment, None, {}, 0, 1)[0].calls == 0


def test_an_alternative_that_calls_were_not_offered_cannot_be_evaluated_on_them(app):
    app.decide("first", "abc"), app.post("calls/first/end")
    app.post("controls", action="pause", point="p", alternative="c")
    since = time.time()
    play(app, range(20), {})
    assert (
        evaluate_policy(app.environment, None, {"p": "c"}, since, time.time())[0].estimate is None
    )


def test_a_pin_neither_moves_the_safety_reference_nor_retires_the_rest(server):
    app = server.external("guardrails: {cost: {rise: 0.05}}")
    for call in range(320):
        if call == 100:
            app.post("controls", action="pin", point="p", alternative="b")
        cost = {"a": 1, "b": 0.5}[app.decide(call)]
        app.post(f"calls/{call}/end", kpis={"cost": cost})
    app.learn()
    app.post("controls", action="unpin", point="p")
    assert (app.points()["alerts"], shares(app)) == ([], {"a": 0.5, "b": 0.5})


def test_a_corrected_wording_is_not_paused_for_the_old_ones_harm(server):
    flow = "modules: {a: {say: Good, end: true, alternatives: {a: , b: {say: %s}}}}"
    app = server.hosted(flow % "Bad")
    for call in range(150):
        value = 9 * (app.post("calls", id=call)["say"] == "Good") + call % 2
        app.post(f"calls/{call}/rewards", key="r", value=value)
    server.hosted(flow % "Better")
    app.learn()
    assert app.points()["alerts"] == []
    server.hosted(flow % "Bad")
    app.learn()
    assert [alert["kind"] for alert in app.points()["alerts"]] == ["paused"]


def test_an_absurd_reward_and_a_misspelt_guardrail_raise_alerts(server):
    app = server.external("guardrails: {hangups: {rise: 0.02}}")
    play(app, range(100), {})
    app.post("calls/7/rewards", key="oops", value=1e6)
    app.learn(after=5)
    absurd, misspelt = app.points()["alerts"]
    assert "1,000,000" in absurd["message"] and "Did you mean 'hangup'?" in misspelt["message"]
