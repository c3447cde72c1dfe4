import numpy as np
import pytest
from scipy import stats

from studio.voice.intervals import Sample, difference, mean, share

SCORES = [3, 5, 4, 6, 2, 4]


def one_each(values):
    return [Sample(participant, value) for participant, value in enumerate(values)]


def test_with_one_dialogue_each_a_mean_has_students_interval():
    assert mean(one_each(SCORES)).interval == pytest.approx(
        tuple(stats.ttest_1samp(SCORES, 0).confidence_interval())
    )


def test_the_same_answer_five_times_is_no_more_evidence_than_once():
    assert mean(one_each(SCORES) * 5).interval == pytest.approx(mean(one_each(SCORES)).interval)
    outcomes = one_each([1, 0, 1, 1, 0, 1])
    assert share(outcomes * 5).interval == pytest.approx(share(outcomes).interval)


def test_turns_count_by_their_number():
    assert mean([Sample(1, 9, 9), Sample(2, 11, 1), Sample(3, 0, 0)]) == (2, None)
    assert mean([Sample(1, 0, 0)]) is share([]) is difference(one_each(SCORES), []) is None


def test_nothing_is_certain_for_want_of_spread():
    assert mean(one_each([0.1] * 7)).interval is None
    assert difference(one_each([5] * 4), one_each([4] * 4)) == (1, None)
    low, high = share([Sample(participant, 0, 20) for participant in range(10)]).interval
    assert low == pytest.approx(0) and 0.25 < high < 0.4


def test_an_interval_stays_on_its_scale():
    assert mean(one_each([1, 6, 6]), low=1, high=6).interval == (1, 6)


def test_people_who_tried_both_are_compared_with_themselves():
    after = [4, 6, 5, 6, 3, 6]
    paired = stats.ttest_rel(after, SCORES)
    for comparisons, level in ((1, 0.95), (10, 0.995)):
        found = difference(one_each(after), one_each(SCORES), comparisons)
        assert found.interval == pytest.approx(tuple(paired.confidence_interval(level)))


@pytest.mark.parametrize("people", [6, 30])
def test_intervals_cover_the_truth_when_people_differ(people):
    random, covered = np.random.default_rng(1), []
    for _ in range(600):
        who = np.repeat(np.arange(people), random.integers(1, 6, people))
        scores = 10 + random.normal(size=people)[who] + random.normal(size=len(who))
        turns = random.integers(1, 15, len(who))
        cut_ins = random.binomial(turns, random.beta(1, 9, people)[who])
        intervals = (
            (mean(map(Sample, who, scores)).interval, 10),
            (share(map(Sample, who, cut_ins, turns)).interval, 0.1),
        )
        covered.append([low <= truth <= high for (low, high), truth in intervals])
    assert np.mean(covered, axis=0).min() > 0.92
