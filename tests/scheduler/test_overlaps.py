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


def test_a_caller_who_insists_is_heard():
    voice = Voice(TWO_QUESTIONS, pause=0.4)
    voice.say("yes")
    voice.answer()
    voice.play()
    voice.say("oh wait I want to speak to a person")
    assert voice.sent("stop")
    assert "nobody I can transfer you to" in voice.answer()["say"]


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
