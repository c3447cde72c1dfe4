import re

import pytest

from dialogue_apps.engine.inputs import BackendResult, Hypothesis, Speech
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.examples.planner import PLANNERS
from tests.flows import MONDAY_NOON_UTC, Talk, problems

TABLE = """
variables: {meal: {type: choice, choices: [lunch, takeaway]}, day: date, people: number}
backends: {free: {url: "https://example.com/free", read_only: true}}
modules:
  a:
    opening: What can we do?
    form:
      meal: Which meal?
      day: Which day?
      people: {ask: "How many?", when: meal != 'takeaway'}
    check: free
    on_fail: sorry
    next: b
  b: {say: "{{ meal }} {{ day }} {{ people }}", end: true}
  sorry: {say: Please call later., end: true}
"""
MIXED_AGENDA = re.sub(r" +(system|user): .*\n", "", EXAMPLES["agenda"].read_text())
MENU = """
variables: {colour: {type: choice, choices: [red, sky_blue]}}
modules:
  a: {ask: "Which?", read_out: colour, into: colour, next: b}
  b: {say: "{{ colour }}", end: true}
"""


def talk(answer, flow=TABLE):
    def backend(request, at):
        asked.append(request.fields)
        return BackendResult(at, answer(request.fields))

    asked = []
    return Talk(flow, backend=backend), asked


def test_a_variable_is_asked_for_only_when_it_is_needed():
    call, asked = talk(lambda _: {})
    assert call.say("takeaway for three") == "Which day?"
    assert call.say("friday") == "takeaway 2030-03-15"
    assert asked == [
        {"meal": "takeaway", "day": day, "people": None} for day in (None, "2030-03-15")
    ]
    assert talk(lambda _: {})[0].say("lunch on friday") == "How many?"


def test_an_objection_is_said_as_plain_text_and_only_its_variables_are_asked_again():
    objection = {"objection": "Closed on {{ day }}.", "ask_again": ["day"]}
    call, _ = talk(lambda fields: objection if fields["day"] == "2030-03-15" else None)
    assert call.say("lunch on friday for three") == "Closed on {{ day }}. Which day?"
    assert call.say("saturday") == "lunch 2030-03-16 3"
    assert len(call.events("objection_raised")) == 1


def test_a_check_that_always_objects_cannot_hold_a_call_for_ever():
    call, _ = talk(lambda _: {"objection": "No."})
    while not call.state.ended:
        call.say("lunch")
    assert call.state.turn == 12


@pytest.mark.parametrize("answer", [[], {"objection": 5}, {"objection": "No", "ask_again": ["x"]}])
def test_a_check_with_a_bad_answer_takes_the_failure_path(answer):
    call, _ = talk(lambda _: answer)
    assert call.say("lunch") == "Please call later."
    assert "The answer" in call.events("backend_failed")[0]["cause"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", read_only: true", "", "must be 'read_only'"),
        ("check: free", "check: fre", "Did you mean 'free'?"),
        ("meal: Which meal?", "meal: {ask: Which, when: day}", "always needs its first"),
        ("!= 'takeaway'", "!= 'takeway'", "Did you mean 'takeaway'?"),
        ("  sorry: {", "  turn_taking: {end: true}\n  sorry: {", "built-in design point"),
    ],
)
def test_mistakes_are_named(old, new, cause):
    assert cause in problems(TABLE.replace(old, new))[0].message


def test_choices_are_read_out_as_items_and_a_turn_may_point_at_one():
    call = Talk(MENU)
    assert call.said == "Which? red. sky blue."
    assert call.send(Speech(MONDAY_NOON_UTC, (Hypothesis("that one"),), item=1)) == "sky_blue"
    assert Talk(MENU).say("that one").startswith("Sorry")


def test_no_to_a_read_back_is_not_taken_for_an_intent_that_resembles_it():
    call = Talk(MIXED_AGENDA.replace("- nothing else", "- no thanks"))
    call.say("add the dentist tomorrow from nine to ten")
    assert call.say("no").startswith("Sorry about that.")


@pytest.mark.parametrize(
    ("example", "first", "second", "clash"),
    [
        ("agenda", "yoga_class", "book_club", True),
        ("majordomo", "absence_mode", "open_windows", True),
        ("majordomo", "mow_lawn", "calm_mode", True),
        ("majordomo", "laundry", "hoover", False),
    ],
)
def test_conflicts_hold_both_ways_and_only_while_the_hours_overlap(example, first, second, clash):
    night = {"day": "2030-03-15", "hours": {"start": "22:00", "end": "02:00"}}
    for held, wanted in ((first, second), (second, first)):
        for start, overlaps in (("01:00", True), ("02:00", False)):
            request = {
                "name": wanted,
                "day": "2030-03-16",
                "hours": {"start": start, "end": "03:00"},
            }
            found = PLANNERS[example].clash({held: night}, request)
            assert found == (held if clash and overlaps else None)


@pytest.mark.parametrize("leaving", ["that's all", "I'm done"])
def test_leaving_at_a_read_back_confirms_nothing(leaving):
    call = Talk(MIXED_AGENDA)
    call.say("add the dentist tomorrow from nine to ten")
    assert call.say(leaving) == "Goodbye."
    assert not call.events("task_completed")


def test_a_forms_read_back_is_for_its_values_and_not_its_intents():
    assert Talk(MIXED_AGENDA).say("list my events").startswith("The agenda is empty.")


def test_an_objection_that_may_quote_a_secret_in_its_address_is_hidden():
    flow = TABLE.replace("/free", "/{{ card }}").replace(
        "variables: {", "variables: {card: {type: text, sensitive: true, default: X99}, "
    )
    call, _ = talk(lambda _: {"objection": "Card X99 is blocked."}, flow)
    assert "X99" in call.say("lunch")
    assert "X99" not in str(call.call.log)


def test_an_item_picked_from_a_sensitive_list_is_sensitive():
    listed = "variables: {mine: {type: data, sensitive: true, default: [sky_blue]}, "
    call = Talk(MENU.replace("variables: {", listed).replace("read_out: colour", "read_out: mine"))
    assert call.say("sky blue") == "sky_blue"
    assert "sky" not in str(call.call.log)
