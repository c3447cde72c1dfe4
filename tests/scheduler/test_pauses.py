import json
import math
import random
from collections.abc import Sequence
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callwise_client.turn_taking.moments import Kind, Moment, Word
from callwise_client.turn_taking.pauses import PauseModel
from learning.scheduler.pause_fitting import MOST_CUES, Gap, fit_pauses, surprise

PRIOR = PauseModel()


def said(text, **known):
    words = [Word(word, 0.3 * i, 0.3 * i + 0.3) for i, word in enumerate(text.split())]
    return Moment("How can I help?", words, **known)


def wait(model, moment):
    return model.forecast(moment).wait(price=5, ceiling=4)


def fitted(gaps):
    return PauseModel(fit_pauses(gaps))


def gap(moment, pause, call, listened=math.inf):
    """`pause` is None at the end of a turn."""
    if pause is None or pause > listened:
        return Gap(moment, listened, False, call)
    return Gap(moment, pause, True, call)


def hesitations(count, seed=0, listened=math.inf):
    """Callers mostly go on after "maybe", within 2 s, and seldom after "tomorrow"."""
    rng = random.Random(seed)
    gaps = []
    for call in range(count):
        word, chance = rng.choice([("maybe", 0.8), ("tomorrow", 0.02)])
        pause = rng.uniform(0, 2) if rng.random() < chance else None
        gaps.append(gap(said(f"let's say {word}"), pause, call, listened))
    return gaps


@pytest.fixture(scope="module")
def trained():
    return fitted(
        [g._replace(moment=replace(g.moment, cues={"pitch": g.call})) for g in hesitations(600)]
    )


@pytest.mark.parametrize("word", ["yes", "yeah"])
@pytest.mark.parametrize("expects", ["boolean", "confirmation"])
def test_the_prior_answers_a_bare_yes_quickly(word, expects):
    moment = said(word, kind="enough", expects=expects)
    assert 0.2 <= wait(PRIOR, moment) <= 0.3
    assert wait(PRIOR, replace(moment, hears_voice=False)) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("kind", "seconds"),
    [("enough", 0.4), ("open", 1.0), ("part", 1.5), ("nothing", 1.5), ("dictating", 1.9)],
)
def test_the_prior_waits_longer_the_less_the_service_has(kind, seconds):
    assert wait(PRIOR, said("on friday", kind=kind)) == pytest.approx(seconds)


def test_the_prior_waits_longer_for_a_hanging_word_and_a_slow_caller():
    usual = wait(PRIOR, said("friday", kind="enough"))
    assert wait(PRIOR, said("friday and", kind="enough")) > usual
    assert wait(PRIOR, said("friday", kind="enough", earlier_pauses=[1.5, 2])) > usual


def test_silence_makes_the_end_of_the_turn_more_likely():
    forecast = PRIOR.forecast(said("friday"))
    chances = [forecast.finished(tenths / 10) for tenths in range(60)]
    assert chances == sorted(chances)
    assert 0 < chances[0] < chances[-1] == 1


def test_it_learns_which_words_end_a_turn(trained):
    assert wait(trained, said("let's say tomorrow")) < 0.3
    assert 1.9 <= wait(trained, said("let's say maybe")) <= 2.4
    assert trained.forecast(said("let's say maybe")).finished() == pytest.approx(0.2, abs=0.07)
    unseen = hesitations(300, seed=1)
    assert surprise(trained, unseen) < 0.8 * surprise(PRIOR, unseen)


def test_it_learns_what_the_service_knows_at_each_question():
    moments = {name: said("friday", kind="enough", question=name) for name in ("day", "days")}
    rng = random.Random(0)
    gaps = [gap(moments["day"], None, call) for call in range(100)]
    gaps += [gap(moments["days"], rng.choice([None, rng.random()]), call) for call in range(100)]
    model = fitted(gaps)
    assert wait(model, moments["day"]) <= 0.2
    assert wait(model, moments["days"]) >= 0.9


def test_a_silence_cut_short_is_not_taken_for_the_end_of_the_turn():
    moment = said("let's say maybe")
    mostly_cut_short = hesitations(1500, listened=0.5) + hesitations(500, seed=1)
    misread = [g if g.went_on else g._replace(silence=math.inf) for g in mostly_cut_short]
    assert fitted(mostly_cut_short).forecast(moment).finished() == pytest.approx(0.2, abs=0.07)
    assert fitted(misread).forecast(moment).finished() > 0.5


def test_dropping_fluent_gaps_leaves_the_chances_true():
    moment = said("friday")
    gaps = [gap(moment, 0 if call % 10 else None, call) for call in range(6000)]
    assert fitted(gaps).forecast(moment).finished() == pytest.approx(0.1, abs=0.015)


def test_callers_who_never_pause_are_answered_just_after_their_usual_gap():
    gaps = []
    for call in range(1000):
        length = 1 + call % 5
        for count in range(1, length + 1):
            moment = said("word " * count, hears_voice=False)
            # A difference of times, as in a log, so not exactly 0.3.
            pause = 0.3 * (count + 1) - 0.3 * count if count < length else None
            gaps.append(gap(moment, pause, call, listened=1.5))
    model = fitted(gaps)
    assert {wait(model, said("word " * n, hears_voice=False)) for n in range(1, 5)} == {0.35}


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (-1e6, 1e9)])
def test_it_learns_from_a_cue_on_any_scale_that_is_sometimes_missing(scale, offset):
    def moment(level):
        return said("friday", cues={} if level is None else {"fall": offset + scale * level})

    rng = random.Random(0)
    gaps = []
    for call in range(600):
        pause = rng.uniform(0, 1.5) if rng.random() < 0.5 else None
        level = rng.gauss(2 if pause is None else -2, 1)
        gaps.append(gap(moment(rng.choice([level, level, level, None, math.nan])), pause, call))
    model = fitted(gaps)
    assert model.forecast(moment(3)).finished() > 0.9
    assert model.forecast(moment(-3)).finished() < 0.1
    assert 0.3 < model.forecast(moment(None)).finished() < 0.7
    assert wait(model, moment(math.nan)) == wait(model, moment(None))


def test_it_uses_only_a_few_cues():
    cues = {f"band{band}": 1.0 for band in range(50)}
    data = fit_pauses([gap(said("friday", cues=cues), None, call) for call in range(10)])
    assert sum(name.startswith("cue ") for name in data["measures"]) == MOST_CUES


@pytest.mark.parametrize("seed", range(3))
def test_twenty_turns_do_no_harm(seed):
    model, unseen = fitted(hesitations(20, seed)), hesitations(300, seed=9)
    assert surprise(model, unseen) < surprise(PRIOR, unseen)
    assert wait(model, said("yeah", kind="enough", expects="boolean")) <= 0.6
    assert wait(model, said("oh seven", kind="dictating")) >= 1.5


def test_no_gaps_give_the_prior():
    assert wait(fitted([]), said("friday")) == wait(PRIOR, said("friday"))
    assert surprise(PRIOR, []) == 0


def test_a_model_holds_no_numbers_and_no_words_that_few_calls_used():
    gaps = [gap(said("call 07700900123 forty-two nine common"), None, call) for call in range(30)]
    gaps += [gap(said("rumpelstiltskin"), 1.0, call % 2) for call in range(30)]
    gaps += [gap(Moment("Is it 07700900123?", [Word("ab12", 0, 1)]), 1.0, c) for c in range(30)]
    text = json.dumps(fit_pauses(gaps))
    assert "common" in text
    for secret in ("07700900123", "forty", "nine", "ab12", "rumpelstiltskin"):
        assert secret not in text


def test_fitting_is_repeatable_and_survives_json():
    gaps = hesitations(100)
    data = fit_pauses(gaps)
    assert data == fit_pauses(gaps) == json.loads(json.dumps(data, allow_nan=False))


def test_a_forecast_reads_only_a_few_words_of_a_long_turn(trained):
    class Endless(Sequence):
        reads = 0

        def __len__(self):
            return 10**9

        def __getitem__(self, where):
            if isinstance(where, slice):
                return [self[index] for index in range(len(self))[where]]
            self.reads += 1
            assert self.reads < 50
            return Word("and", where, where + 0.5)

    assert wait(trained, Moment("", Endless())) > 0


seconds = st.floats(0, 100)
moments = st.builds(
    Moment,
    prompt=st.text(),
    words=st.lists(st.builds(Word, st.text(max_size=8), seconds, seconds), min_size=1, max_size=15),
    kind=st.from_type(Kind),
    confidence=st.none() | st.floats(0, 1),
    hears_voice=st.booleans(),
    earlier_pauses=st.lists(seconds, max_size=3),
    cues=st.dictionaries(st.sampled_from(["pitch", "other"]), st.floats()),
)


@settings(deadline=None, derandomize=True)
@given(moment=moments, prices=st.lists(st.floats(0, 1e6), min_size=2, max_size=5), ceiling=seconds)
def test_the_wait_stays_within_the_ceiling_and_grows_with_the_price(
    trained, moment, prices, ceiling
):
    for model in (PRIOR, trained):
        forecast = model.forecast(moment)
        waits = [forecast.wait(price, ceiling) for price in [0, *sorted(prices), math.inf]]
        assert waits == sorted(waits)
        assert 0 == waits[0] <= waits[-1] <= ceiling
