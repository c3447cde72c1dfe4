import pytest

from dialogue_apps.calls.models import Call
from tests.streams import streaming

SHOP = """
learning: {holdout: 0.5}
turn_taking: {ceiling: 30, alternatives: {slow: {pause: 30}, slower: {pause: 29}}}
variables: {sure: boolean}
modules:
  a: {ask: "Shall we deliver?", into: sure, next: b, alternatives: {long: {}, short: {ask: "Yes?"}}}
  b: {say: Goodbye., outcome: resolved, end: true}
"""


def test_a_chosen_strategy_is_used_and_is_no_evidence(server):
    app = server.hosted(SHOP, sandbox=True)
    for number in range(8):
        with streaming(app, number, strategy="slower") as call:
            assert call.first["say"] == "Shall we deliver?"
            assert call.partial("yes")["seconds"] == 29
            call.say("yes")
    assert not any(start["held_out"] for start in app.events("call_started"))
    assert {(*d["alternatives"], *d["probabilities"]) for d in app.events("decision_made")} == {
        ("long", 1),
        ("slower", 1),
    }
    app.learn()
    report = app.points()
    assert report["calls"] == 8
    assert not any(row["calls"] for point in report["points"] for row in point["alternatives"])


@pytest.mark.parametrize(
    ("sandbox", "strategy", "cause"),
    [(False, "slower", "Only a test key"), (True, "slowest", "Did you mean")],
)
def test_a_strategy_is_refused_before_the_call_starts(server, sandbox, strategy, cause):
    with streaming(server.hosted(SHOP, sandbox=sandbox), strategy=strategy) as call:
        assert cause in call.first["error"]["message"]
    assert not Call.objects.exists()
