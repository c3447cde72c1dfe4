from datetime import date
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callwise_client.policy import Policy
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.examples.errands import scenarios
from dialogue_apps.examples.planner import PLANNERS
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.strategies import Timer
from learning.simulators.manner import Manner
from learning.simulators.recogniser import Recogniser, Vocabulary
from learning.simulators.troupe import Troupe
from tests.flows import MONDAY_NOON_UTC, script

TODAY = date(2030, 3, 11)
CLEAR = Manner(error_rate=0, gaps=(0,), barges_in=False)


def example(name):
    return script(EXAMPLES[name].read_text())


@pytest.mark.parametrize("initiative", ["mixed", "system", "user"])
@pytest.mark.parametrize("name", PLANNERS)
def test_a_patient_caller_on_a_clear_line_completes_every_scenario(name, initiative, monkeypatch):
    monkeypatch.setattr("learning.simulators.voice.patience", lambda _: 10_000)
    monkeypatch.setattr("learning.simulators.recogniser.OWN_WORDS", 0)
    pinned = Policy({"format": 1, "points": {}, "controls": {"pinned": {"request": initiative}}})
    troupe = Troupe(example(name), CLEAR)
    for number, scenario in enumerate(scenarios(name, TODAY)):
        played = troupe.stage(
            str(number), MONDAY_NOON_UTC, pinned, lambda _: Timer(), Timing(), scenario
        )
        assert played.completion == 1
        assert not played.tally.cut_ins


def test_priorities_decide_who_gives_way():
    def errands(number):
        scenario = scenarios("majordomo", TODAY)[number]
        return [(e.request["action"], e.request["name"], e.clashes_with) for e in scenario.errands]

    assert len(scenarios("majordomo", TODAY)) == 10
    assert errands(3) == [
        ("add", "air_conditioning", "open_windows"),
        ("modify", "open_windows", None),
        ("add", "air_conditioning", None),
    ]
    assert errands(4) == [("add", "hoover", "calm_mode"), ("add", "hoover", None)]
    assert ("delete", "record_channel_one", None) in errands(5)


@pytest.mark.parametrize("rate", [0, 0.15, 0.3])
def test_the_recogniser_errs_at_its_rate_and_scores_errors_lower(rate):
    recogniser, heard = Recogniser(Vocabulary(example("agenda").flow), rate, Random(0)), []
    for _ in range(3_000):
        recogniser.restart()
        recogniser.hear("kindly")
        heard += recogniser.hypotheses()
    wrong = [score for text, score in heard if text != "kindly"]
    right = [score for text, score in heard if text == "kindly"]
    assert len(wrong) / len(heard) == pytest.approx(rate, abs=0.025)
    assert sum(right) / len(right) == pytest.approx(0.7, abs=0.02)
    assert not rate or sum(wrong) / len(wrong) == pytest.approx(0.3, abs=0.03)


def test_the_recogniser_revises_earlier_words():
    recogniser, revised = Recogniser(Vocabulary(example("agenda").flow), 0.3, Random(0)), 0
    for _ in range(200):
        recogniser.restart()
        recogniser.hear("march")
        first = recogniser.heard[0]
        recogniser.hear("12th")
        revised += recogniser.heard[0] != first
        assert len(recogniser.hypotheses(3)) == 3
    assert revised > 5


@settings(max_examples=25)
@given(st.sampled_from(list(EXAMPLES)), st.integers(), st.floats(0, 1), st.booleans())
def test_any_flow_can_be_driven_and_a_seed_repeats_its_call(name, seed, noise, reports_voice):
    troupe = Troupe(example(name), Manner(noise, reports_voice=reports_voice, n_best=2))
    first, second = (
        troupe.ring(str(seed)[:20], MONDAY_NOON_UTC, Policy(), SchedulerPolicy()) for _ in range(2)
    )
    assert first.call.state.ended
    assert first.call.log == second.call.log
