"""The learning loop in memory."""

from collections import Counter
from random import Random

import pytest

from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.inputs import Decide, End, Reward
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.flow.settings import AppSettings
from learning.rehearsal import Rehearsal
from learning.simulators.running import simulate
from monitoring.points import lineups_of, report_points


@pytest.fixture(params=["effects", "cbrl"])
def method(request):
    return request.param


def run(method, calls, pay, situation=lambda random: ("abc", {}), seed=0, rehearsal=None):
    """Returns the rehearsal, and what was served in the second half."""
    random, served = Random(seed), Counter()
    rehearsal = rehearsal or Rehearsal(AppSettings(learning={"method": method, "holdout": 0}), seed)
    for number in range(calls):
        offered, context = situation(random)
        call = rehearsal.open(number)
        chosen = call.send(Decide(number, "p", tuple(offered), context)).choice.alternative
        call.send(Reward(number, value=pay(chosen, context, random)))
        call.send(End(number))
        rehearsal.settle(call)
        served[chosen, *context.values()] += number >= calls / 2
    return rehearsal, served


def ranked(chosen, context, random):
    return random.gauss("abc".index(chosen), 2)


def test_traffic_moves_to_the_best_although_it_is_listed_last(method):
    rehearsal, served = run(method, 1_000, ranked)
    assert served["c",] > 430
    assert min(rehearsal.policy.probabilities("p", "", ["a@", "b@", "c@"])) > 0
    assert rehearsal.learn().results().points["p"].arms["c@"].estimate == pytest.approx(2, abs=0.2)


def test_where_the_best_is_not_eligible_the_next_best_is_served(method):
    _, served = run(method, 3_000, ranked, lambda random: (random.choice(["abc", "ab"]), {}))
    assert served["b",] > 4 * served["a",]


def test_each_context_gets_its_own_best(method):
    def pay(chosen, context, random):
        return random.gauss(chosen == context["likes"], 1)

    _, served = run(method, 1_500, pay, lambda random: ("ab", {"likes": random.choice("ab")}))
    assert served["a", "a"] + served["b", "b"] > 680


def test_rare_rewards_reversed_for_two_groups_beat_an_even_split():
    def pay(chosen, context, random):
        return float(random.random() < (0.04 if chosen == context["likes"] else 0.03))

    def situation(random):
        return "ab", {"likes": random.choice("ab")}

    served = sum((run("effects", 20_000, pay, situation, seed)[1] for seed in range(6)), Counter())
    assert (served["a", "a"] + served["b", "b"]) / served.total() > 0.6


def test_a_context_that_never_repeats_does_not_stop_learning(method):
    rehearsal, served = run(
        method, 1_000, ranked, lambda random: ("abc", {"user": random.random()})
    )
    assert sum(count for (chosen, _), count in served.items() if chosen == "c") > 400
    assert len(str(rehearsal.learn().policy())) < 2_000


@pytest.mark.parametrize("value", [0, 0.1, -7])
def test_equal_rewards_keep_the_split_even(method, value):
    rehearsal, _ = run(method, 200, lambda *_: value)
    assert rehearsal.policy.probabilities("p", "", ["a@", "b@", "c@"]) == pytest.approx([1 / 3] * 3)


def test_livebox_callers_teach_their_hidden_preferences(method):
    # A point that is finding out keeps its traffic even, and so shows no favourite.
    source = EXAMPLES["livebox"].read_bytes().replace(b"aim: find_out", b"aim: earn")
    source += f"learning: {{method: {method}}}".encode()
    flow, found = load_flow(source, "livebox").flow, 0
    preferred = ["calm", "technician_first", "question_calm", "identify_first"]
    for seed in range(3):
        rehearsal = Rehearsal(compile_flow(flow), seed)
        assert all(call.state.ended for call in simulate(rehearsal, 1_000, seed))
        results = rehearsal.learn().results()
        points = report_points(lineups_of(flow), flow, results, rehearsal.policy)
        assert [len(point.alternatives) for point in points] == [3, 2, 4, 5]
        favourites = [max(point.alternatives, key=lambda row: row.share).id for point in points]
        found += sum(a == b for a, b in zip(favourites, preferred, strict=True))
        assert results.gains[0].gain > 0
    assert found >= 10  # Of 12. By chance it would be about 4.
