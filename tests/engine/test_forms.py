import pytest

from tests.flows import Talk


def booking(initiative, more=""):
    return Talk(f"""
        variables:
          day: {{type: date, prefer: future}}
          at: time
          people: number
          seat: {{type: choice, choices: [terrace, bar]}}
        modules:
          a:
            initiative: {initiative}
            opening: What would you like?
            form:
              day: Which day?
              at: {{ask: "What time on {{{{ day | spoken }}}}?", reprompts: Say a time.}}
              people: How many?
              seat: Where?
            next: b
            {more}
          b: {{say: "{{{{ day }}}} {{{{ at }}}} {{{{ people }}}} {{{{ seat }}}}", end: true}}
    """)


BOOKED = "2030-03-15 19:30 4 terrace"
EVERYTHING = "four people on the terrace on March 15th at 7:30 pm"


@pytest.mark.parametrize("initiative", ["user", "mixed"])
def test_one_sentence_can_fill_a_whole_form(initiative):
    talk = booking(initiative)
    assert (talk.said, talk.say(EVERYTHING)) == ("What would you like?", BOOKED)


def test_system_initiative_takes_only_what_it_asked_for():
    talk = booking("system")
    assert talk.said == "Which day?"
    assert talk.say(EVERYTHING) == "What time on Friday, March 15?"
    assert talk.say("purple") == "Say a time."
    assert [talk.say("7:30 pm"), talk.press("4"), talk.say("terrace")] == [
        "How many?",
        "Where?",
        BOOKED,
    ]


def test_user_initiative_asks_for_the_whole_sentence_again():
    assert booking("user").say("on Friday") == "Sorry, I didn't understand. What would you like?"


def test_mixed_initiative_asks_for_what_is_missing():
    talk = booking("mixed")
    assert talk.say("Friday on the terrace") == "What time on Friday, March 15?"
    assert talk.say("half past seven in the evening, for four people") == BOOKED


def test_a_bare_number_goes_to_the_slot_that_was_asked_for():
    talk = booking("mixed")
    talk.say("Friday at the bar")
    assert talk.say("eleven") == "How many?"
    assert talk.say("two") == "2030-03-15 11:00 2 bar"


def test_one_slot_of_a_read_back_can_be_corrected():
    talk = booking("mixed", "confirm: always")
    assert talk.say(EVERYTHING) == "I heard Friday, March 15, 7:30 PM, 4, terrace. Is that right?"
    assert "Saturday, March 16" in talk.say("no, Saturday")
    assert talk.say("yes") == "2030-03-16 19:30 4 terrace"


def test_slots_of_one_type_are_filled_in_order():
    talk = Talk("""
        variables: {arrive: date, leave: date}
        modules:
          a: {opening: When?, form: {arrive: From?, leave: Until?}, next: b}
          b: {say: "{{ arrive }} {{ leave }}", end: true}
    """)
    assert talk.say("from March 20th to March 23rd") == "2030-03-20 2030-03-23"
