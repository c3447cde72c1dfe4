import pytest
from starlette.websockets import WebSocketDisconnect

from dialogue_apps.calls.diaries import read_diary
from dialogue_apps.calls.models import Call, Entry, Generation
from dialogue_apps.examples import EXAMPLES
from learning.scheduler.training import FIRST_LESSON
from tests.served import Served, database_contents
from tests.streams import streaming

SHOP = """
rewards: {resolved: 10, hangup: -10, reject: -1, cut_in: -2}
turn_taking: {TIMING}
variables: {sure: boolean, day: date}
modules:
  a: {ask: "Shall we deliver?", into: sure, next: b}
  b: {ask: "Which day?", into: day, next: c, alternatives: {plain: {}, short: {ask: "When?"}}}
  c: {say: Goodbye., outcome: resolved, end: true}
"""
PATIENT = "strategy: timer, pause: 30, ceiling: 30"
QUICK = "strategy: timer, pause: 0.05"
ORDER = """
turn_taking: {strategy: timer, pause: 30, ceiling: 30}
rewards: {ordered: 5}
variables: {count: number}
backends:
  stock: {url: "URL/stock", read_only: true}
  order: {url: "URL/order"}
modules:
  a: {ask: "How many?", into: count, next: b}
  b: {call: stock, reward: ordered, next: c, alternatives: {x: {}, y: {say: Wait.}}}
  c: {call: order, next: d}
  d: {say: Ordered., end: true}
"""


def shop(server, timing=PATIENT):
    return server.hosted(SHOP.replace("TIMING", timing))


def test_a_flow_that_never_mentions_turn_taking_can_be_streamed(server):
    app = server.hosted(SHOP.replace("turn_taking: {TIMING}", ""))
    with streaming(app) as call:
        assert call.first["say"] == "Shall we deliver?"
        assert call.say("yes")["expect"]["slot"] == "day"
        assert call.say("friday")["outcome"] == "resolved"
    assert app.events("decision_made")[0]["alternatives"] == ["timer", "learned"]


def test_silence_ends_a_turn_and_it_is_committed_once(server):
    app = shop(server, QUICK)
    with streaming(app) as call:
        assert call.partial("yes")["understood"] == "enough"
        assert call.until("speak")["reason"] == "silence"
        call.send("end_of_turn", turn=1)
        call.send("partial", turn=1, text="yes", end_of_turn=True)
        call.send("played", turn=2)
        assert call.partial("friday", end_of_turn=True)["type"] == "wait"
        assert call.until("speak")["ended"]
    assert [event["nbest"][0][0] for event in app.events("turn_taken")] == ["yes", "friday"]


def test_a_probe_logs_nothing_and_changes_nothing(server, backend):
    app = server.hosted(ORDER.replace("URL", backend.url))
    with streaming(app) as call:
        before = database_contents("calls_")
        for text in ("twenty", "twenty two", "twenty two please"):
            assert call.partial(text)["understood"] == "enough"
        assert database_contents("calls_") == before
        assert [request.path for request in backend.requests] == ["/stock"] * 2
        call.send("end_of_turn", turn=1)
        assert call.until("speak")["say"].endswith("Ordered.")
    assert [request.path for request in backend.requests].count("/order") == 1
    assert len(app.events("reward_given")) == len(app.events("decision_made")) == 1


def test_a_dropped_socket_resumes_on_any_server(server):
    app = shop(server)
    with streaming(app) as call:
        question = call.say("yes")
        call.partial("on mon")
    with Served.start() as other, streaming(app.through(other)) as call:
        assert (call.first["turn"], call.first["say"]) == (2, question["say"])
        assert call.say("friday")["ended"]
    with streaming(app) as call:
        assert call.first["say"] == "Goodbye."
    assert len(app.events("turn_taken")) == 2


def test_a_dropped_socket_that_never_returns_settles_as_a_hang_up(server, monkeypatch):
    monkeypatch.setattr("dialogue_apps.calls.sweeping.was_up", lambda *_: True)
    app = shop(server)
    with streaming(app) as call:
        call.partial("ye")
    app.learn(after=301)
    assert Call.objects.values_list("ending", "rank").get() == ("hangup", 0)
    with streaming(app) as call:
        assert call.first["error"]["code"] == "call_ended"


def test_a_call_started_over_http_can_be_streamed(server):
    app = shop(server)
    app.post("calls", id="c")
    app.post("calls/c/turns", turn=1, text="yes")
    with streaming(app) as call:
        assert call.say("friday")["ended"]


def test_a_socket_that_was_left_behind_cannot_take_a_turn_from_its_successor(server):
    app = shop(server)
    with Served.start() as other, streaming(app) as old, streaming(app.through(other)) as new:
        assert old.partial("no", end_of_turn=True)["error"]["code"] == "call_moved"
        assert new.say("yes")["turn"] == 2
    assert [event["nbest"][0][0] for event in app.events("turn_taken")] == ["yes"]


def test_hanging_up_ends_the_call(server):
    app = shop(server)
    with streaming(app) as call:
        call.send("hang_up")
        with pytest.raises(WebSocketDisconnect) as closed:
            call.receive()
    assert closed.value.code == 1000
    assert app.events("call_ended")[0]["reason"] == "hangup"


def test_a_caller_who_goes_on_is_logged_and_penalised(server):
    app = shop(server, QUICK)
    with streaming(app) as call:
        call.partial("yes")
        call.until("speak")
        call.send("partial", turn=1, text="yes I do")
        call.send("partial", turn=1, text="yes I do indeed")
        call.send("hang_up")
        with pytest.raises(WebSocketDisconnect):
            call.receive()
    assert [event["turn"] for event in app.events("caller_went_on")] == [1]
    assert [event["name"] for event in app.events("reward_given")] == ["cut_in", "hangup"]


def test_the_log_shows_how_much_of_an_interrupted_prompt_was_played(server):
    app = shop(server)
    with streaming(app) as call:
        call.send("playing", turn=1, prompt=0)
        assert call.partial("no thank you")["type"] == "stop"
        call.send("end_of_turn", turn=1)
        call.until("speak")
    (interruption,) = app.events("prompt_interrupted")
    assert (interruption["turn"], interruption["prompt"]) == (1, 0)
    assert 0 <= interruption["played"] < 30


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "partail"}, "Did you mean 'partial'?"),
        ({"type": "partial", "text": "x"}, "turn: Field required"),
        ({"type": "partial", "turn": 1}, "either 'text' or 'nbest'"),
        ({"type": "partial", "turn": 7, "text": "x"}, "Turn 7 is out of order"),
        ({"type": "partial", "turn": 1, "text": "x" * 2001}, "2000 characters"),
        ({"type": "silence", "cues": {"pitch": "low"}}, "cues.pitch"),
        ([], "The types are"),
    ],
)
def test_a_bad_message_is_named_and_the_call_goes_on(server, message, cause):
    with streaming(shop(server)) as call:
        call.partial("yes")
        call.socket.send_json(message)
        assert cause in call.receive()["error"]["message"]
        call.send("end_of_turn", turn=1)
        assert call.until("speak")["heard"] == "yes"


def test_a_stream_needs_a_key_and_a_flow(server):
    with streaming(shop(server), key="cw_live_wrong") as call:
        assert call.first["error"]["code"] == "unauthorized"
    with streaming(server.external()) as call:
        assert call.first["error"]["code"] == "no_flow"
    assert not Entry.objects.exists()


def test_a_flood_of_messages_is_cut_off(server, monkeypatch):
    monkeypatch.setattr("dialogue_apps.channels.line.MESSAGES_PER_SECOND", 0.01)
    monkeypatch.setattr("dialogue_apps.channels.line.BURST", 5)
    with streaming(shop(server)) as call:
        for _ in range(6):
            call.send("sound")
        assert call.receive()["error"]["code"] == "limit_reached"


def test_sensitive_words_are_in_no_micro_turn_even_if_withdrawn(server):
    app = server.hosted("""
        turn_taking: {strategy: timer, pause: 30, ceiling: 30}
        variables: {sure: boolean, pin: {type: digits, length: 4, sensitive: true}}
        modules:
          a: {ask: "Ready?", into: sure, next: b}
          b: {ask: "Your PIN?", into: pin, next: c}
          c: {end: true}
    """)
    with streaming(app) as call:
        call.partial("nine seven five three")
        call.say("yes")
        call.say("nine seven five three")
    assert "seven" not in database_contents("calls_entry")
    assert len(app.events("turn_timed")) == 2


def test_the_agenda_keeps_a_callers_events_between_calls(server):
    app = server.hosted(
        EXAMPLES["agenda"]
        .read_text()
        .replace("turn_taking:", "turn_taking:\n  ceiling: 30\n  pause: 30")
    )
    app.post("controls", action="pin", point="request", alternative="mixed")
    app.post("controls", action="pin", point="turn_taking", alternative="timer")
    with streaming(app, "first", caller="+15550100") as call:
        call.say("add the dentist tomorrow from nine to ten")
        assert call.say("yes")["say"].startswith("Done.")
    with streaming(app, "second", caller="+1 555 0100") as call:
        assert call.partial("add the dentist")["understood"] == "objection"
    with streaming(app, "third", caller="+15550199") as call:
        assert call.partial("add the dentist")["understood"] == "part"
    owner = Call.objects.get(name="first").caller
    assert list(read_diary(app.environment_id, owner)) == ["dentist_appointment"]


def test_the_scheduler_learns_from_live_calls_and_its_policy_is_a_new_alternative(server):
    app = server.hosted(SHOP.replace("TIMING", "pause: 30, ceiling: 30, explore: 0"))

    def learned():
        (point,) = (p for p in app.points()["points"] if p["id"] == "turn_taking")
        return [
            (a["status"], a["calls"] > 0) for a in point["alternatives"] if a["id"] == "learned"
        ]

    for number in range(FIRST_LESSON):
        with streaming(app, number) as call:
            for text in ("yes", "friday"):
                call.send("played", turn=call.turn)
                call.partial(text, end_of_turn=True)
                call.until("speak")
    app.learn()
    assert Generation.objects.get().number == 1
    assert learned() == [("active", False), ("retired", True)]
    with streaming(app, "next"):
        assert app.events("decision_made")[-1]["revisions"][1].endswith(".1")
    app.post("controls", action="pause", point="b", alternative="short")
    assert learned()[0] == ("active", False)
