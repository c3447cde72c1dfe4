import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callwise_client.turn_taking.policy import Plan, SchedulerPolicy
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.strategies import Exploring, strategy_for
from learning.simulators.hosting import run_now
from tests.voices import Voice

STRATEGIES = ["timer", "handcrafted", "learned"]
ASK = """
variables: {{answer: {}}}
modules:
  a: {{ask: "Well?", into: answer, next: b, on_fail: c {}}}
  b: {{say: "Got {{{{ answer }}}}.", end: true}}
  c: {{say: Let me put you through., end: true}}
"""
YES_OR_NO = ASK.format("boolean", "")
PHONE = ASK.format("{type: digits, length: 10}", "")
AGENDA = EXAMPLES["agenda"].read_text()
BUSY = {"yoga_class": {"day": "2030-03-12", "hours": {"start": "09:00", "end": "10:00"}}}


class Always:
    def __init__(self, plan):
        self._plan = plan

    def plan(self, moments, pause):
        return self._plan


def agenda(initiative="mixed", **timing):
    return Voice(AGENDA, entries=BUSY, pins={"request": initiative}, **timing)


@pytest.mark.parametrize("variable", ["{type: digits, length: 10}", "digits"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_pauses_in_a_phone_number_do_not_end_the_turn(strategy, variable):
    voice = Voice(ASK.format(variable, ""), strategy=strategy)
    for group in ("it's", "five five five", "zero one zero", "four four two one"):
        voice.wait(2)
        voice.say(group)
    assert voice.answer()["say"] == "Got 5550104421."
    assert len(voice.events("turn_taken")) == 1


def test_even_a_policy_that_always_interrupts_spares_a_number():
    voice = Voice(PHONE, Always(Plan.interrupting("enough")))
    voice.say("five five five zero one zero four four two one")
    assert voice.reply["say"] == "Got 5550104421."


def test_a_number_offered_in_a_form_is_not_cut_into_either():
    voice = Voice("""
        variables: {day: date, phone: {type: digits, length: 10}}
        modules:
          a: {opening: "When, and your number?", form: {day: "When?", phone: "Number?"}, next: b}
          b: {say: "{{ phone }}", end: true}
    """)
    voice.say("tomorrow and my number is five five five")
    voice.wait(2)
    voice.say("zero one zero four four two one")
    assert voice.answer()["say"] == "5550104421"


def test_a_whole_number_is_answered_without_waiting_for_the_ceiling():
    voice = Voice(PHONE, strategy="learned")
    voice.say("five five five zero one zero four four two one")
    assert voice.answer()["waited"] < 1


@pytest.mark.parametrize("strategy", ["handcrafted", "learned"])
def test_a_bare_yeah_is_answered_as_quickly_as_a_yes(strategy):
    def waited(word):
        voice = Voice(YES_OR_NO, strategy=strategy)
        voice.say(word)
        return voice.answer()["waited"]

    assert waited("yeah") == waited("Yes.") == waited("yep") <= 0.6
    assert waited("well") >= 1


def test_a_question_may_have_its_own_pause():
    voice = Voice(ASK.format("boolean", ", pause: 2.5"))
    voice.say("yes")
    assert voice.answer()["waited"] == 2.5


@pytest.mark.parametrize("wait", [2.1, math.inf, math.nan])
def test_no_strategy_waits_past_the_ceiling(wait):
    voice = Voice(YES_OR_NO, Always(Plan(wait)), ceiling=2)
    voice.say("yes")
    assert (voice.answer()["waited"], voice.reply["reason"]) == (2, "ceiling")


def test_a_voice_holds_the_floor_and_its_silence_starts_the_wait():
    voice = Voice(YES_OR_NO, pause=0.5)
    voice.scheduler.sound(voice.now)
    voice.say("yes")
    voice.wait(2)
    assert voice.turn == 1
    voice.scheduler.silence(voice.now - 0.2, {})
    voice.wait(0.31)
    assert voice.reply["waited"] == 0.5


def test_noise_that_never_stops_holds_the_floor_only_until_the_ceiling():
    voice = Voice(YES_OR_NO)
    voice.scheduler.sound(voice.now)
    voice.say("yes")
    assert (voice.answer()["waited"], voice.reply["reason"]) == (3, "ceiling")


def test_endless_talk_hits_the_turn_limit_and_takes_the_failure_path():
    voice = Voice(YES_OR_NO, longest_turn=10)
    while not voice.reply["ended"]:
        voice.played()
        voice.say("and so on " * 100)
    assert [reply.get("reason") for reply in voice.sent("speak")] == [None, *["limit"] * 3]
    assert voice.reply["say"] == "Let me put you through."


def test_the_timeout_counts_from_the_end_of_the_prompt():
    voice = Voice(YES_OR_NO)
    voice.play()
    voice.wait(20)
    voice.played()
    voice.wait(5.9)
    assert voice.turn == 1
    voice.wait(0.2)
    assert voice.reply["reason"] == "timeout"


def test_a_revised_or_withdrawn_word_is_not_committed():
    voice = Voice(YES_OR_NO)
    voice.hear("yes")
    voice.hear("")
    voice.wait(2)
    voice.hear("yes")
    voice.hear("no")
    assert voice.answer()["say"] == "Got false."
    assert len(voice.events("turn_taken")) == 1


def test_a_final_result_updates_the_confidence_without_restarting_the_wait():
    voice = Voice(YES_OR_NO)
    voice.hear("yes")
    voice.wait(0.9)
    voice.hear("Yes.", 0.1)
    voice.wait(0.11)
    assert voice.reply["say"].startswith("Sorry")


def test_the_handcrafted_strategy_interrupts_a_caller_it_cannot_follow():
    voice = agenda(strategy="handcrafted")
    assert voice.say("well my sister came round with her two boys and their dog") == 8
    assert voice.reply["reason"] == "lost"


@pytest.mark.parametrize("initiative", ["mixed", "user"])
def test_the_handcrafted_strategy_objects_as_soon_as_the_words_are_stable(initiative):
    voice = agenda(initiative, strategy="handcrafted")
    assert voice.say("move the dentist to next friday from nine to ten") == 5
    assert voice.reply["reason"] == "objection"
    assert voice.reply["say"].startswith("Dentist appointment is not in the agenda.")


def test_the_handcrafted_strategy_does_not_act_on_words_that_are_then_revised():
    voice = agenda(strategy="handcrafted")
    for text in ("move", "move the dentist", "move the yoga to", "move the yoga to next"):
        voice.hear(text)
        voice.wait(0.3)
    assert voice.turn == 1


def test_the_handcrafted_strategy_answers_once_it_has_enough():
    voice = agenda(strategy="handcrafted")
    assert voice.say("delete the yoga if you would be so kind") == 5
    assert voice.reply["reason"] == "answered"


def test_interruptions_can_be_turned_off():
    voice = agenda(strategy="handcrafted", interrupt=False)
    assert voice.say("move the dentist to next friday from nine to ten") == 10


def test_a_doubtful_word_is_repeated_and_the_caller_can_correct_it():
    voice = Voice(ASK.format("date", ""), strategy="handcrafted", interrupt=False)
    voice.say("on", 0.9)
    voice.say("monday I think", 0.65)
    assert [message["say"] for message in voice.sent("repeat")] == ["monday"]
    voice.say("no friday", 0.9)
    assert (voice.answer()["heard"], voice.reply["say"]) == ("on friday", "Got 2030-03-15.")


def test_free_text_is_never_taken_for_a_finished_answer():
    voice = Voice(ASK.format("text", ""), strategy="handcrafted")
    assert voice.say("the parcel came in a very wet box") == 8
    assert voice.answer()["waited"] == 1


def test_a_learned_stake_interrupts_only_where_it_is_sure_and_allowed():
    def reason(stake, **timing):
        policy = {"format": 1, "stakes": {"objection form 0 sure": stake}}
        voice = agenda(strategy="learned", policy=policy, **timing)
        voice.say("move the dentist")
        return voice.reply.get("reason")

    assert reason([-4, 1]) == "objection"
    assert reason([-4, 3]) is None
    assert reason([-4, 1], interrupt=False) is None


def test_exploration_is_bounded_to_one_try_in_a_few_calls():
    timing, policy = Timing(strategy="learned"), SchedulerPolicy()
    strategies = [strategy_for(timing, policy, str(seed)) for seed in range(1_000)]
    explorers = [strategy for strategy in strategies if isinstance(strategy, Exploring)]
    assert 30 <= len(explorers) <= 70
    voice = agenda(using=explorers[0])
    for _ in range(5):
        voice.played()
        if voice.say("so " * 30) == 30 and voice.words:
            voice.answer()
    assert [reply.get("reason") for reply in voice.sent("speak")].count("lost") == 1


WORDS = st.sampled_from(["yes", "no", "um", "yeah", "add", "yoga", "friday", "?", "delete"])
ACTIONS = st.one_of(
    st.tuples(st.just("wait"), st.sampled_from([0.1, 0.5, 1.2, 4, 9])),
    st.tuples(st.sampled_from(["hear", "late"]), st.lists(WORDS, max_size=7).map(" ".join)),
    st.tuples(st.just("say"), WORDS),
    st.tuples(st.just("play"), st.integers(0, 3)),
    st.tuples(st.sampled_from(["played", "sound", "silence", "end_of_turn", "barge_in", "keys"])),
)


@given(st.sampled_from(STRATEGIES), st.lists(ACTIONS, max_size=40))
def test_whatever_a_client_sends_each_turn_is_committed_once_and_the_call_ends(strategy, actions):
    voice = agenda(strategy=strategy)
    scheduler = voice.scheduler
    for name, *arguments in actions:
        if name == "late":
            voice.hear(*arguments, turn=voice.turn - 1 or None)
        elif name == "sound":
            scheduler.sound(voice.now)
        elif name == "silence":
            scheduler.silence(voice.now - 0.2, {"pitch": 1})
        elif name == "keys":
            run_now(scheduler.keys(voice.turn, "1", voice.now))
        elif name in ("end_of_turn", "barge_in"):
            run_now(getattr(scheduler, name)(voice.turn, voice.now))
        else:
            getattr(voice, name)(*arguments)
    voice.wait(10_000)
    assert scheduler.is_over
    turns = [event["turn"] for event in voice.events("turn_taken")]
    assert turns == [reply["turn"] - 1 for reply in voice.sent("speak")[1:]]
    assert turns == list(range(1, len(turns) + 1))
    assert all(message["seconds"] <= 3 for message in voice.sent("wait"))


def test_words_that_lag_behind_the_voice_detector_are_waited_for():
    voice = Voice(YES_OR_NO, strategy="learned")
    voice.scheduler.sound(voice.now)
    voice.wait(0.6)
    voice.hear("yes")
    voice.scheduler.silence(voice.now, {})
    voice.wait(0.4)
    voice.hear("yes actually no", turn=1)
    assert voice.answer()["say"] == "Got false."


def test_a_filler_in_a_corrected_number_is_not_its_end():
    voice = Voice(ASK.format("{type: digits, length: 10}", ", confirm: always"))
    voice.say("five five five zero one zero four four two one")
    voice.answer()
    voice.played()
    voice.say("no it's four one five um")
    assert voice.sent("wait")[-1]["understood"] == "dictating"
