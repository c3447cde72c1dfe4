"""CBRL against episodes worked out on paper."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning import cbrl
from learning.points import split_by_point
from learning.thompson import chance_of_being_best
from tests.logs import END, decision, episodes, reward


def q_values(log, gamma=1, tau=1):
    points = split_by_point(log)
    fitted = cbrl.fit(log, points, gamma, tau)
    return {
        arm.rstrip("@"): values.q[0, column]
        for point, values in zip(points, fitted, strict=True)
        for column, arm in enumerate(point.arms)
    }


def call(first, second, value, offered="xy", seconds=0):
    later = [(seconds, decision("second", second, offered)), (seconds, reward(value))]
    return [decision("first", first), *later]


def test_an_alternative_is_not_blamed_for_a_poor_choice_after_it():
    # Returns are 10, 0, 8 and 2, twice each: mean 5, variance 17.
    # Nothing follows the second point, so Q(x) = (10 + 8) / 2 = 9 and Q(y) = (0 + 2) / 2 = 1.
    # A call that went on to y has compliance 1 - 9 = -8, so weight w = exp(-8 / sqrt(17)) = 0.1437.
    # Q(a) = (10 + 0 w) / (1 + w) = 8.744, and Q(b) = (8 + 2 w) / (1 + w) = 7.246.
    log = episodes(call("a", "x", 10), call("a", "y", 0), call("b", "x", 8), call("b", "y", 2))
    assert q_values(log) == pytest.approx({"a": 8.744, "b": 7.246, "x": 9, "y": 1}, abs=5e-4)
    assert q_values(log, tau=0) == {"a": 5, "b": 5, "x": 9, "y": 1}


def test_gamma_discounts_returns_and_compliance_by_the_second():
    # The second point comes 2 s later, so with gamma = 0.5 all of it counts a quarter at the first.
    # Returns are 2 and 0 at the first point, 8 and 0 at the second: variance 10.75.
    # The call that went on to y has compliance (0 - 8) / 4 = -2.
    log = episodes(call("a", "x", 8, seconds=2), call("a", "y", 0, seconds=2))
    weight = math.exp(-2 / math.sqrt(10.75))
    assert q_values(log, gamma=0.5)["a"] == pytest.approx(2 / (1 + weight))


def test_q_and_compliance_are_repeated_until_they_agree():
    # With three points, the weights at the first depend on Q at the second, itself weighted.
    def three(second, third, value):
        later = [decision("second", second, "mn"), decision("third", third, "xy"), reward(value)]
        return [decision("first", "a"), *later]

    log = episodes(three("m", "x", 6), three("m", "y", 0), three("n", "x", 3))
    spread = math.sqrt(6)
    after_y = math.exp((0 - 4.5) / spread)
    q_m = 6 / (1 + after_y)
    after_n = math.exp((3 - q_m) / spread)
    assert q_values(log)["a"] == pytest.approx((6 + 3 * after_n) / (1 + after_y + after_n))


def test_only_eligible_alternatives_with_data_count_against_a_choice():
    log = episodes(call("a", "x", 10, "x"), call("a", "y", -4, "yz"))
    assert q_values(log)["a"] == 3
    assert math.isnan(q_values(log)["z"])


def test_a_return_holds_later_rewards_only_and_late_ones_count_at_the_end():
    log = episodes([reward(100), decision("p", "a"), (1, reward(4)), (2, END), (900, reward(8))])
    assert log.returns(gamma=0.5).tolist() == [4 * 0.5 + 8 * 0.25]


@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), st.integers(-9, 9)), min_size=1
    ),
    st.sampled_from([0.01, 1_000]),
    st.sampled_from([1, 100]),
)
def test_the_unit_of_reward_does_not_matter_and_weights_do_not_vanish(calls, unit, tau):
    plain = q_values(episodes(*(call(*c) for c in calls)), tau=tau)
    scaled = q_values(episodes(*(call(a, b, v * unit) for a, b, v in calls)), tau=tau)
    for arm in {played for c in calls for played in c[:2]}:
        assert scaled[arm] / unit == pytest.approx(plain[arm], abs=1e-6)


@pytest.mark.parametrize(
    ("mean", "deviation"),
    [([0, 1], [1, 1]), ([0, 0.2, 0.25], [2, 0.3, 0.05]), ([0, 0.01, -1], [0.01, 0.01, 3])],
)
def test_thompson_probabilities_match_sampling(mean, deviation):
    draws = np.random.default_rng(0).normal(mean, deviation, (400_000, len(mean)))
    sampled = np.bincount(draws.argmax(axis=1)) / len(draws)
    assert chance_of_being_best(np.array(mean), np.array(deviation)) == pytest.approx(
        sampled, abs=0.02
    )
