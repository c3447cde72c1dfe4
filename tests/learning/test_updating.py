"""From the call log to a policy, on the database."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection

from dialogue_apps.calls.models import Call, Snapshot, Uptime
from dialogue_apps.calls.settling import usual_reward_delay
from learning import updating
from learning.models import Batch, Update


@pytest.fixture
def app(server):
    return server.external()


def play(app, calls, pays, offered="ab"):
    for call in calls:
        chosen = app.decide(call, offered)
        app.post(f"calls/{call}/rewards", key="r", value=pays[chosen] + call % 3)
        app.post(f"calls/{call}/end")


def server_was_up():
    Uptime.objects.create(started_at=0, seen_at=time.time() + 1e6)


def test_traffic_moves_and_a_call_keeps_the_snapshot_it_began_with(app):
    play(app, range(40), {"a": 0, "b": 5})
    app.post("calls", id="early")
    app.learn()
    body = {"point": "p", "alternatives": ["a", "b"]}
    assert app.post("calls/early/decisions", **body)["probability"] == 0.5
    shares = {name: row["share"] for name, row in app.alternatives().items()}
    late = app.post("calls/late/decisions", **body)
    assert shares["b"] > 0.8
    assert late["probability"] == pytest.approx(shares[late["alternative"]])


def test_learning_stops_at_the_oldest_unsettled_call(app):
    play(app, [0], {"a": 0, "b": 0})
    app.decide("long")
    play(app, [1, 2], {"a": 0, "b": 0})
    app.learn()
    assert app.points()["calls"] == 1
    app.post("calls/long/end")
    app.learn()
    assert list(Call.objects.order_by("rank").values_list("name", flat=True)) == [
        "0",
        "long",
        "1",
        "2",
    ]
    assert (app.points()["calls"], updating.environments_with_work()) == (4, [])


def test_rewards_in_reverse_order_join_their_own_decisions_even_after_learning(app):
    chosen = [app.decide(call) for call in range(100)]
    for call in range(100):
        app.post(f"calls/{call}/end")
    app.learn()
    for call in reversed(range(100)):
        app.post(f"calls/{call}/rewards", key="r", value={"a": 1, "b": 3}[chosen[call]])
    assert updating.environments_with_work() == [app.environment_id]
    app.learn()
    found = {name: (row["calls"], row["observed"]) for name, row in app.alternatives().items()}
    assert found == {"a": (chosen.count("a"), 1), "b": (chosen.count("b"), 3)}


def test_fast_feedback_gains_no_edge_within_the_wait(server):
    app = server.external("learning: {wait: 90, holdout: 0}")
    chosen = {call: app.decide(call) for call in range(40)}
    for call in chosen:
        app.post(f"calls/{call}/end")
    for alternative, seconds in (("a", 1), ("b", 60)):
        for call in (call for call in chosen if chosen[call] == alternative):
            app.post(f"calls/{call}/rewards", key="r", value=1)
        app.learn(after=seconds)
        assert app.points()["calls"] == 0
    app.learn(after=91)
    assert [(row["estimate"], row["share"]) for row in app.alternatives().values()] == [
        (1, 0.5)
    ] * 2


@pytest.mark.parametrize(
    ("delays", "wait"),
    [([], 0), ([86_400], 0), ([60] * 19 + [86_400], 60), (list(range(1, 41)), 38)],
    ids=["none", "one straggler", "a straggler among many", "spread"],
)
def test_the_wait_follows_the_apps_own_delays(app, delays, wait):
    for call, delay in enumerate(delays):
        app.decide(call), app.post(f"calls/{call}/end")
        Call.objects.filter(name=call).update(ended_at=time.time() - delay)
        app.post(f"calls/{call}/rewards", key="r", value=1)
    assert usual_reward_delay(app.environment) == pytest.approx(wait, rel=0.02)


HOSTED = """
    rewards: {hangup: -10}
    variables: {ok: boolean}
    modules:
      a: {ask: Ready?, into: ok, next: b, alternatives: {%s}}
      b: {end: true}
"""


def test_a_silent_call_is_swept_as_a_hang_up(server):
    app = server.hosted(HOSTED % "x: ")
    app.post("calls", id="1")
    server_was_up()
    app.learn(after=290)
    assert Call.objects.get().ending is None
    app.learn(after=301)
    assert app.alternatives()["x"]["observed"] == -10
    assert app.refusal("calls/1/turns", turn=1, text="yes") == (409, "call_ended")


def test_silence_while_the_server_was_down_is_not_a_hang_up(server):
    app = server.hosted(HOSTED % "x: ")
    app.post("calls", id="1")
    Uptime.objects.create(started_at=time.time() + 200, seen_at=time.time() + 400)
    app.learn(after=400)
    assert (Call.objects.get().ending, app.events("reward_given")) == ("unknown", [])
    assert app.alternatives()["x"]["calls"] == 0


def test_a_call_is_swept_by_its_own_versions_limits(server):
    app = server.hosted(HOSTED % "x: ")
    app.post("calls", id="old")
    server.hosted(HOSTED % "x: " + "    limits: {silence: 10}").post("calls", id="new")
    server_was_up()
    app.learn(after=11)
    assert dict(Call.objects.values_list("name", "ending")) == {"old": None, "new": "hangup"}


def test_an_external_calls_rewards_count_although_an_outage_hid_its_end(app):
    chosen = app.decide(1)
    app.post("calls/1/rewards", key="r", value=7)
    app.learn(after=400)
    assert (Call.objects.get().ending, app.alternatives()[chosen]["observed"]) == ("unknown", 7)


def test_an_alternative_that_is_never_eligible_has_no_share_and_blocks_no_verdict(server):
    app = server.hosted(HOSTED % "x: , y: {voice: deep}, z: {when: ok}")
    for call in range(150):
        heard_y = "voice" in app.post("calls", id=call)["prompts"][0]
        app.post(f"calls/{call}/rewards", key="r", value=10 * heard_y + call % 2)
        app.post(f"calls/{call}/end")
    app.learn()
    (point,) = app.points()["points"]
    assert (point["verdict"], point["best"], app.alternatives()["z"]["share"]) == ("better", "y", 0)


def test_an_external_call_that_was_swept_too_soon_goes_on(app):
    chosen = app.decide(1)
    server_was_up()
    app.learn(after=301)
    assert app.alternatives()[chosen]["observed"] == 0
    assert app.decide(1, key="again") == chosen
    app.post("calls/1/rewards", key="r", value=7)
    app.post("calls/1/end", outcome="resolved")
    app.learn()
    assert (app.alternatives()[chosen]["observed"], Call.objects.get().outcome) == (7, "resolved")


def test_evidence_follows_an_id_and_its_content(server):
    def calls_after_publishing(alternatives):
        rows = server.hosted(HOSTED % alternatives).points()["points"][0]["alternatives"]
        return [(row["id"], row["calls"]) for row in rows if row["status"] == "active"]

    app = server.hosted(HOSTED % "x: , y: {voice: deep}")
    for call in range(30):
        app.post("calls", id=call), app.post(f"calls/{call}/end")
    app.learn()
    x, y = calls_after_publishing("x: , y: {voice: deep}")
    assert x[1] + y[1] == 30
    assert calls_after_publishing("y: {voice: deep}, z: , x: ") == [y, ("z", 0), x]
    assert app.alternatives()["z"]["share"] == pytest.approx(1 / 3)
    assert calls_after_publishing("x: , y: {voice: high}") == [x, ("y", 0)]
    assert calls_after_publishing("x: , y: {voice: deep}") == [x, y]
    assert calls_after_publishing("y: {voice: deep}") == [y]
    assert {app.post("calls")["prompts"][0]["voice"] for _ in range(10)} == {"deep"}


def test_a_rebuild_from_the_log_gives_the_same_policy_and_results(app):
    for start in range(0, 60, 20):
        play(app, range(start, start + 20), {"a": 0, "b": 1})
        app.post(f"calls/{start // 2}/rewards", key="late", value=4)
        app.learn(after=5)
    before = app.points()
    Batch.objects.all().delete(), Update.objects.all().delete()
    updating.rebuild(app.environment)
    assert (app.points(), before["calls"]) == (before, 60)


def test_racing_workers_learn_what_one_would(app):
    def work(_):
        try:
            updating.update(app.environment, time.time())
        finally:
            connection.close()

    play(app, Random(0).sample(range(60), 60), {"a": 0, "b": 1})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    app.learn()
    raced = app.points()
    updating.rebuild(app.environment)
    assert (app.points(), raced["calls"]) == (raced, 60)
    assert sorted(Call.objects.values_list("rank", flat=True)) == list(range(60))
    assert Snapshot.objects.exists()
