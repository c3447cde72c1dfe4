import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from openapi_spec_validator import validate

from dialogue_apps.calls.models import Call
from tests.served import Served, database_contents

FLOW = """
    rewards: {resolved: 10, hangup: -10, reject: -1, survey: 3}
    variables: {ok: boolean, vip: boolean}
    modules:
      a:
        say: Hello.
        next: b
        alternatives: {plain: {}, warm: {style: warm}}
      b: {ask: Ready?, into: ok, answers: {yes: c, no: b}, recognizer: {model: phone}}
      c: {say: Bye., outcome: resolved, end: true}
"""


@pytest.fixture
def app(server):
    return server.hosted(FLOW)


def test_a_call_runs_to_its_end(app):
    opened = app.post("calls")
    assert (opened["say"], opened["ended"]) == ("Hello. Ready?", False)
    assert opened["expect"] == {
        "module": "b",
        "type": "boolean",
        "timeout": 6,
        "slot": "ok",
        "recognizer": {"model": "phone"},
    }
    turns = f"calls/{opened['id']}/turns"
    assert app.post(turns, turn=1, silence=True)["say"].startswith("Sorry, I didn't hear")
    assert app.post(turns, turn=2, digits="2")["say"] == "Ready?"
    assert app.post(turns, turn=3, text="no", confidence=0.1)["say"].startswith(
        "Sorry, I didn't und"
    )
    closed = app.post(turns, turn=4, nbest=[{"text": "yes", "confidence": 0.9}, "yet"])
    assert (closed["say"], closed["ended"], closed["outcome"]) == ("Bye.", True, "resolved")
    assert [event["value"] for event in app.events("reward_given")] == [-1, 10]


def test_answers_match_the_openapi_description(app, server):
    description = server.http.get("/api/v1/openapi.json").json()
    validate(description)
    exchanges = [
        (app, "calls", {"id": "1", "context": {"unknown": 1}}),
        (app, "calls/{id}/turns", {"turn": 1, "text": "yes"}),
        (app, "calls/{id}/turns", {"turn": 2, "text": "yes"}),
        (app, "calls/{id}/rewards", {"key": "k", "name": "survey"}),
        (app, "calls/{id}/end", {"kpis": {"cost": 0.2}}),
        (server.external(), "calls/{id}/decisions", {"point": "p", "alternatives": ["a"]}),
        (app, "points", None),
    ]
    for client, path, body in exchanges:
        client.learn()
        method = "post" if body else "get"
        response = client.send(path.format(id=1), method.upper(), json=body)
        described = description["paths"]["/api/v1/apps/{app}/" + path][method]
        schema = described["responses"][str(response.status_code)]["content"]["application/json"]
        jsonschema.validate(response.json(), description | schema["schema"])


def test_every_write_can_be_repeated(app):
    writes = [
        ("calls", {"id": "1", "caller": "+33 1 00 00 00 00"}),
        ("calls/1/turns", {"turn": 1, "text": "no"}),
        ("calls/1/rewards", {"key": "k", "value": 2}),
        ("calls/1/turns", {"turn": 2, "text": "yes"}),
        ("calls/1/end", {}),
    ]
    first = [app.post(path, **body) for path, body in writes]
    app.learn()
    stored = database_contents()
    assert [app.post(path, **body) for path, body in writes] == first
    assert database_contents() == stored


def test_ending_an_unresolved_call_is_a_hang_up(app):
    app.post("calls", id="1")
    assert app.post("calls/1/end") == {"id": "1", "ended": True, "outcome": None}
    assert [event["name"] for event in app.events("reward_given")] == ["hangup"]


def test_a_hang_up_cannot_be_resolved_afterwards(app):
    app.post("calls", id="1")
    app.post("calls/1/turns", turn=1, text="goodbye")
    assert app.refusal("calls/1/end", outcome="resolved") == (409, "call_ended")


def test_a_call_stays_on_the_version_it_began_with(app, server):
    app.post("calls", id="old")
    server.hosted("modules: {a: {say: We are closed., end: true}}")
    assert app.post("calls", id="new")["say"] == "We are closed."
    with Served.start() as restarted:
        assert app.through(restarted).post("calls/old/turns", turn=1, text="yes")["say"] == "Bye."


def test_two_servers_can_take_turns_on_one_call(app):
    with Served.start() as second:
        servers = [app, app.through(second)]
        app.post("calls", id="1")
        for turn in range(1, 7):
            answers = [each.post("calls/1/turns", turn=turn, text="no") for each in servers]
            assert answers[0] == answers[1]
            servers.reverse() if turn % 3 else None
        servers[0].post("calls/1/turns", turn=7, text="no")
        assert servers[1].post("calls/1/turns", turn=8, text="yes")["ended"]
    assert [event["turn"] for event in app.events("turn_taken")] == list(range(1, 9))


def test_racing_requests_count_once_and_fail_nothing_else(app):
    with Served.start() as second, ThreadPoolExecutor(16) as pool:
        servers = [app, app.through(second)]

        def everywhere(path, body):
            sends = [(each, n) for n in range(20) for each in servers]
            return list(pool.map(lambda s: s[0].send(path.format(s[1]), json=body(*s)), sends))

        assert {r.status_code for r in everywhere("calls", lambda _, n: {"id": n})} == {200}
        turns = everywhere(
            "calls/{}/turns", lambda each, _: {"turn": 1, "text": "no" if each is app else "nope"}
        )
        rewards = everywhere("calls/0/rewards", lambda _, n: {"key": n, "value": 1})
    assert sorted(r.status_code for r in turns) == [200] * 20 + [409] * 20
    assert {r.status_code for r in rewards} == {200}
    counts = [len(app.events(kind)) for kind in ("decision_made", "turn_taken", "reward_given")]
    assert counts == [20, 20, 20]


def body(**fields):
    return json.dumps(fields)


@pytest.mark.parametrize(
    ("path", "content", "status", "words"),
    [
        ("calls", "{", 400, "not valid JSON"),
        ("calls", b'{"id": "\xff"}', 400, "not valid JSON"),
        ("calls", '{"caller": "\\ud800"}', 400, "not valid JSON"),
        ("calls", "[]", 422, "JSON object"),
        ("calls", body(id="a/b"), 422, "call id"),
        ("calls", body(caler="x"), 422, "Did you mean 'caller'?"),
        ("calls", body(caller="a\0b"), 422, "caller"),
        ("calls", body(context={"vip": "maybe"}), 422, "context.vip"),
        ("calls", '{"context": {"a": ' + "[" * 500 + "]" * 500 + "}}", 422, "nested"),
        ("calls", body(caller="x" * 70_000), 413, "over 65,536 bytes"),
        ("calls", body(id="open", caller="other"), 409, "another body"),
        ("calls/nope/turns", body(turn=1, text="yes"), 404, "no call 'nope'"),
        ("calls/nope/rewards", body(key="k", value=1), 404, "no call 'nope'"),
        ("calls/nope/end", "", 404, "no call 'nope'"),
        ("calls/a%00b/end", "", 422, "call id"),
        ("calls/open/turns", body(turn=3, text="yes"), 409, "Turn 3 is out of order: 1 is next"),
        ("calls/open/turns", body(turn=0, text="yes"), 422, "turn"),
        ("calls/open/turns", body(turn=1), 422, "exactly one of"),
        ("calls/open/turns", body(turn=1, text="yes", digits="1"), 422, "exactly one of"),
        ("calls/open/turns", body(turn=1, digits="one"), 422, "keys 0 to 9"),
        ("calls/open/turns", body(turn=1, text="x" * 2_001), 422, "2000 characters"),
        ("calls/over/turns", body(turn=2, text="yes"), 409, "has ended"),
        ("calls/over/turns", body(turn=1, text="no"), 409, "turn 1 was already sent"),
        ("calls/over/end", body(outcome="failed"), 409, "already ended as resolved"),
        ("calls/open/end", body(outcome="won"), 422, "'resolved'"),
        ("calls/open/end", '{"kpis": {"cost": NaN}}', 422, "finite"),
        ("calls/open/rewards", '{"key": "k", "value": NaN}', 422, "value: It must be a finite"),
        ("calls/open/rewards", '{"key": "k", "value": -Infinity}', 422, "finite"),
        ("calls/open/rewards", '{"key": "k", "value": 1e999}', 422, "finite"),
        ("calls/open/rewards", body(key="k", value="NaN"), 422, "valid number"),
        ("calls/open/rewards", body(key="k", value=1e200), 422, "less than"),
        ("calls/open/rewards", body(key="k"), 422, "'value' or a 'name'"),
        ("calls/open/rewards", body(key="k", name="survy"), 422, "Did you mean 'survey'?"),
        ("calls/open/decisions", body(point="z", alternatives=["x"]), 404, "no point 'z'"),
        ("calls/open/decisions", body(point="a", alternatives=["x"]), 409, "hosted"),
        ("calls/nope/decisions", body(point="z", alternatives=["x"]), 404, "no point 'z'"),
        ("calls/open/turn", body(turn=1, text="yes"), 404, "no such request"),
        ("../nope/calls", "", 404, "Unknown app 'nope'"),
        ("points", "", 405, "not allowed"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_names_its_cause_and_changes_nothing(app, path, content, status, words):
    app.post("calls", id="open")
    app.post("calls", id="over")
    app.post("calls/over/turns", turn=1, text="yes")
    stored = database_contents()
    response = app.send(path, content=content)
    assert (response.status_code, database_contents()) == (status, stored)
    assert words in response.json()["error"]["message"]
    assert app.post("calls/open/turns", turn=1, text="yes")["say"] == "Bye."


def test_a_failed_commit_is_not_acknowledged_and_can_be_retried(app, monkeypatch):
    from django.db import OperationalError

    def full_disk(writes):
        raise OperationalError("database or disk is full")

    app.post("calls", id="1")
    with monkeypatch.context() as patch:
        patch.setattr("dialogue_apps.calls.store.write_group", full_disk)
        assert app.refusal("calls/1/turns", turn=1, text="yes") == (503, "unavailable")
    assert Call.objects.get().entry_count == 1
    assert app.post("calls/1/turns", turn=1, text="yes")["ended"]
