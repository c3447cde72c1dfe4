import pytest

from dialogue_apps.calls import offers
from dialogue_apps.engine.outputs import Refused
from tests.served import Served


@pytest.fixture
def app(server):
    return server.external("rewards: {booked: 5, resolved: 2}\nexclude: vulnerable")


def test_the_first_decision_opens_the_call_and_registers_the_point(app):
    answer = app.post("calls/1/decisions", point="prompt", alternatives=["warm", "brief"])
    assert answer["probability"] == 0.5
    (point,) = app.points()["points"]
    assert (point["id"], point["verdict"]) == ("prompt", "undecided")
    assert [(row["id"], row["share"]) for row in point["alternatives"]] == [
        ("warm", 0.5),
        ("brief", 0.5),
    ]


def test_a_call_keeps_its_alternative_on_any_server(app):
    first = app.decide(1, "abcdefgh")
    with Served.start() as second:
        again = [app.through(second).decide(1, "hgfedcba", key=n) for n in range(5)]
    assert (set(again), len(app.events("decision_made"))) == ({first}, 1)
    assert app.decide(1, set("abcdefgh") - {first}) != first


def test_a_fresh_draw_is_a_new_decision_that_can_be_retried(app):
    drawn = [app.decide(1, key=n, fresh=True) for n in range(20)]
    assert [app.decide(1, key=n, fresh=True) for n in range(20)] == drawn
    assert (set(drawn), len(app.events("decision_made"))) == ({"a", "b"}, 20)
    assert app.refusal("calls/1/decisions", point="q", alternatives=["a"], key=0) == (
        409,
        "key_conflict",
    )


def test_rewards_come_by_value_by_name_and_with_the_outcome(app):
    app.decide(1)
    app.post("calls/1/rewards", key="a", name="booked")
    app.post("calls/1/end", outcome="resolved")
    app.post("calls/1/rewards", key="b", name="upsell", value=0.5)
    assert app.refusal("calls/1/rewards", key="b", value=9) == (409, "key_conflict")
    given = [(event["name"], event["value"]) for event in app.events("reward_given")]
    assert given == [("booked", 5), ("resolved", 2), ("upsell", 0.5)]


def test_an_ended_call_repeats_its_decisions_but_takes_no_new_one(app):
    chosen = app.decide(1)
    app.post("calls/1/end")
    assert app.decide(1) == chosen
    assert app.refusal("calls/1/decisions", point="q", alternatives=["a"]) == (409, "call_ended")


def test_excluded_calls_get_the_default_and_teach_nothing(app):
    for call in range(10):
        app.post("calls", id=call, context={"vulnerable": True})
        answer = app.post(f"calls/{call}/decisions", point="p", alternatives=["b", "a"], context={})
        assert (answer["alternative"], answer["probability"]) == ("b", 1)
        app.post(f"calls/{call}/end", outcome="resolved")
    app.learn()
    assert app.alternatives()["b"]["calls"] == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"alternatives": []},
        {"alternatives": ["a", "a"]},
        {"alternatives": ["a", ""]},
        {"alternatives": [str(n) for n in range(101)]},
        {"context": {"user": {"age": 3}}},
        {"fresh": True},
    ],
    ids=str,
)
def test_a_bad_decision_opens_no_call(app, fields):
    body = {"point": "p", "alternatives": ["a"]} | fields
    assert app.refusal("calls/1/decisions", **body) == (422, "invalid_request")
    assert app.refusal("calls/1/end") == (404, "unknown_call")


def test_an_external_call_takes_no_turns(app):
    app.decide(1)
    assert app.refusal("calls/1/turns", turn=1, text="hi") == (409, "no_flow")


def test_points_are_limited(app, monkeypatch):
    monkeypatch.setattr(offers, "MAX_POINTS", 2)
    app.decide(1, point="p"), app.decide(1, point="q")
    assert app.refusal("calls/1/decisions", point="r", alternatives=["a"]) == (409, "limit_reached")


def test_an_exclusion_holds_when_a_call_comes_back_to_a_point(app):
    call = next(call for call in range(50) if app.decide(call) == "b")
    app.decide(call, point="q", context={"vulnerable": True})
    assert app.decide(call) == "a"
    app.post(f"calls/{call}/end")
    assert app.decide(call) == "a"


def test_a_hang_up_that_the_app_has_rewarded_is_not_rewarded_again(server):
    app = server.external("rewards: {hangup: -10}")
    app.decide(1)
    app.post("calls/1/rewards", key="r", name="hangup")
    app.post("calls/1/end", outcome="hangup")
    assert len(app.events("reward_given")) == 1


def test_a_flow_cannot_take_over_an_external_app_in_use(app, server):
    app.decide(1)
    with pytest.raises(Refused, match="external app"):
        server.hosted("name: bot\nmodules: {a: {end: true}}")
