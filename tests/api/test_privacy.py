import pytest

from accounts.keys import revoke_key
from dialogue_apps.calls.models import Call
from tests.served import AppClient, Served, database_contents

CARD = """
    variables:
      card: {type: digits, length: 8, sensitive: true}
      token: {type: text, sensitive: true}
      tail: text
      reason: text
      ok: boolean
    modules:
      a: {ask: Why do you call?, into: reason, next: b}
      b: {say: "You said {{ reason }}.", ask: Card?, into: card, confirm: always, next: c}
      c: {set: {tail: "{{ card | slice: 3, 5 }}"}, ask: "Pay with {{ tail }}?", into: ok, next: d}
      d: {say: "Paid with {{ card }} and {{ token }}.", end: true}
"""
TURNS = [
    {"text": "to pay with 73051824"},
    {"nbest": ["7305 1824", "7305 1829"]},
    {"text": "yes 73051824"},
    {"text": "yes"},
]


def pay(app):
    app.post("calls", id="1", caller="+33 6 12 34 56 78", context={"token": "sesame"})
    return [app.post("calls/1/turns", turn=n, **turn)["say"] for n, turn in enumerate(TURNS, 1)]


def test_nothing_sensitive_reaches_the_database_in_the_clear(server):
    app = server.hosted(CARD)
    said = pay(app)
    assert said[2:] == ["Pay with 51824?", "Paid with 73051824 and sesame."]
    stored = database_contents()
    for secret in ("51824", "7305 1824", "7 3 0 5", "sesame", "12 34 56", "612345678", app.key):
        assert secret not in stored
    assert app.events("prompt_said")[-1]["text"] == "Paid with [hidden] and [hidden]."


def test_a_retry_gets_the_real_answer_until_the_call_settles(server):
    app = server.hosted(CARD)
    said = pay(app)
    app.learn()
    with Served.start() as second:
        assert pay(app.through(second)) == said
    app.learn(after=61)
    assert Call.objects.get().vault is None
    assert pay(app)[-1] == "Paid with [hidden] and [hidden]."


def test_other_turns_of_such_a_flow_are_logged(server):
    app = server.hosted(CARD)
    app.post("calls", id="1")
    app.post("calls/1/turns", turn=1, text="invoice 4471")
    assert app.events("turn_taken")[0]["nbest"] == [["invoice 4471", None]]


def test_one_caller_has_one_hash_however_the_number_is_typed(server):
    app = server.external()
    for caller in ("+33 6 12 34 56 78", "+33612345678", "+33612345679"):
        app.post("calls", caller=caller)
    first, second, third = Call.objects.order_by("id").values_list("caller", flat=True)
    assert first == second != third


@pytest.mark.parametrize(("method", "path"), [("POST", "calls"), ("GET", "points")])
def test_a_key_opens_its_own_app_only(server, method, path):
    app, other, revoked = server.external(), server.app("other"), server.external()
    revoke_key(revoked.key)

    def status(key):
        return AppClient(server.http, "bot", 0, key).send(path, method).status_code

    keys = (app.key, other.key, revoked.key, "cw_page_forged", "")
    assert [status(key) for key in keys] == [200, 404, 401, 401, 401]


def test_test_calls_never_touch_the_live_side(server):
    live, test = server.external(), server.external(sandbox=True)
    for call in range(30):
        test.post(f"calls/{call}/rewards", key="r", value=int(test.decide(call) == "b"))
        test.post(f"calls/{call}/end")
    test.learn(), live.learn()
    assert test.points()["sandbox"] and test.alternatives()["b"]["share"] > 0.7
    assert (live.points()["calls"], live.points()["points"]) == (0, [])
    assert live.refusal("calls/0/end") == (404, "unknown_call")
    assert live.post("calls/0/decisions", point="p", alternatives=["a", "b"])["probability"] == 0.5
