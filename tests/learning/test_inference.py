import math
import tracemalloc
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.verdicts import SAME, finds_a_false_winner, looks
from dialogue_apps.flow.settings import AppSettings, Guardrail
from learning.digests import Digest, Recipe
from learning.episodes import from_logs, merging
from learning.inference.comparisons import compare_rewards
from learning.inference.off_policy import evaluate
from learning.inference.safety import harmful_arms, mismatched_arms
from learning.inference.tallies import add_up, tally_points
from learning.inference.verdicts import judge
from learning.rehearsal import Rehearsal
from tests.logs import END, decision, episodes, reward

EVEN = {"a@": 0.5, "b@": 0.5}


def experiment(
    means, calls=2_000, odds=lambda n: None, trend=lambda n: 0, extra=lambda *_: [], seed=0
):
    random, offered = Random(seed), "abc"[: len(means)]
    played = [random.choices(offered, odds(n))[0] for n in range(calls)]
    return episodes(
        *(
            [
                decision("p", arm, offered, odds(n)),
                reward(random.gauss(means[offered.index(arm)] + trend(n), 1)),
                *extra(arm, random),
            ]
            for n, arm in enumerate(played)
        )
    )


def overall(log):
    return compare_rewards(tally_points(log, ())["p"])[0]


def test_a_clear_lead_is_better_and_its_interval_holds_the_truth():
    found = overall(experiment([0, 0.5]))
    verdict, gap = judge(found, EVEN, None), found.difference("b@", "a@")
    assert (verdict.finding, verdict.best, verdict.cost) == ("better", "b@", 0)
    assert 0.3 < gap.low < 0.5 < gap.high < 0.7


def test_a_trend_that_coincides_with_a_shift_of_traffic_makes_no_winner():
    log = experiment(
        [0, 0], odds=lambda n: [0.9, 0.1] if n < 1_000 else [0.1, 0.9], trend=lambda n: n / 500
    )
    assert judge(overall(log), EVEN, None).finding == "undecided"


def test_equal_leaders_make_no_useful_difference_within_a_stated_margin():
    verdict = judge(overall(experiment([0, 0, -1], 6_000)), EVEN | {"c@": 0.1}, margin=0.25)
    assert (verdict.finding, {verdict.best, *verdict.tied}) == (
        "no_useful_difference",
        {"a@", "b@"},
    )
    assert verdict.cost <= verdict.margin == 0.25


def test_undecided_says_what_choosing_could_cost_and_about_how_long_to_wait():
    found = overall(experiment([0, 0.1], 1_000))
    verdict = judge(found, EVEN, None)
    rival = next(arm for arm in EVEN if arm != verdict.best)
    assert (verdict.finding, verdict.cost) == (
        "undecided",
        -found.difference(verdict.best, rival).low,
    )
    uneven = judge(found, {"a@": 0.05, "b@": 0.95}, None)
    assert uneven.decisions_needed == pytest.approx(
        verdict.decisions_needed * 0.25 / 0.0475, rel=0.1
    )


def test_an_untried_alternative_blocks_a_verdict():
    verdict = judge(overall(experiment([0, 1])), EVEN | {"new@": 0.3}, None)
    assert (verdict.finding, verdict.best, verdict.cost) == ("undecided", "b@", None)


@pytest.mark.parametrize("world", SAME)
def test_identical_alternatives_rarely_win_however_often_we_look(world):
    assert sum(finds_a_false_winner(world, seed) for seed in range(20)) <= 2


def test_drift_withdraws_a_verdict():
    def pay(played, ranks, random):
        return random.normal(played["p"] == (ranks < 3_000), 1)

    seen = [look["p"][1] for look in looks({"p": 2}, pay, [200] * 22, "find_out", seed=0)]
    assert [(v.finding, v.best) for v in (seen[14], seen[-1])] == [
        ("better", "1@"),
        ("better", "0@"),
    ]


def test_contexts_get_their_own_verdicts_under_one_error_rate():
    random, calls = Random(0), []
    for _ in range(3_000):
        likes, arm = random.choice("ab"), random.choice("ab")
        calls.append(
            [
                decision("p", arm, context=f'{{"likes":"{likes}"}}'),
                reward(random.gauss(arm == likes, 1)),
            ]
        )
    whole, contexts = compare_rewards(tally_points(episodes(*calls), ())["p"])
    assert {c: judge(found, EVEN, None).best for c, found in contexts.items()} == {
        "likes = a": "a@",
        "likes = b": "b@",
    }
    assert whole.error_rate + sum(found.error_rate for found in contexts.values()) <= 0.05


def test_ten_decisions_in_one_call_are_not_ten_calls():
    random = Random(0)
    calls = [(random.choice("ab"), reward(random.gauss(0, 1))) for _ in range(400)]
    once, repeated = (
        overall(episodes(*([*[decision("p", arm)] * times, paid] for arm, paid in calls)))
        for times in (1, 10)
    )
    assert repeated.difference("a@", "b@").high == pytest.approx(
        once.difference("a@", "b@").high, rel=0.15
    )


@pytest.mark.parametrize(("served", "flagged"), [((0, 500, 500), True), ((320, 345, 335), False)])
def test_traffic_is_checked_against_its_probabilities_zero_counts_included(served, flagged):
    calls = [
        [decision("p", arm, "abc")] for arm, n in zip("abc", served, strict=True) for _ in range(n)
    ]
    assert ("a@" in mismatched_arms(tally_points(episodes(*calls), ())["p"])) is flagged


def test_clear_harm_is_found_and_merely_losing_is_not():
    tally = tally_points(experiment([0, -0.2, -1], 3_000), ())["p"]
    assert [arm for arm, _ in harmful_arms(tally, "a@", AppSettings())] == ["c@"]
    assert not list(harmful_arms(tally, "a@", AppSettings(), favoured={"c@"}))


@pytest.mark.parametrize(
    ("guardrails", "harmful"),
    [
        ({"hangup": Guardrail(rise=0.05)}, ["b@"]),
        ({"hangup": Guardrail(rise=0.3)}, []),
        ({"csat": Guardrail(fall=0.5), "unreported": Guardrail(rise=0)}, ["b@"]),
    ],
)
def test_a_guardrail_catches_an_alternative_that_earns_more(guardrails, harmful):
    def extra(arm, random):
        survey = {"type": "kpis_reported", "kpis": {"csat": random.gauss(4 - (arm == "b"), 1)}}
        hung_up = random.random() < (0.3 if arm == "b" else 0.1)
        return [END | {"reason": "hangup"} if hung_up else END, *[survey] * (random.random() < 0.5)]

    tally = tally_points(experiment([0, 1], extra=extra), guardrails)["p"]
    assert [
        arm for arm, _ in harmful_arms(tally, "a@", AppSettings(guardrails=guardrails))
    ] == harmful


def test_off_policy_estimates_match_what_the_policy_would_earn():
    log = experiment([0, 1], odds=lambda n: [0.8, 0.2])
    found = evaluate([log], lambda menu: [0.25, 0.75])
    assert found.estimate == pytest.approx(0.75, abs=0.12) and found.warning is None
    others = (experiment([0, 1], 500, lambda n: [0.8, 0.2], seed=seed) for seed in range(100))
    intervals = [evaluate([other], lambda menu: [0.25, 0.75]).interval for other in others]
    assert 90 <= sum(low < 0.75 < high for low, high in intervals) < 100
    assert found.logged == pytest.approx(0.2, abs=0.07)
    assert "Too few effective samples" in evaluate([log.between(0, 200)], lambda _: [0, 1]).warning
    assert evaluate([], lambda _: [1]).estimate is None


def test_the_gain_is_reported_for_each_baseline():
    random, logs = Random(0), []
    for rank in range(6_000):
        offered, held_out = "ab" if rank < 3_000 else "ba", random.random() < 0.2
        arm = offered[0] if held_out else random.choice(offered)
        start = {"type": "call_started", "holdout": 0.2, "held_out": held_out}
        events = [start, decision("p", arm, offered), reward(random.gauss(arm == "b", 1))]
        logs.append((rank, [(rank, events)]))
    results = Rehearsal(AppSettings(), 0).learn_from(from_logs(logs)).results()
    first, second = results.gains
    assert (first.defaults, second.defaults) == ({"p": "a"}, {"p": "b"})
    assert second.since.timestamp() == pytest.approx(3_000, abs=5)
    assert (
        0 < first.interval[0] < 0.5 < first.interval[1]
        and second.interval[0] < -0.5 < second.interval[1] < 0
    )
    assert results.points["p"].calls == 6_000 - first.held_out - second.held_out

    # The same calls from two callers a side are far less evidence.
    callers = {rank: 1 + rank % 2 + 2 * events[0]["held_out"] for rank, [(_, events)] in logs}
    clustered = Rehearsal(AppSettings(), 0).learn_from(from_logs(logs, callers)).results().gains[0]
    assert clustered.interval[0] < 0


@given(
    st.lists(
        st.tuples(st.sampled_from(["ab", "bc", "abc"]), st.integers(0, 1), st.integers(-5, 5)),
        min_size=2,
    )
)
def test_batches_survive_storage_and_their_counts_add_up(calls):
    log = episodes(*([decision("p", o[n], o), reward(v)] for o, n, v in calls))
    halves = [log.between(0, len(calls) // 2), log.between(len(calls) // 2, len(calls))]
    stored = [Digest(merging.from_bytes(merging.to_bytes(h)), Recipe()).to_bytes() for h in halves]
    total, whole = (
        add_up([Digest.from_bytes(s).tallies["p"] for s in stored]),
        tally_points(log, ())["p"],
    )
    assert (total.arms, total.calls) == (whole.arms, len(calls))
    assert np.allclose(total.counts, whole.counts)


def test_the_unit_of_reward_changes_no_verdict():
    log = experiment([0, 0.1], 1_000)
    rewards = log.rewards.copy()
    rewards["value"] *= 1_000
    plain, scaled = (
        judge(overall(each), EVEN, None) for each in (log, replace(log, rewards=rewards))
    )
    assert (plain.best, plain.decisions_needed) == (scaled.best, scaled.decisions_needed)
    assert math.isclose(plain.cost * 1_000, scaled.cost)


def test_a_named_reward_that_has_not_been_seen_yet_delays_a_verdict():
    tally = tally_points(experiment([1, 0], 300), ())["p"]
    findings = [judge(compare_rewards(tally, most)[0], EVEN, None).finding for most in (0, 100)]
    assert findings == ["better", "undecided"]


def test_a_starved_alternative_needs_many_calls_however_far_behind_it_is():
    found = overall(experiment([5, 0], 20))
    assert judge(found, {"a@": 0.999, "b@": 0.001}, None).decisions_needed > 4_000


def test_defaults_that_take_turns_share_a_baseline():
    start = {"type": "call_started", "holdout": 0.05, "held_out": False}
    log = episodes(
        *([start, decision("p", "a", "na" if n // 50 % 2 else "ab")] for n in range(400))
    )
    assert len(Rehearsal(AppSettings(), 0).learn_from(log).results().gains) == 1


def test_memory_follows_the_pairs_on_offer_not_all_there_could_be():
    random = Random(0)
    menus = [list(map(str, random.sample(range(200), 3))) for _ in range(1_000)]
    log = episodes(*([decision("p", menu[0], menu), reward(n % 2)] for n, menu in enumerate(menus)))
    tracemalloc.start()
    tally_points(log, ())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6
