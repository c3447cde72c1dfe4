"""The voice client and a study, in Chromium against a real server."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dialogue_apps.scheduler.overlap import GRACE
from tests.flows import source
from tests.system.test_browser import MARKUP

STAND_IN = Path(__file__).with_name("speech_stand_in.js")
# No test races a timer: a turn ends by itself only at a question with a `pause` of its own.
SHOP = """
turn_taking:
  ceiling: 30
  pause: 30
  alternatives: {tortoise: {}, snail: {pause: 29}, parrot: {strategy: handcrafted}}
variables: {sure: boolean, day: date, code: {type: digits, length: 4}}
defaults: {timeout: 120}
modules:
  a: {ask: "Welcome to the corner shop. Shall we deliver?", into: sure, pause: 0.2, next: b}
  b: {ask: "Which day suits you, Monday or later?", into: day, next: c}
  c: {ask: "What is your door code?", into: code, next: d}
  d: {say: "We will use {{ code }}.", outcome: resolved, end: true}
"""


@pytest.fixture(scope="module")
def cookies(agenda_site, browser):
    installation, _ = agenda_site
    (installation.folder / "shop.yaml").write_bytes(source(SHOP))
    installation.run("publish", str(installation.folder / "shop.yaml"))
    with browser.new_context() as context:
        context.new_page().goto(installation.run("link"))
        return context.cookies()


@pytest.fixture
def signed_in(agenda_site, cookies, page):
    _, server = agenda_site
    faults, addresses = [], []
    expect.set_options(timeout=20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    page.context.add_cookies(cookies)
    page.route("**/plotly.min.js", lambda route: route.fulfill(body=""))  # Large, and unused here.
    page.goto(server.url)
    yield page
    assert not faults
    assert all(address.startswith(server.url) for address in addresses)


def open_app(page, name, link):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url(f"**/apps/{name}/")
    page.get_by_role("link", name=link).click()


def sent_messages(page):
    sent = []
    page.on("websocket", lambda s: s.on("framesent", lambda text: sent.append(json.loads(text))))
    return sent


def enter(page, text, reply):
    page.get_by_label("What you say").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#transcript .app").last).to_contain_text(reply)


def hear(page, *results):
    """Interim results, or final ones if they end with a full stop."""
    script = "all => all.forEach(text => stage.hear(text.replace(/\\.$/, ''), text.endsWith('.')))"
    page.evaluate(script, results)


def test_typing_the_keypad_and_a_dropped_socket(signed_in):
    page, sent = signed_in, sent_messages(signed_in)
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        "  constructor(url) { window.socket = super(url); }"
        "};"
        "window.SpeechRecognition = window.webkitSpeechRecognition = undefined;"
    )
    open_app(page, "shop", "Talk to it by voice")
    expect(page.get_by_role("alert")).to_contain_text("no speech recognition")
    page.get_by_label("Strategy").select_option("snail")
    page.get_by_role("button", name="Start a call").click()
    transcript, decisions = page.get_by_role("log"), page.get_by_label("Decisions")
    expect(page.locator("#drawn")).to_have_text("snail chosen")
    enter(page, MARKUP, "Sorry")
    expect(transcript).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)

    page.get_by_label("What you say").fill("yes")  # No Enter: the Scheduler ends this turn.
    expect(decisions).to_contain_text(re.compile(r"the wait was over, after [\d,]+\sms"))
    expect(page.get_by_label("What you say")).to_have_value("")

    page.evaluate("socket.close(4000)")
    expect(transcript).to_contain_text("Reconnected")
    page.get_by_label("What you say").press_sequentially("on next Friday")
    expect(page.locator("#countdown")).to_contain_text(re.compile(r"Speaks in 2\d\.\d s"))
    expect(decisions.get_by_role("listitem").last).to_contain_text("enough to answer")
    texts = [message["text"] for message in sent if message["type"] == "partial"]
    assert {"on", "on next", "on next Friday"} <= set(texts)
    assert {"sound", "silence", "playing"} <= {message["type"] for message in sent}
    page.keyboard.press("Enter")
    expect(transcript).to_contain_text("door code")

    page.get_by_role("button", name="Keypad").click()
    for key in "4071":
        page.get_by_role("button", name=key, exact=True).click()
    expect(transcript).to_contain_text("We will use 4071")
    expect(page.get_by_role("status").first).to_have_text("Call ended")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 360")


def test_speaking_through_the_ways_of_a_browsers_recogniser(signed_in):
    page, sent = signed_in, sent_messages(signed_in)
    page.add_init_script(path=STAND_IN)
    open_app(page, "shop", "Talk to it by voice")
    page.get_by_label("Strategy").select_option("tortoise")
    page.get_by_role("button", name="Start a call").click()
    transcript, decisions = page.get_by_role("log"), page.get_by_label("Decisions")
    expect(transcript).to_contain_text("Shall we deliver?")
    page.evaluate(
        """async () => {
          for (const echo of ["well", "welcome to the coroner shop"]) stage.hear(echo, false);
          stage.hear("welcome to the coroner shop shall we deliver", true);
          await stage.finishSpeaking();
          stage.hear(" yes", false);
        }"""
    )
    expect(transcript).to_contain_text("Which day")
    hear(page, " yes indeed.")  # What has been answered is reworded as it becomes final.
    page.wait_for_timeout(1_000 * GRACE + 100)

    hear(page, " which day", " which day make it")
    expect(decisions).to_contain_text("you barged in")
    assert page.evaluate("stage.utterance") is None
    page.evaluate("stage.endSession('no-speech')")
    page.wait_for_function("stage.sessions === 2")
    hear(page, "fry", "Friday.")
    expect(decisions).to_contain_text("“make it Friday”")
    assert [(m["text"], m.get("confidence")) for m in sent if m["type"] == "partial"] == [
        ("yes", None),
        ("make it", None),
        ("make it fry", None),
        ("make it Friday", 0.9),
    ]
    assert page.evaluate("stage.spoken")[:2] == ["Welcome to the corner shop.", "Shall we deliver?"]
    assert {"type": "played", "turn": 1} in sent

    page.evaluate("stage.endSession('not-allowed')")
    expect(page.get_by_role("alert")).to_contain_text("may not use the microphone")
    enter(page, "please", "door code")
    expect(transcript).to_contain_text("make it Friday please")
    page.get_by_role("button", name="Hang up").click()
    expect(transcript).to_contain_text("Call ended")
    assert page.evaluate("[stage.sessions, stage.session, stage.utterance]") == [2, None, None]


def test_a_doubtful_word_is_repeated_and_not_heard_again(signed_in):
    page = signed_in
    page.add_init_script(path=STAND_IN)
    open_app(page, "shop", "Talk to it by voice")
    page.get_by_label("Strategy").select_option("parrot")
    page.get_by_role("button", name="Start a call").click()
    decisions = page.get_by_label("Decisions")
    expect(decisions).to_contain_text("it opened the call")
    page.evaluate("stage.finishSpeaking()")
    enter(page, "yes", "Which day")
    page.evaluate("stage.finishSpeaking().then(() => stage.hear('perhaps', true, 0.3))")
    hear(page, " let me")
    expect(decisions).to_contain_text(re.compile("REPEAT.perhaps"))
    assert page.evaluate("stage.spoken.at(-1)") == "perhaps"
    hear(page, " let me perhaps think")
    expect(decisions).to_contain_text("“perhaps let me think”")

    page.get_by_role("button", name="Hang up").click()
    page.get_by_label("Strategy").select_option("")
    page.get_by_role("button", name="Start a call").click()
    expect(page.locator("#drawn")).to_have_text(re.compile("(tortoise|snail|parrot) drawn"))


def test_the_diary_changes_as_the_call_goes(signed_in):
    page = signed_in
    open_app(page, "agenda", "Talk to it by voice")
    page.get_by_label("Microphone").uncheck()
    page.get_by_label("Strategy").select_option("timer")
    page.get_by_label("Scenario").select_option("2")
    page.get_by_role("button", name="Start a call").click()
    diary = page.get_by_label("Diary")
    expect(diary).to_contain_text("Team meeting")
    enter(page, "add a tennis match tomorrow from 7 to 8 pm", "Is that right?")
    enter(page, "yes", "Done.")
    expect(diary).to_contain_text(re.compile("Tennis match.*from 7 PM to 8 PM"))


def test_a_study_from_link_to_report(signed_in):
    organiser = signed_in
    open_app(organiser, "shop", "Studies")
    organiser.get_by_label("Title").fill(MARKUP)
    organiser.get_by_label("Scenarios").fill(f"Ask for a delivery. {MARKUP}")
    organiser.get_by_role("button", name="Create the study").click()

    page = organiser.context.browser.new_page()  # It has no cookie of the organiser's.
    page.add_init_script(path=STAND_IN)
    page.goto(organiser.get_by_label("Link for participants").input_value())
    expect(page.get_by_text("What you say or type is stored")).to_be_visible()
    page.get_by_label("agree to take part").check()
    page.get_by_role("button", name="Begin").click()
    for number, score in ((1, "4"), (2, "2")):
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Dialogue {number} of 5")
        expect(page.get_by_label("Your task")).to_contain_text(MARKUP)
        page.get_by_label("I have headphones on").check()
        page.get_by_role("button", name="Start the dialogue").click()
        expect(page.get_by_role("log")).to_contain_text("Shall we deliver?")
        if number == 1:
            page.evaluate("stage.finishSpeaking()")
            hear(page, "yes")
            expect(page.get_by_role("log")).to_contain_text("Which day")
            page.reload()
            page.get_by_role("button", name="Resume the dialogue").click()
            expect(page.get_by_role("log")).to_contain_text("Which day")
            page.get_by_role("button", name="Hang up").click()
        else:
            for text, reply in (("yes", "Which day"), ("Friday", "code"), ("1234", "We will")):
                enter(page, text, reply)
        assert not re.search("tortoise|snail|parrot|WAIT", page.content())
        page.get_by_role("link", name="Continue to the questions").click()
        expect(page.get_by_role("group")).to_have_count(6)
        for question in page.get_by_role("group").all():
            question.get_by_label(score).check()
        page.get_by_role("button", name="Send answers").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Dialogue 3 of 5")

    organiser.on("dialog", lambda dialog: dialog.accept())
    organiser.get_by_role("button", name="Close the study").click()
    for kind, completion, score in (("Spoken", r"\s0%", "4.00"), ("Typed", "100%", "2.00")):
        rows = organiser.get_by_label(f"{kind} dialogues").get_by_role("row")
        expect(rows.filter(has_text="Task completion")).to_contain_text(
            re.compile(completion), use_inner_text=True
        )
        expect(rows.filter(has_text="Human-likeness")).to_contain_text(score)
    expect(organiser.get_by_text("detected automatically, not judged by people")).to_be_visible()
    with organiser.expect_download() as download:
        organiser.get_by_role("link", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [(row["input"], row["scheduler_turns"]) for row in rows] == [
        ("spoken", "1"),
        ("typed", "0"),
    ]
    page.reload()
    expect(page.get_by_text("You did 2 dialogues")).to_be_visible()
