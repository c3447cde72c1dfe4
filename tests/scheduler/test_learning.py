import json
import math
from random import Random

import pytest

from benchmarks import agenda
from callwise_client.turn_taking.moments import Moment, Word
from callwise_client.turn_taking.paper import PaperValues, paper_features
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.engine.inputs import End
from dialogue_apps.flow.turn_taking import Timing
from learning.scheduler.episodes import Experience, Sequel, Transition
from learning.scheduler.paper_fitting import fit_paper
from learning.scheduler.stakes import fit_stakes
from learning.scheduler.training import improve, train
from learning.simulators.manner import Manner
from tests.scheduler.test_timing import agenda as agenda_voice

LEARNED = Timing(strategy="learned")


def moment(kind, response=""):
    return Moment("", [Word("so", 0, 0)], "q", "form", kind, response or kind)


def episodes(saved_by_objecting, count=300, noise=5):
    """An objection is in sight. Hearing the caller out takes longer than stopping them, or not."""
    random, transitions = Random(0), []
    for _ in range(count):
        is_cut = random.random() < 0.3
        seconds = 10 - saved_by_objecting * is_cut + random.gauss(0, noise)
        sequel = Sequel.CUT if is_cut else Sequel.HEARD
        transitions += [
            Transition(moment("objection"), sequel, is_cut, -seconds, False),
            Transition(moment("enough"), Sequel.OVER, False, 148, True),
        ]
    return transitions


def test_an_episode_is_one_task_and_its_rewards_add_up():
    voice = agenda_voice()
    for text in ("delete the yoga", "yes", "add the dentist"):
        voice.played()
        voice.say(text)
        voice.answer()
    voice.call.send(End(voice.now + 4))
    experience = Experience.of([voice.call.log])
    assert [t.ends_episode for t in experience.transitions] == [False] * 3 + [True] + [0, 0, 1]
    assert experience.returns == pytest.approx([150 - 3.2, -5.9])
    first_task = sum(transition.reward for transition in experience.transitions[:4])
    assert first_task == pytest.approx(experience.returns[0] + 0.3)


def test_silences_that_we_ended_are_censored_and_a_cut_in_is_not():
    voice = agenda_voice()
    voice.say("delete yoga")
    voice.answer()
    voice.say("please")
    voice.played()
    voice.wait(1)
    voice.say("yes")
    voice.answer()
    gaps = [(round(gap.silence, 2), gap.went_on) for gap in Experience.of([voice.call.log]).gaps]
    assert gaps == [(0.3, True), (1.3, True), (2, False)]


def test_learning_rebuilds_the_very_moments_that_serving_saw():
    seen = []

    class Watcher:
        def plan(self, moments, pause):
            seen.append(moments[-1])
            return SchedulerPolicy().plan(moments[-1], 5, 3, interrupt=True)

    voice = agenda_voice(using=Watcher())
    for text in ("add", "at the", "add the dentist on", "add the dentist on friday"):
        voice.wait(0.2)
        voice.hear(text, 0.8)
    voice.answer()
    logged = json.loads(json.dumps(voice.call.log))
    rebuilt = [gap.moment for gap in Experience.of([logged]).gaps]
    for each in seen:
        each.earlier_pauses = list(each.earlier_pauses)
    assert rebuilt == seen


@pytest.mark.parametrize(("saved", "interrupts"), [(4, True), (0, False), (-4, False)])
def test_fitted_q_finds_what_an_interruption_is_worth(saved, interrupts):
    stakes = fit_stakes(episodes(saved), cut_in=5)
    stake, error = stakes["objection form 0 sure"]
    assert abs(stake + saved) < 2.5 * error < 2
    policy = SchedulerPolicy({"format": 1, "stakes": stakes})
    assert policy.plan(moment("objection"), 5, 3, interrupt=True).interrupts == interrupts


def test_a_few_lucky_interruptions_teach_nothing():
    assert fit_stakes(episodes(20, count=15), cut_in=5) == {}


@pytest.mark.parametrize("saved", [4, -4])
def test_the_papers_learner_finds_it_too(saved):
    values = PaperValues(fit_paper(episodes(saved)))
    assert values.prefers_speaking(moment("objection")) == (saved > 0)


def test_the_papers_features_are_as_published():
    features = paper_features(Moment("", [], unchanged=5, confidence=0.75, elapsed=180))
    assert features["few words"] == pytest.approx(math.exp(-25 / 8))
    assert (features["some words"], features["high score"], features["time"]) == (1, 1, 0.5)


@pytest.fixture(scope="module")
def timed_calls():
    stage = agenda.Stage(agenda.Setup("mixed", LEARNED, Manner()))
    return Experience.of(stage.play("lessons", number).call.log for number in range(60))


def test_a_policy_learned_from_calls_is_quicker_than_the_timer_and_no_ruder(timed_calls):
    def point(timing, policy=None):
        setup = agenda.Setup("mixed", timing, Manner(), policy)
        total = agenda.measure(setup, "test", range(30)).sum(axis=0)
        return total[agenda.LATENCY] / total[agenda.HEARD_OUT], total[agenda.FALSE_CUT_INS]

    policy = json.loads(json.dumps(train(timed_calls, [LEARNED])))
    (latency, cut_ins), (timer_latency, timer_cut_ins) = point(LEARNED, policy), point(Timing())
    assert latency < 0.6 * timer_latency
    assert cut_ins <= timer_cut_ins


def test_a_policy_is_replaced_only_by_a_better_one(timed_calls):
    first = improve(SchedulerPolicy(), timed_calls, [LEARNED])
    assert first == train(timed_calls, [LEARNED])
    assert improve(SchedulerPolicy(first), timed_calls, [LEARNED]) is None
    assert improve(SchedulerPolicy(), Experience(), [LEARNED]) is None


def test_the_papers_policy_is_not_published_again_for_the_same_calls(timed_calls):
    experience, users = Experience(timed_calls.gaps, episodes(4)), [Timing(features="paper")]
    first = improve(SchedulerPolicy(), experience, users)
    assert first["paper"]
    assert improve(SchedulerPolicy(first), experience, users) is None
