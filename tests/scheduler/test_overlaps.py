import pytest

from learning.simulators.hosting import run_now
from tests.voices import Voice

TWO_QUESTIONS = """
rewards: {cut_in: -5}
variables: {first: boolean, second: boolean}
modules:
  a: {say: We deliver on weekdays., next: b}
  b: {ask: "Does that suit you?", into: first, next: c}
  c: {ask: "Shall we charge your card?", into: second, next: d}
  d: {end: true}
"""
NOTICE = TWO_QUESTIONS.replace("weekdays.,", "weekdays., required: true,")
LIST = """
variables: {free: {type: data, default: [2030-03-12, 2030-03-14, 2030-03-19]}, day: date}
modules:
  a: {ask: Stop me when one suits., read_out: free, into: day, next: b}
  b: {say: "{{ day }}", end: true}
"""


def test_uh_huh_leaves_a_statement_playing_and_is_no_part_of_the_answer():
    voice = Voice(TWO_QUESTIONS)
    voice.play(0)
    voice.say("uh-huh")
    voice.wait(2)
    voice.play(1)
    voice.wait(2)
    voice.played()
    assert not voice.sent("stop")
    voice.say("no")
    assert voice.answer()["heard"] == "no"


def test_yeah_but_stops_the_prompt_and_the_log_says_where():
    voice = Voice(TWO_QUESTIONS)
    voice.play(0)
    voice.say("yeah")
    assert not voice.sent("stop")
    voice.say("but I wanted")
    assert len(voice.sent("stop")) == 1
    (event,) = voice.events("prompt_interrupted")
    assert (event["prompt"], event["played"]) == (0, 0.6)
    assert voice.answer()["heard"] == "yeah but I wanted"


def test_yeah_at_the_very_end_of_the_question_answers_it():
    voice = Voice(TWO_QUESTIONS)
    voice.play(1)
    voice.say("yeah")
    voice.wait(0.5)
    voice.played()
    assert voice.answer()["heard"] == "yeah"


def test_a_required_prompt_cannot_be_interrupted():
    voice = Voice(NOTICE)
    voice.play(0)
    voice.say("no stop it")
    run_now(voice.scheduler.barge_in(1, voice.now))
    run_now(voice.scheduler.keys(1, "1", voice.now))
    assert (voice.turn, voice.sent("stop")) == (1, [])
    voice.play(1)
    voice.say("nope")
    assert voice.answer()["heard"] == "nope"


def test_the_tail_of_an_answer_does_not_answer_the_next_question():
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("yes")
    voice.answer()
    voice.say("that's right")
    voice.played()
    voice.wait(3)
    assert voice.call.state.variables == {"first": True, "second": None}
    assert [event["deliberate"] for event in voice.events("caller_went_on")] == [False]
    assert voice.events("reward_given")[0]["value"] == -5
    voice.say("no")
    assert voice.answer()["heard"] == "no"


def test_a_request_for_a_person_is_heard_even_in_a_tail():
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("yes")
    voice.answer()
    voice.play()
    voice.say("I want to speak to a person")
    assert voice.sent("stop")
    assert "nobody I can transfer you to" in voice.answer()["say"]


@pytest.mark.parametrize(
    "tail", ["yes that would be really great thanks", "no sorry I mean not that day"]
)
def test_a_tail_of_any_length_is_no_answer_and_a_question_that_it_drowned_is_asked_again(tail):
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("yes")
    question = voice.answer()
    voice.say(tail)
    voice.wait(1.1)
    assert (voice.turn, voice.reply["reason"], voice.reply["say"]) == (2, "again", question["say"])
    assert voice.call.state.variables["second"] is None
    assert voice.sent("ignored")[0]["reason"] == "tail"


@pytest.mark.parametrize("delay", [0.3, 1.1])
@pytest.mark.parametrize("turn", [1, 2])
def test_a_final_result_that_repeats_the_answered_words_is_nothing_new(delay, turn):
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("no thank you")
    voice.answer()
    voice.play()
    voice.wait(delay)
    voice.hear("No, thank-you.", turn=turn)
    voice.wait(2)
    assert (voice.turn, voice.sent("stop"), voice.events("caller_went_on")) == (2, [], [])


def test_noise_that_began_with_the_prompt_does_not_deafen_the_call():
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("yes")
    voice.answer()
    voice.play()
    voice.scheduler.sound(voice.now + 0.3)
    voice.wait(2)
    voice.played()
    voice.say("yes please")
    assert voice.answer()["heard"] == "yes please"
    assert not voice.events("caller_went_on")


def test_a_revised_backchannel_does_not_swallow_the_answer():
    voice = Voice(TWO_QUESTIONS)
    voice.play(0)
    voice.say("uh huh")
    voice.wait(3)
    voice.played()
    voice.hear("Uh-huh, nope.")
    assert voice.answer()["heard"] == "nope."


def test_an_early_answer_survives_its_final_result():
    voice = Voice(TWO_QUESTIONS)
    voice.play(1)
    voice.say("yes")
    voice.wait(1.1)
    voice.hear("Yes.")
    voice.played()
    assert voice.answer()["heard"] == "yes"


def test_the_clients_end_of_turn_makes_a_yes_over_the_question_its_answer():
    for prompt, turn in ((0, 1), (1, 2)):
        voice = Voice(TWO_QUESTIONS)
        voice.play(prompt)
        voice.say("yes")
        run_now(voice.scheduler.end_of_turn(1, voice.now))
        assert voice.turn == turn


def test_the_rest_of_a_secret_stays_hidden_if_it_runs_into_the_next_question():
    voice = Voice("""
        variables: {address: {type: text, sensitive: true}, sure: boolean}
        modules:
          a: {ask: "Your address?", into: address, next: b}
          b: {ask: "Is that all for today?", into: sure, next: c}
          c: {end: true}
    """)
    voice.say("my address is")
    voice.answer()
    voice.play()
    voice.wait(1.2)
    voice.say("twelve acacia avenue")
    voice.answer()
    assert "acacia" not in str(voice.call.log)


def test_a_sentence_that_was_cut_short_is_joined_up():
    voice = Voice(LIST.replace("read_out: free,", ""))
    voice.say("it would be the end of")
    assert voice.answer()["say"].startswith("Sorry")
    voice.play()
    voice.say("march please")
    assert voice.answer()["heard"] == "it would be the end of march please"


def test_going_on_after_a_deliberate_interruption_is_no_false_cut_in():
    voice = Voice(TWO_QUESTIONS, strategy="handcrafted")
    voice.say("the weather here has been")
    voice.say("dreadful")
    assert [event["deliberate"] for event in voice.events("caller_went_on")] == [True]
    assert not voice.events("reward_given")


def test_a_quick_answer_after_the_clients_own_end_of_turn_is_no_cut_in():
    voice = Voice(TWO_QUESTIONS)
    voice.say("yes")
    run_now(voice.scheduler.end_of_turn(1, voice.now))
    voice.say("no")
    assert voice.answer()["ended"]
    assert not voice.events("caller_went_on")


def pick(text, item, after):
    voice = Voice(LIST)
    assert [prompt.get("item") for prompt in voice.reply["prompts"]] == [None, 0, 1, 2]
    voice.play(1 + item)
    voice.wait(after)
    voice.say(text)
    return voice.answer()["say"]


def test_breaking_in_on_an_item_of_a_list_picks_it():
    assert pick("yes", 1, after=0.8) == pick("that one", 1, after=0.8) == "2030-03-14"


def test_a_caller_who_reacts_as_the_next_item_starts_means_the_one_before():
    assert pick("yes", 2, after=0.1) == "2030-03-14"


def test_naming_a_value_over_a_list_beats_the_item_being_read():
    assert pick("yes the nineteenth", 0, after=0.8) == "2030-03-19"


def test_a_backchannel_over_a_list_picks_nothing():
    voice = Voice(LIST)
    voice.play(2)
    voice.wait(0.8)
    voice.say("uh-huh")
    assert not voice.sent("stop")


def test_a_lagging_recogniser_still_picks_the_item_at_which_the_voice_began():
    voice = Voice(LIST)
    voice.play(2)
    voice.wait(2)
    voice.play(3)
    voice.wait(0.3)
    voice.scheduler.sound(voice.now)
    voice.wait(0.3)
    voice.scheduler.silence(voice.now, {})
    voice.say("yes")
    assert voice.answer()["say"] == "2030-03-14"


def test_the_last_item_can_be_picked_just_after_the_list():
    voice = Voice(LIST)
    voice.play(3)
    voice.wait(2)
    voice.played()
    voice.say("that one")
    assert voice.answer()["say"] == "2030-03-19"
