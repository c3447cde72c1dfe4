import csv
import io
import math
import re

import plotly.graph_objects as go
import pytest

from accounts.sign_in import create_link_token
from dialogue_apps.calls.models import Call, Version
from learning.models import Update
from learning.results import Results
from monitoring.sections.calls import listing, scanning
from tests.served import database_contents
from tests.streams import streaming

SHOP = """
    rewards: {second: -0.1, resolved: 5}
    variables: {sure: boolean, vip: boolean, pin: {type: digits, sensitive: true}}
    intents:
      # Why most people ring.
      billing: [my bill, an invoice]  # Keep it short.
    modules:
      a: {say: Hello, next: b, alternatives: {plain: {}, warm: {say: Welcome}}}
      b: {ask: "Sure?", into: sure, answers: {yes: done, no: secret}, intents: {billing: done}}
      secret: {ask: "Your PIN?", into: pin, next: done}
      done: {say: Bye, outcome: resolved, end: true}
"""


class Manager:
    def __init__(self, app):
        self.http, self.home = app.http, f"/apps/{app.name}/"
        page = self.http.get(f"/sign-in/{create_link_token()}")
        self.csrf = re.search(r'data-csrf="(\w+)"', page.text)[1]

    def get(self, **query):
        return self.http.get(f"{self.home}calls/", params=query)

    def post(self, path, **fields):
        form = {"csrfmiddlewaretoken": self.csrf, "next": f"{self.home}calls/"} | fields
        return self.http.post(self.home + path, data=form)

    def annotate(self, call, annotation):
        return self.post("calls/annotate", call=call, annotation=annotation).status_code

    def add_example(self, text, intent, version=1):
        fields = {"text-1": text, "intent-1": intent}
        return self.post("examples", row="1", version=version, **fields)


def talk(app, call, *turns, **start):
    app.post("calls", id=call, **start)
    for number, text in enumerate(turns, 1):
        app.post(f"calls/{call}/turns", turn=number, text=text)


def found(app, **query):
    return [row["call"] for row in app.tables("calls", **query)["calls"]]


@pytest.fixture
def shop(server):
    return server.hosted(SHOP)


def test_other_pages_links_find_their_calls(shop):
    talk(shop, "won", "Yes PLEASE", context={"vip": True})
    talk(shop, "left", "no")
    shop.post("calls/left/end")
    talk(shop, "open", "Élan %")
    shop.count()
    for query, calls in [
        ({}, "open left won"),
        ({"module": "secret"}, "left"),
        ({"module": "b", "ending": "hangup"}, ""),
        ({"module": "secret", "ending": "hangup"}, "left"),
        ({"ending": "resolved"}, "won"),
        ({"from_module": "b", "to_module": "done"}, "won"),
        ({"from_module": "a", "to_module": "done"}, ""),
        ({"words": "yes please"}, "won"),
        ({"words": "élan"}, "open"),
        ({"words": "%"}, "open"),
        ({"words": "sure"}, ""),
        ({"context": "vip = true"}, "won"),
        ({"version": 1, "channel": "api"}, "open left won"),
        ({"version": 2}, ""),
        ({"channel": "chat"}, ""),
        ({"to": "2020-01-01"}, ""),
    ]:
        assert found(shop, **query) == calls.split(), query
    played = [event["alternative"] for event in shop.events("decision_made")]
    for alternative in ("plain", "warm"):
        assert len(found(shop, point="a", alternative=alternative)) == played.count(alternative)
    for query in ("ending=x", "alternative=a", "to_module=a", "before=nan_1", "view=x"):
        assert shop.send(f"reports/calls?{query}", "GET").status_code == 422


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (listing, "PAGE"),
        (scanning, "MOST_CALLS"),
        (scanning, "MOST_ENTRIES_SIFTED"),
        (scanning, "MOST_ENTRIES_READ"),
    ],
)
def test_a_bounded_search_goes_on_where_it_stopped(server, monkeypatch, module, limit):
    app = server.external()
    for call in range(9):
        app.decide(call, point="pq"[call % 2])
    # Calls that start at the same instant must be neither skipped nor repeated.
    Call.objects.update(started_at=Call.objects.first().started_at)
    monkeypatch.setattr(module, limit, 2)
    calls, pages, before = [], 0, ""
    while before is not None:
        tables = app.tables("calls", point="p", before=before)
        calls += [row["call"] for row in tables["calls"]]
        pages, before = pages + 1, tables["search"][0]["before"]
    assert (calls, pages > 2) == (list("86420"), True)
    assert 'rel="next"' in Manager(app).get(point="p").text


def test_a_callers_number_is_found_but_never_shown(shop):
    talk(shop, "hers", caller="+44 20 7946 0123")
    talk(shop, "other")
    manager = Manager(shop)
    for field in ("caller", "words", "call"):
        page = manager.post("calls/search", text="+44 (20) 7946-0123", **{"in": field})
        assert "call=hers" in page.text and "call=other" not in page.text
        assert "7946-0123" not in f"{page.url}{page.text}"
    assert "Call other" in manager.post("calls/search", text="other", **{"in": "call"}).text
    refused = manager.get(caller="+442079460123")
    assert (refused.status_code, "2079460123" in refused.text) == (422, False)
    assert manager.get(call="nope").status_code == 404


def test_a_transcript_stays_text_and_keeps_its_secrets(shop):
    talk(shop, "c", "<script>alert(1)</script>", "=cmd()", "no", "9 8 7 6")
    talk(shop, "d", "=cmd()")
    manager = Manager(shop)
    for query in ({"call": "c"}, {}, {"view": "misunderstood"}, {"words": "<script>alert"}):
        page = manager.get(**query).text
        assert "&lt;script&gt;alert" in page and "<script>alert" not in page
    for query in ({"call": "c", "csv": "transcript"}, {"csv": "calls"}):
        cells = [cell for row in csv.reader(io.StringIO(manager.get(**query).text)) for cell in row]
        assert "'=cmd()" in cells and "=cmd()" not in cells
    last = [row for row in shop.tables("calls", call="c")["transcript"] if row["turn"]][-1]
    assert (last["text"][:6], last["result"]) == ("Hidden", "pin")
    assert found(shop, words="9 8") == []


def test_a_decision_weighs_less_when_a_later_one_was_poor(server):
    app, chosen = server.external(), {}
    for call in range(16):
        app.decide(call, point="first")
        chosen[app.decide(call, point="second")] = call
        app.post(f"calls/{call}/rewards", key="r", value=int(chosen.get("a") == call))
        app.post(f"calls/{call}/end")

    def weights(call):
        return [row["weight"] for row in app.tables("calls", call=call)["decisions"]]

    assert weights(0) == [None, None]
    app.learn(after=3_600)
    spread = Results.model_validate_json(app.environment.update.results).spread
    tau = app.environment.app.settings().learning.tau
    assert weights(chosen["a"]) == [1, 1]
    assert weights(chosen["b"]) == pytest.approx([math.exp(-tau / spread), 1])
    assert "ompliance" not in Manager(app).get(call=0).text


def test_annotations_are_counted_and_change_nothing_else(shop):
    talk(shop, "ended", "mumble", "yes")
    shop.learn(after=3_600)
    talk(shop, "open", "mumble")
    manager = Manager(shop)
    columns = ("last_at", "ended_at", "ending", "outcome", "reward_delay", "rank")

    def facts():
        learned = Results.model_validate_json(Update.objects.get().results)
        return list(Call.objects.order_by("id").values(*columns)), shop.tables("calls"), learned

    before = facts()
    for annotation in ("1:error:noise", "1:error:recognition", "2:error:noise", "2:error:"):
        assert manager.annotate("ended", annotation) == 200
    assert manager.annotate("open", "1:error:understanding") == 200
    shop.learn()
    assert facts() == before
    day = shop.tables("calls", view="errors")["errors"][0]
    assert [day[kind] for kind in ("noise", "recognition", "understanding")] == [0, 1, 1]
    chart = manager.get(view="errors", part="sheet").json()["figures"]["errors"]
    assert [trace.y for trace in go.Figure(chart).data] == [(0,), (0.5,), (0.5,)]
    assert found(shop, annotated="recognition") == ["ended"]
    assert shop.post("calls/open/turns", turn=2, text="yes")["say"] == "Bye"
    refused = [manager.annotate("ended", a) for a in ("3:error:", "1:error:x", "1:cut_in:right")]
    assert (refused, manager.annotate("nope", "1:error:")) == ([404, 422, 422], 404)


def test_a_turn_that_the_scheduler_ended_has_a_timeline_and_can_be_judged(shop):
    with streaming(shop) as stream:
        stream.send("played", turn=stream.turn)
        stream.partial("yes")
        stream.until("speak")
    manager = Manager(shop)
    assert [row["words"] for row in shop.tables("calls", call="c")["micro_turns"]] == ["yes"]
    for verdict, false_cut_ins, button in (("wrong", 1, ""), ("", 0, "wrong")):
        assert manager.annotate("c", f"1:cut_in:{verdict}") == 200
        shop.count()
        assert shop.tables("turn-taking")["strategies"][0]["false"] == false_cut_ins
        assert re.search(f'value="1:cut_in:{button}"[^>]*>Wrong', manager.get(call="c").text)


def test_what_was_not_understood_becomes_an_example(shop):
    talk(shop, "c", "Overcharged again!", "purple")
    talk(shop, "d", "overcharged again", "crackle")
    manager = Manager(shop)
    manager.annotate("d", "2:error:noise")
    rows = shop.tables("calls", view="misunderstood")["misunderstood"]
    assert [(r["said"], r["times"]) for r in rows] == [("overcharged again", 2), ("purple", 1)]
    source = manager.http.get("/apps/shop/source").text
    assert manager.add_example("overcharged again", "billing").status_code == 200
    edited = source.replace("an invoice]", 'an invoice, "overcharged again"]')
    assert manager.http.get("/apps/shop/source").text == edited
    assert "An example of billing in version 2" in manager.get(view="misunderstood").text
    talk(shop, "e", "overcharged again")
    assert shop.events("intent_heard")[-1]["intent"] == "billing"
    before = database_contents("calls_version")
    assert manager.add_example("purple", "billing", version=1).status_code == 409
    for text, intent in (("purple", ""), ("My bill", "agent"), ("?", "billing")):
        assert manager.add_example(text, intent, version=2).status_code == 422
    assert (database_contents("calls_version"), Version.objects.count()) == (before, 2)


def test_the_forms_need_a_sign_in_and_empty_pages_explain_themselves(shop):
    for path in ("calls/search", "calls/annotate", "examples"):
        assert shop.http.post(f"/apps/shop/{path}").status_code == 403
    assert shop.http.get("/apps/shop/source").url.path == "/sign-in/"
    manager = Manager(shop)
    for view, words in (("", "No calls"), ("misunderstood", "Nothing to"), ("errors", "No annot")):
        assert words in manager.get(view=view).text
