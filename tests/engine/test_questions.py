import pytest

from tests.flows import Talk

SHOP = """
    rewards: {reject: -1, timeout: -2, hangup: -10}
    variables:
      ok: boolean
      plan: {type: choice, choices: {basic: [cheap], pro: [premium]}}
      people: {type: number, min: 1, max: 8}
      zip: {type: digits, length: 5}
      day: {type: date, prefer: future}
      story: text
      at: {type: text, default: menu}
    intents:
      billing: [a question about my bill, I was charged twice, pay my invoice]
      support: [my internet is down, the router is broken, no connection]
    defaults: {on_fail: sorry, intents: {agent: human}, keys: {0: human}}
    modules:
      a:
        branch:
          - {when: at == 'ok', next: ok}
          - {when: at == 'plan', next: plan}
          - {when: at == 'people', next: people}
          - {when: at == 'zip', next: zip}
          - {when: at == 'day', next: day}
          - {when: at == 'story', next: story}
        next: menu
      menu:
        say: Welcome.
        ask: How can I help?
        intents: {billing: billing, support: support}
        keys: {1: billing, 2: support}
      ok: {ask: All right?, into: ok, answers: {yes: billing, no: support}}
      plan:
        ask: Which plan?
        into: plan
        reprompts: [Basic or pro?, Say basic or say pro.]
        silence_reprompts: Are you there?
        retries: 3
        next: done
      people: {ask: How many?, into: people, next: done}
      zip: {ask: Zip code?, into: zip, next: done}
      day: {ask: Which day?, into: day, confirm: always, next: done}
      story: {ask: What happened?, into: story, next: done}
      billing: {say: Billing., end: true}
      support: {say: Support., end: true}
      done: {say: Done., outcome: resolved, end: true}
      sorry: {say: Sorry., outcome: failed, end: true}
      human: {say: One moment., transfer: "+33100000000"}
"""


def at(module):
    return Talk(SHOP, {"at": module})


@pytest.mark.parametrize(
    ("module", "text", "value"),
    [
        ("ok", "yeah I think so", True),
        ("ok", "no thanks, bye", False),
        ("ok", "I'm all right", True),
        ("plan", "the premium one please", "pro"),
        ("plan", "2", "pro"),
        ("people", "there will be four of us", 4),
        ("zip", "oh two one three four", "02134"),
        ("story", "my parcel never came", "my parcel never came"),
    ],
)
def test_speech_fills_a_slot(module, text, value):
    talk = at(module)
    talk.say(text)
    assert talk.state.variables[module] == value


@pytest.mark.parametrize(
    ("module", "keys", "value"),
    [("ok", "1", True), ("ok", "2", False), ("plan", "1", "basic"), ("zip", "02134#", "02134")],
)
def test_the_keypad_fills_a_slot(module, keys, value):
    talk = at(module)
    talk.press(keys)
    assert talk.state.variables[module] == value


@pytest.mark.parametrize(
    ("text", "said"),
    [("it's about my bill", "Billing."), ("2", "Support."), ("two", "Support.")],
)
def test_a_menu_takes_intents_and_keys_however_they_come(text, said):
    assert at("menu").say(text) == said


@pytest.mark.parametrize(
    ("module", "text"),
    [
        ("menu", "what's the weather like"),
        ("people", "twelve"),
        ("zip", "one two"),
        ("day", "yesterday"),
        ("ok", "I don't know"),
    ],
)
def test_what_does_not_fit_is_rejected(module, text):
    talk = at(module)
    assert talk.say(text).startswith("Sorry, I didn't understand.")
    assert talk.rewards == [("reject", -1)]


def test_built_in_reprompts_escalate_and_then_take_the_failure_path():
    talk = at("ok")
    assert talk.stay_silent() == "Sorry, I didn't hear anything. All right?"
    assert talk.say("purple") == (
        "Sorry, I still didn't get that. All right? "
        "Please say yes or no, or press 1 for yes and 2 for no."
    )
    assert talk.press("7") == "Sorry."
    assert talk.rewards == [("timeout", -2), ("reject", -1), ("reject", -1)]


def test_a_designers_reprompts_replace_them():
    talk = at("plan")
    said = [talk.say("purple"), talk.stay_silent(), talk.say("purple"), talk.say("purple")]
    assert said == ["Basic or pro?", "Are you there?", "Say basic or say pro.", "Sorry."]


def test_confidence_decides_between_accepting_confirming_and_rejecting():
    assert at("people").say("four", 0.9) == "Done."
    assert at("people").say("four", 0.5) == "I heard 4. Is that right?"
    assert at("people").say("four", 0.2) == "Sorry, I didn't understand. How many?"


def test_a_later_hypothesis_counts_when_the_first_makes_no_sense():
    talk = at("plan")
    assert talk.hear(("prow", 0.1), ("grow", 0.1), ("premium", 0.7)) == "Done."
    talk = at("people")
    assert talk.hear(("floor",), ("four",)) == "I heard 4. Is that right?"


def test_hypotheses_that_agree_outvote_the_first():
    assert at("ok").hear(("no", 0.36), ("yes", 0.33), ("yes please", 0.31)) == "Billing."


@pytest.mark.parametrize(
    ("replies", "day"),
    [
        (["yes"], "2030-03-12"),
        (["tomorrow"], "2030-03-12"),
        (["no", "Friday", "yes"], "2030-03-15"),
        (["no, Friday", "that's right"], "2030-03-15"),
    ],
)
def test_a_read_back_can_be_accepted_denied_or_corrected(replies, day):
    talk = at("day")
    assert talk.say("tomorrow") == "I heard Tuesday, March 12. Is that right?"
    assert talk.state.variables["day"] is None
    assert [talk.say(reply) for reply in replies][-1] == "Done."
    assert talk.state.variables["day"] == day


@pytest.mark.parametrize(
    "reply",
    [
        "cancel the four",
        "did you say four?",
        "four? too many",
        "yes but make it twelve",
        "ok that is a lot",
    ],
)
def test_only_a_yes_or_the_value_itself_confirms(reply):
    talk = at("people")
    talk.say("four", 0.5)
    assert talk.say(reply) != "Done."
    assert talk.say("four") == "Done."


def test_an_okay_that_only_opens_a_sentence_is_confirmed():
    assert at("ok").say("okay") == "Billing."
    assert at("ok").say("okay it is red") == "I heard yes. Is that right?"


def test_a_possible_request_for_an_agent_is_not_taken_as_free_text():
    said = at("story").say("I would like to speak to someone in person about this please")
    assert said in ("Would you like to speak to a person?", "One moment.")


def test_denials_run_out_too():
    talk = at("day")
    assert [talk.say(text) for text in ["Friday", "no"] * 3][-1] == "Sorry."


@pytest.mark.parametrize("module", ["menu", "ok", "day", "story"])
def test_flow_wide_intents_work_at_every_question(module):
    talk = at(module)
    question = talk.said
    assert talk.say("can you repeat that") == question
    assert talk.say("I want to talk to a real person") == "One moment."
    assert (talk.step.transfer.text, talk.state.outcome) == ("+33100000000", "transferred")
    assert talk.rewards == []


def test_an_intent_beats_a_no_that_is_only_implied():
    talk = at("ok")
    assert talk.say("I didn't catch what you said") == "All right?"


def test_a_request_for_an_agent_beats_the_no_in_front_of_it():
    assert at("ok").say("no, get me an operator") == "One moment."


def test_a_flow_wide_key_yields_to_a_slot_that_takes_it():
    assert at("ok").press("0") == "One moment."
    assert at("zip").press("00000") == "Done."


def test_goodbye_before_the_call_is_resolved_is_a_hang_up():
    talk = at("menu")
    assert talk.say("goodbye") == "Goodbye."
    assert (talk.state.ended, talk.rewards) == ("hangup", [("hangup", -10)])


def test_a_doubtful_goodbye_is_confirmed_first():
    talk = at("people")
    assert talk.say("goodbye", 0.45) == "Would you like to end the call?"
    assert talk.say("no") == "Sorry about that. How many?"


BARE = """
    variables: {ok: boolean}
    prompts: {give_up: Try our website.}
    modules:
      a: {ask: Ready?, into: ok, retries: 0, next: a}
"""


def test_a_flow_with_no_defaults_still_answers_everything():
    talk = Talk(BARE)
    assert talk.say("operator") == "Sorry, there is nobody I can transfer you to. Ready?"
    assert talk.stay_silent() == "Try our website."
    assert (talk.state.ended, talk.state.outcome) == ("gave_up", "failed")


def test_a_failure_path_that_asks_again_does_not_hold_a_silent_line_for_ever():
    talk = Talk(BARE + "    defaults: {on_fail: a}")
    assert [talk.stay_silent() for _ in range(12)] == ["Ready?"] * 11 + ["Try our website."]


def test_a_call_has_a_turn_limit_and_a_time_limit():
    talk = Talk(BARE + "    limits: {turns: 2}")
    assert [talk.say("yes"), talk.say("yes")] == ["Ready?", "Try our website."]
    talk = Talk(BARE + "    limits: {duration: 1}")
    assert (talk.say("yes"), talk.state.ended) == ("Try our website.", "limit")


@pytest.mark.parametrize(
    ("zone", "day"), [("UTC", "2030-03-12"), ("Pacific/Auckland", "2030-03-13")]
)
def test_tomorrow_is_in_the_apps_time_zone(zone, day):
    talk = Talk(f"{SHOP}    time_zone: {zone}", {"at": "day"})
    talk.say("tomorrow"), talk.say("yes")
    assert talk.state.variables["day"] == day
