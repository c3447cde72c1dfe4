import csv
import re
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.sign_in import create_link_token
from dialogue_apps.calls.diaries import read_diary, write_diary
from dialogue_apps.calls.models import Call
from dialogue_apps.examples import EXAMPLES
from studio.voice import dealing
from studio.voice.models import Dialogue, Participant, Study
from studio.voice.survey import QUESTIONS
from tests.served import AppClient, database_contents
from tests.streams import streaming

SHOP = """
learning: {holdout: 0.5}
turn_taking: {ceiling: 30, alternatives: {tortoise: {pause: 30}, snail: {pause: 29, cap: 0.01}}}
variables: {sure: boolean}
modules:
  a: {ask: "Shall we deliver?", into: sure, next: b, alternatives: {long: {}, short: {ask: "Yes?"}}}
  b: {say: Goodbye., outcome: resolved, end: true}
"""
ANSWERS = {question.name: 4 for question in QUESTIONS}


def browser():
    return Client(headers={"Host": "localhost"})


class Organiser:
    def __init__(self, server, flow=SHOP, **fields):
        self.app, self.http = server.hosted(flow, sandbox=True), browser()
        self.http.get(f"/sign-in/{create_link_token()}")
        self.studies = f"/apps/{self.app.name}/studies/"
        form = {"title": "Trial", "most_dialogues": 100, "scenarios": "Say yes.\r\n \r\nAgree."}
        self.report = self.http.post(self.studies, form | fields).url
        self.link = re.search(r"/study/\d+/\w+/", self.http.get(self.report).text)[0]

    def rows(self):
        return list(csv.DictReader(self.http.get(self.report + "dialogues.csv").text.splitlines()))


class Visitor:
    def __init__(self, organiser):
        self.app, self.link, self.http, self.place = organiser.app, organiser.link, browser(), 1
        self.arrival = self.post("next")

    def post(self, path, **fields):
        return self.http.post(self.link + path, fields, follow=True)

    def page(self):
        return self.http.get(self.link).text

    def ticket(self):
        ticket = self.post(f"{self.place}/ticket").json()
        return ticket["stream"].split("/")[-2], ticket["key"]

    @contextmanager
    def call(self, **start):
        name, key = self.ticket()
        with streaming(self.app, name, key=key, **start) as stream:
            yield stream

    def talk(self, text="yes"):
        with self.call() as call:
            assert call.say(text)["ended"]

    def answer(self, **answers):
        self.place += 1
        return self.post(f"{self.place - 1}/survey", **ANSWERS | answers)


def test_a_participant_gets_five_different_scenarios_and_no_more(server):
    organiser = Organiser(server, EXAMPLES["majordomo"].read_text())
    visitor = Visitor(organiser)
    for number in range(1, 6):
        page, dialogue = visitor.page(), Dialogue.objects.latest("id")
        assert f"Dialogue {number} of 5" in page and dialogue.steps[0] in page
        assert read_diary(organiser.app.environment_id, dialogue.call) == dialogue.diary_before
        if number == 2:
            write_diary(organiser.app.environment_id, dialogue.call, dialogue.diary_wanted)
        with visitor.call() as call:
            reply = call.say("goodbye")
            assert (reply if reply["ended"] else call.say("yes"))["outcome"] == "resolved"
        visitor.answer()
    assert "You did 5 dialogues" in visitor.post("next").text
    rows = organiser.rows()
    assert len({row["scenario"] for row in rows}) == len(rows) == 5
    assert [row["completed"] for row in rows] == list("01000")  # A polite goodbye is not the task.


def test_strategies_are_drawn_evenly_and_all_else_is_the_default(server):
    organiser = Organiser(server)
    app = organiser.app
    app.post("controls", action="pin", point="turn_taking", alternative="tortoise")
    for _ in range(6):
        visitor = Visitor(organiser)
        assert not re.search("tortoise|snail", visitor.page())
        visitor.talk()
    assert not any(start["held_out"] for start in app.events("call_started"))
    drawn = Counter((*d["alternatives"], *d["probabilities"]) for d in app.events("decision_made"))
    assert drawn == {("long", 1): 6, ("tortoise", "snail", 0.5, 0.5): 6}
    assert {row["completed"] for row in organiser.rows()} == {"1"}


def test_the_link_opens_one_call_and_nothing_else(server):
    organiser = Organiser(server)
    visitor, app = Visitor(organiser), organiser.app
    name, key = visitor.ticket()
    narrow = AppClient(server.http, app.name, None, key)
    for method, path in (
        *(("GET", path) for path in ("points", "controls")),
        *(("POST", path) for path in ("controls", "calls", "rewards")),
        *(("POST", f"calls/{name}/{verb}") for verb in ("turns", "rewards", "end")),
    ):
        assert narrow.send(path, method, json={}).status_code == 401, path
    with streaming(narrow, Visitor(organiser).ticket()[0]) as call:
        assert call.first["error"]["code"] == "unauthorized"
    for extra in ({"strategy": "snail"}, {"caller": "someone"}, {"context": {"sure": True}}):
        with visitor.call(**extra) as call:
            assert call.first["error"]["code"] == "invalid_request"
    assert not Call.objects.exists()

    report = organiser.report
    for page in (report, report + "dialogues.csv", organiser.studies, "/apps/shop/voice/"):
        assert visitor.http.get(page).url.startswith("/sign-in/")
    for action in (report + "close", "/apps/shop/voice/calls"):
        assert visitor.http.post(action).url.startswith("/sign-in/")
    assert browser().post(organiser.link + "1/ticket").status_code == 404
    assert browser().get(organiser.link[:-2] + "x/").status_code == 404
    assert Study.objects.get().code not in database_contents()


def test_the_survey_follows_the_call_is_checked_and_counts_once(server):
    organiser = Organiser(server)
    visitor = Visitor(organiser)
    assert "Your task" in visitor.post("1/survey", **ANSWERS).text
    visitor.talk()
    assert "How was dialogue 1?" in visitor.post("next").text
    for wrong in ({"potential_use": 5}, {"reactivity": 0}, {"efficiency": ""}, {"efficiency": "x"}):
        assert visitor.post("1/survey", **ANSWERS | wrong).status_code == 422
    assert "Dialogue 2 of 5" in visitor.answer(reactivity=6).text
    visitor.post("1/survey", **ANSWERS)
    visitor.post("1/typed")
    [row] = organiser.rows()
    assert (row["reactivity"], row["input"], Dialogue.objects.count()) == ("6", "spoken", 2)
    assert len({tuple(dialogue.steps) for dialogue in Dialogue.objects.all()}) == 2


def test_latency_and_cut_ins_are_of_the_turns_that_the_scheduler_ended(server, monkeypatch):
    monkeypatch.setattr("dialogue_apps.scheduler.overlap.GRACE", 60)
    organiser = Organiser(server, re.sub(r"pause: \d+", "pause: 0.05", SHOP))
    with Visitor(organiser).call() as call:
        call.partial("well")
        call.until("speak")
        call.send("partial", turn=1, text="well then")
        call.partial("yes", end_of_turn=True)
        assert call.until("speak")["ended"]
    [row] = organiser.rows()
    assert (row["turns"], row["scheduler_turns"], row["false_cut_ins"]) == ("2", "1", "1")
    assert int(row["mean_latency_ms"]) >= 50
    assert "100.0%" in organiser.http.get(organiser.report).text


def test_an_abandoned_dialogue_holds_up_no_learning_and_can_be_resumed(server):
    organiser = Organiser(server)
    visitor, app = Visitor(organiser), organiser.app
    with visitor.call():
        pass
    app.post("calls", id="later")
    app.post("calls/later/end")
    app.learn()
    assert app.environment.settled == 1
    assert "1 still under way" in organiser.http.get(organiser.report).text
    assert "Resume the dialogue" in visitor.page()
    visitor.talk()


def test_closing_lets_a_dialogue_under_way_finish_and_starts_no_other(server):
    organiser = Organiser(server)
    talking, reading = Visitor(organiser), Visitor(organiser)
    with talking.call():
        organiser.http.post(organiser.report + "close")
    talking.talk()
    assert "You did 1 dialogue," in talking.answer().text
    assert reading.post("1/ticket").status_code == 404
    assert all("has ended" in visitor.page() for visitor in (reading, Visitor(organiser)))
    assert "No strategy clearly differs" in organiser.http.get(organiser.report).text


def test_a_study_keeps_to_its_rate_and_its_size(server, monkeypatch):
    monkeypatch.setattr(dealing, "DIALOGUES_A_MINUTE", 3)
    organiser = Organiser(server, most_dialogues=5)
    assert [Visitor(organiser).arrival.status_code for _ in range(4)] == [200, 200, 200, 429]
    Dialogue.objects.update(dealt_at=timezone.now() - timedelta(minutes=2))
    assert ["has ended" in Visitor(organiser).arrival.text for _ in range(3)] == [0, 0, 1]
    assert Participant.objects.count() == Dialogue.objects.count() == 5


@pytest.mark.parametrize(
    "wrong", [{"scenarios": " "}, {"scenarios": "a\n\n" * 51}, {"most_dialogues": 2_001}]
)
def test_a_study_needs_scenarios_and_a_size_within_the_limits(server, wrong):
    organiser = Organiser(server)
    form = {"title": "Another", "most_dialogues": 10, "scenarios": "Say yes."}
    assert organiser.http.post(organiser.studies, form | wrong).status_code == 422
    assert Study.objects.count() == 1


def test_an_external_app_has_no_voice_client(server):
    http = Organiser(server).http
    server.external()
    assert [http.get(f"/apps/bot/{page}/").status_code for page in ("voice", "studies")] == [
        404
    ] * 2
