"""The default learner on small simulated lines, through the product's log and policy lookup."""

import json
import math
from collections import Counter
from random import Random

import numpy as np
import pytest

from callwise_client.policy import Policy, arm_key, context_key
from learning.effects import Summary, learn, summarise
from learning.episodes import from_logs

BATCH = 1_000


class Call:
    def __init__(self, line):
        self.line, self.random, self.rank, self.events = line, line.random, len(line.logs), []

    def choose(self, alternatives, point="p", **context):
        alternatives, key = list(alternatives), context_key(context)
        shares = self.line.policy.probabilities(point, key, [arm_key(a) for a in alternatives])
        [chosen] = self.random.choices(alternatives, shares)
        self.line.served[chosen] += 1
        self.events.append(
            {
                "type": "decision_made",
                "point": point,
                "alternative": chosen,
                "alternatives": alternatives,
                "revisions": [""] * len(alternatives),
                "probabilities": shares,
                "context": key,
            }
        )
        return chosen

    def reward(self, value, chance=1.0):
        if is_given := self.random.random() < chance:
            self.events.append({"type": "reward_given", "value": value})
        return is_given


class Line:
    def __init__(self, seed=0, fast=()):
        self.random, self.fast, self.policy = Random(seed), fast, Policy()
        self.logs, self.summaries, self.served, self.ever_changed = [], [], Counter(), False

    def run(self, script, calls, every=250):
        """Plays calls, learning as it goes. `served` counts this run's decisions."""
        self.served.clear()
        for number in range(1, calls + 1):
            call = Call(self)
            script(call)
            self.logs.append((call.rank, [(float(call.rank), call.events)]))
            if number % every == 0 or number == calls:
                self.update()
        return self

    def update(self):
        del self.summaries[-1:]
        for start in range(BATCH * len(self.summaries), len(self.logs), BATCH):
            stored = summarise(from_logs(self.logs[start : start + BATCH])).to_bytes()
            self.summaries.append(Summary.from_bytes(stored))
        self.learned = learn(self.summaries, self.fast)
        self.policy = Policy(json.loads(json.dumps(self.learned.policy, allow_nan=False)))
        self.ever_changed |= bool(self.learned.changes)

    def shares(self, alternatives, point="p", **context):
        arms = [arm_key(alternative) for alternative in alternatives]
        shares = self.policy.probabilities(point, context_key(context), arms)
        assert min(shares) > 0
        assert sum(shares) == pytest.approx(1, abs=1e-12)
        return dict(zip(alternatives, shares, strict=True))

    def variables(self):
        belief = self.learned.policy["points"]["p"]["beliefs"][0]
        return [variable["name"] for variable in belief["variables"]]


def rates(**chances):
    return lambda call: call.reward(1, chances[call.choose(chances)])


def two_steps(unit):
    def script(call):
        plan = call.random.choice(["basic", "premium"])
        for point in ("p", "q"):
            suits = (call.choose("abc", point, plan=plan) == "a") == (plan == "basic")
            call.reward(-1 * unit, 0.15 if suits else 0.25)
            if call.reward(-10 * unit, 0.05):
                return
        call.reward(10 * unit, 0.7)

    return script


def test_traffic_moves_to_the_best_alternative_though_it_is_listed_last():
    assert Line().run(rates(a=0.4, b=0.45, c=0.6), 2_000).shares("abc")["c"] > 0.95


def test_no_calls_and_no_decisions_teach_nothing():
    empty = Summary.from_bytes(summarise(from_logs([])).to_bytes())
    assert learn([]).policy == learn([empty]).policy == {"format": 1, "points": {}}
    assert Line().run(lambda call: call.reward(1), 10).learned.policy["points"] == {}


@pytest.mark.parametrize("chance", [0, 1])
def test_no_rewards_or_equal_rewards_give_an_even_split(chance):
    line = Line().run(lambda call: call.choose("ab") and call.reward(0.1, chance), 500)
    assert line.shares("ab") == {"a": 0.5, "b": 0.5}


def test_it_learns_from_the_very_first_calls_without_failing():
    line = Line().run(two_steps(1), 30, every=1)
    assert min(line.shares("abc").values()) > 0.005


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("fast", [(), ("p",)])
def test_the_unit_of_reward_changes_no_probability(seed, fast):
    calls = Random(seed).randrange(20, 1_500)
    small, large = (Line(seed, fast).run(two_steps(unit), calls) for unit in (0.3, 300))
    for point in ("p", "q"):
        for plan in ("basic", "premium"):
            assert small.shares("abc", point, plan=plan) == large.shares("abc", point, plan=plan)


def test_unequal_batches_in_any_order_teach_the_same_winner():
    logs = Line().run(rates(a=0.4, b=0.6), 1_000, every=1_000).logs
    parts = [summarise(from_logs(logs[a:b])) for a, b in [(0, 1), (1, 730), (730, 1_000)]]
    assert learn(parts) == learn(parts[::-1])
    assert Policy(learn(parts).policy).probabilities("p", "", ["a@", "b@"])[1] > 0.99


def test_a_summary_of_another_version_is_refused():
    with pytest.raises(ValueError, match="rebuild it from the call log"):
        Summary.from_bytes(b"[99]\n")


def test_fewer_rejections_win_when_completions_are_equal():
    def script(call):
        call.reward(-0.03, {"a": 0.3, "b": 0.1}[call.choose("ab")])
        call.choose("x", "q")
        call.reward(1, 0.5)

    wins = [Line(seed).run(script, 400, every=400).shares("ab")["b"] > 0.5 for seed in range(30)]
    assert sum(wins) >= 22  # The return alone would pick b about 16 times.


@pytest.mark.parametrize("seed", range(3))
def test_fewer_rejections_and_fewer_completions_lose_in_the_end(seed):
    def script(call):
        is_smooth = call.choose(["smooth", "sound"]) == "smooth"
        call.reward(-1, 0.05 if is_smooth else 0.3)
        call.choose("x", "q")
        call.reward(20, 0.5 if is_smooth else 0.58)

    assert Line(seed).run(script, 8_000).shares(["smooth", "sound"])["sound"] > 0.9


def test_a_new_alternative_gets_a_trial_and_the_others_keep_their_evidence():
    line = Line().run(rates(a=0.3, b=0.5), 2_000)
    line.run(rates(a=0.3, b=0.5, c=0.7), 10)
    shares = line.shares("abc")
    assert shares["c"] == pytest.approx(1 / 3)
    assert shares["b"] > 0.65
    assert line.run(rates(a=0.3, b=0.5, c=0.7), 1_000).shares("abc")["c"] > 0.95


def test_without_the_best_alternative_the_best_of_the_rest_is_served():
    line = Line().run(rates(a=0.2, b=0.4, c=0.9), 1_500, every=1_500)
    assert line.shares("ba")["b"] > 0.99


def test_being_eligible_only_for_easy_callers_earns_nothing():
    def script(call):
        is_easy = call.random.random() < 0.3
        chosen = call.choose("ab" if is_easy else "ac")
        call.reward(1, (0.8 if is_easy else 0.2) - 0.15 * (chosen == "b"))

    assert Line().run(script, 3_000).shares("ab")["a"] > 0.9


def test_a_hundred_arms_with_ever_different_eligibility():
    def script(call):
        chosen = call.choose(call.random.sample([str(n) for n in range(100)], 30))
        call.reward(1, 0.9 if chosen == "77" else 0.2)

    shares = Line().run(script, 4_000, every=1_000).shares([str(n) for n in range(100)])
    assert shares["77"] > 0.9


def test_a_point_may_be_met_twice_in_a_call():
    def script(call):
        for _ in range(2):
            rates(a=0.4, b=0.6)(call)

    assert Line().run(script, 1_000).shares("ab")["b"] > 0.95


@pytest.mark.parametrize(
    ("draw", "likes_a", "examples"),
    [
        (lambda r: r.choice(["x", "y", "z"]), lambda value: value == "x", ("x", "z")),
        (lambda r: r.random() < 0.5, bool, (True, False)),
        (lambda r: r.uniform(18, 90), lambda value: value < 50, (-5, 1_000)),
        (lambda r: r.choice(["known", None]), lambda value: value is None, (None, "known")),
    ],
    ids=["categorical", "boolean", "numeric", "missing"],
)
def test_each_kind_of_caller_gets_its_own_best(draw, likes_a, examples):
    def script(call):
        value = draw(call.random)
        chosen = call.choose("ab", who=value, caller=f"c{call.rank}", noise=call.random.random())
        call.reward(1, 0.65 if (chosen == "a") == likes_a(value) else 0.35)

    line = Line().run(script, 3_000)
    assert line.variables()[0] == "who"
    assert line.shares("ab", who=examples[0], noise=0.5)["a"] > 0.9
    assert line.shares("ab", who=examples[1], noise=0.5)["b"] > 0.9
    assert line.shares("ab", who="never seen") == line.shares("ab", who=[1]) == line.shares("ab")
    assert not line.ever_changed


def test_twenty_variables_that_do_not_matter_cost_next_to_nothing():
    def script(variables):
        def play(call):
            values = {f"v{n}": call.random.randrange(3) for n in range(20)}
            chosen = call.choose("ab", **dict(list(values.items())[:variables]))
            call.reward(1, {"a": 0.45, "b": 0.55}[chosen])

        return play

    without, with_them = (Line().run(script(n), 3_000).served["a"] for n in (0, 20))
    assert with_them <= without + 100


def test_a_variable_that_differs_on_every_call_takes_no_room():
    def script(call):
        call.choose("ab", caller=f"c{call.rank}", amount=call.random.random())
        call.reward(1, 0.5)

    [summary] = Line().run(script, 1_000, every=1_000).summaries
    assert list(summary.variables) == ["amount"]
    assert len(summary.to_bytes()) < 5_000


def test_a_winner_that_stops_winning_is_noticed():
    line = Line().run(rates(a=0.6, b=0.4), 3_000)
    assert not line.ever_changed
    line.run(rates(a=0.4, b=0.6), 3_000, every=100)
    assert line.served["b"] > 2_000
    assert line.learned.changes["p"] == pytest.approx(3_000, abs=600)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ease", [lambda rank: rank / 12_000, lambda rank: 0.4 * (rank > 2_450)])
def test_a_shift_of_all_arms_together_is_no_change(seed, ease):
    def script(call):
        call.reward(1, 0.1 + ease(call.rank) + 0.08 * (call.choose("abc") == "b"))

    line = Line(seed).run(script, 5_000)
    assert not line.ever_changed
    assert line.served["b"] > 2_500


def test_being_served_in_good_times_earns_nothing():
    line = Line()
    for favourite, ease in [("b@", 0.2), ("a@", 0.7)]:
        table = {"floor": 0.2, "rows": {"": [{"a@": 0, "b@": 0, favourite: 1}]}}
        line.policy = Policy({"format": 1, "points": {"p": table}})
        line.run(rates(a=ease, b=ease + 0.08), 2_500, every=2_500)
    assert line.shares("ab")["b"] > 0.9


@pytest.mark.parametrize("absurd", [1e6, -1e6, 1e300, math.inf])
def test_one_absurd_reward_does_not_wreck_the_policy(absurd):
    def script(call):
        rates(a=0.4, b=0.6)(call)
        if call.rank == 3:
            call.reward(absurd)

    line = Line().run(script, 1_500)
    assert line.shares("ab")["b"] > 0.95
    assert not line.ever_changed


def test_a_rare_large_reward_outweighs_frequent_small_ones():
    def script(call):
        sells = call.choose(["smooth", "sells"]) == "sells"
        call.reward(-0.1, 0.4 if sells else 0.2)
        call.reward(1_000, 0.015 if sells else 0.005)

    assert Line().run(script, 12_000, every=500).shares(["smooth", "sells"])["sells"] > 0.9


def test_rewards_too_rare_for_one_batch_count_once_they_recur():
    def script(call):
        chosen = call.choose("ab")
        call.reward(-0.1, 0.2)
        if chosen == "b" and call.rank % 1_000 < 2:
            call.reward(1_000)

    assert Line().run(script, 8_000, every=8_000).shares("ab")["b"] > 0.9


def test_a_hopeless_alternative_keeps_a_small_share():
    line = Line()
    worst = [line.run(rates(a=0, b=1), n, every=n).shares("ab")["a"] for n in (100, 2_400)]
    assert worst == pytest.approx([0.001, 0.001])


def test_finding_out_fast_keeps_close_rivals_even_and_drops_clear_losers():
    shares = Line(fast={"p"}).run(rates(a=0.5, b=0.52, c=0.25), 3_000).shares("abc")
    assert shares["a"] == shares["b"] > 0.48


def test_two_arms_are_served_by_their_chance_of_being_best():
    belief = {"weight": 1, "variables": [], "cells": [[[0, 3], [5, 4], [99, 1]]]}
    table = {"floor": 0.1, "patience": 0, "arms": {"a": 0, "b": 1, "c": 2}, "beliefs": [belief]}
    shares = Policy({"format": 1, "points": {"p": table}}).probabilities("p", "", ["b", "a"])
    assert shares == pytest.approx(0.9 * np.array([0.841345, 0.158655]) + 0.05, abs=1e-6)


def test_an_old_change_stays_learned_when_context_only_reaches_back_so_far(monkeypatch):
    def script(call):
        plan = call.random.choice("xy")
        chosen = call.choose("abc", plan=plan)
        lead = {"a": 0.4 if plan == "y" else -0.3, "b": 0.2 if call.rank < 6_000 else -0.1, "c": 0}
        call.reward(1, 0.4 + lead[chosen])

    monkeypatch.setattr("learning.effects.history._CONTEXT_BATCHES", 3)
    assert Line().run(script, 9_000, every=9_000).shares("abc", plan="x")["c"] > 0.9
