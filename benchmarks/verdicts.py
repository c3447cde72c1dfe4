"""How often verdicts are wrong, and how many calls a right one takes. All calls are simulated.

    python -m benchmarks.verdicts [--runs 1000] [--seed 0]

Calls are drawn in bulk from the product's policy, learned from by its update, and judged after
every update.
"""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import NormalDist, fmean, median
from typing import Any

import numpy as np

from dialogue_apps.flow.settings import Aim, AppSettings, PointSettings
from learning.episodes import CALL, DECISION, FACT, REWARD, Episodes, Floats, Indices, Menu
from learning.inference.comparisons import Comparison, compare_rewards
from learning.inference.verdicts import Verdict, judge
from learning.rehearsal import Rehearsal

Generator = np.random.Generator
Pay = Callable[[Mapping[str, Indices], Indices, Generator], Floats]
"""From the arm played at each point, and the calls' ranks, to their rewards."""
Look = dict[str, tuple[Comparison, Verdict]]

_LOOKS = [250] * 20
_MOST_CALLS = 400_000
_SMALL_APP = {"prompt": 3, "voice": 2, "model": 2}
_DAYS, _CALLS_A_DAY = 60, 300


def looks(
    points: Mapping[str, int], pay: Pay, sizes: Iterable[int], aim: Aim, seed: int
) -> Iterator[Look]:
    settings = AppSettings(points=dict.fromkeys(points, PointSettings(aim=aim)))
    rehearsal, random, done = Rehearsal(settings, seed), np.random.default_rng(seed), 0
    arms = {point: tuple(f"{n}@" for n in range(size)) for point, size in points.items()}

    def menu(point: str) -> Menu:
        return Menu(
            point, "", arms[point], tuple(rehearsal.policy.probabilities(point, "", arms[point]))
        )

    for size in sizes:
        lesson = rehearsal.learn_from(
            _calls(list(map(menu, points)), np.arange(done, done + size), pay, random)
        )
        done += size
        found = {point: compare_rewards(lesson.current_tally(point))[0] for point in points}
        shares = {
            point: dict(zip(arms[point], menu(point).probabilities, strict=True))
            for point in points
        }
        yield {p: (found[p], judge(found[p], shares[p], None)) for p in points}


def _calls(menus: list[Menu], ranks: Indices, pay: Pay, random: Generator) -> Episodes:
    played = {m.point: random.choice(len(m.arms), len(ranks), p=m.probabilities) for m in menus}
    calls, facts, rewards = (np.zeros(len(ranks), dtype) for dtype in (CALL, FACT, REWARD))
    calls["rank"] = facts["rank"] = rewards["rank"] = ranks
    facts["reward"] = rewards["value"] = pay(played, ranks, random)
    rewards["decisions_before"] = len(menus)
    decisions = np.zeros((len(ranks), len(menus)), DECISION)
    decisions["rank"], decisions["menu"] = ranks[:, None], np.arange(len(menus))
    decisions["played"] = np.column_stack(list(played.values()))
    return Episodes(calls, decisions.ravel(), rewards[rewards["value"] != 0], menus, facts)


def _noisy(played: Mapping[str, Indices], ranks: Indices, random: Generator) -> Floats:
    return random.normal(3, 7, len(ranks))


def _trending(played: Mapping[str, Indices], ranks: Indices, random: Generator) -> Floats:
    return (random.random(len(ranks)) < 0.1 + 0.5 * ranks / sum(_LOOKS)).astype(float)


def _rates(
    rates: list[float], played: Mapping[str, Indices], ranks: Indices, random: Generator
) -> Floats:
    return (random.random(len(ranks)) < np.array(rates)[played["p"]]).astype(float)


SAME: dict[str, tuple[int, Pay]] = {
    "noisy": (3, _noisy),
    "rare": (2, partial(_rates, [0.02, 0.02])),
    "trend": (2, _trending),
}
_DIFFERENT = [0.2, 0.23, 0.26]


def _aim(seed: int) -> Aim:
    return "earn" if seed % 2 else "find_out"


def finds_a_false_winner(name: str, seed: int) -> bool:
    size, pay = SAME[name]
    return any(
        look["p"][1].finding == "better"
        for look in looks({"p": size}, pay, _LOOKS, _aim(seed), seed)
    )


def always_covers(seed: int) -> bool:
    """Whether every pair's interval held the true difference at every look."""
    return all(
        (gap := look["p"][0].difference(f"{a}@", f"{b}@")).low
        <= _DIFFERENT[a] - _DIFFERENT[b]
        <= gap.high
        for look in looks({"p": 3}, partial(_rates, _DIFFERENT), _LOOKS, _aim(seed), seed)
        for a, b in ((0, 1), (0, 2), (1, 2))
    )


def calls_to_detect(aim: Aim, seed: int) -> float:
    """Until 4% is found better than 3%, looking every 500 calls or 5% of the log."""
    totals = [500]
    while totals[-1] < _MOST_CALLS:
        totals.append(totals[-1] + max(500, totals[-1] // 20))
    sizes = np.diff(totals, prepend=0).tolist()
    for total, look in zip(
        totals, looks({"p": 2}, partial(_rates, [0.03, 0.04]), sizes, aim, seed), strict=True
    ):
        if (look["p"][1].finding, look["p"][1].best) == ("better", "1@"):
            return total
    return math.inf


def fixed_horizon_calls(low: float = 0.03, high: float = 0.04) -> int:
    """For a two-sided 5% test of two proportions, with 80% power."""
    z, mean = NormalDist().inv_cdf, (low + high) / 2
    spread = z(0.975) * math.sqrt(2 * mean * (1 - mean)) + z(0.8) * math.sqrt(
        low * (1 - low) + high * (1 - high)
    )
    return 2 * math.ceil((spread / (high - low)) ** 2)


def _booking_rate(prompt: Any, voice: Any, model: Any) -> Any:
    """The long prompt is the best one, but only with the large model. The voice does not matter."""
    return (
        0.2
        + 0.02 * (prompt == 1)
        + 0.02 * model
        + (prompt == 2) * (0.08 * model - 0.02)
        + 0 * voice
    )


def small_app(seed: int) -> dict[str, float]:
    def pay(played: Mapping[str, Indices], ranks: Indices, random: Generator) -> Floats:
        earned.append(float((rates := _booking_rate(**played)).mean()))
        return np.asarray(random.random(len(ranks)) < rates, float)

    earned: list[float] = []
    first_verdict = dict.fromkeys(_SMALL_APP, math.inf)
    for day, look in enumerate(looks(_SMALL_APP, pay, [_CALLS_A_DAY] * _DAYS, "earn", seed), 1):
        for point, (_, verdict) in look.items():
            if verdict.finding == "better":
                first_verdict[point] = min(first_verdict[point], day)
    return {"rate": fmean(earned), "last_week_rate": fmean(earned[-7:]), **first_verdict}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdicts", description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.seed * options.runs, (options.seed + 1) * options.runs)
    fifth, twentieth = seeds[::5], seeds[::20]
    with ProcessPoolExecutor() as pool:
        false = {
            n: fmean(pool.map(partial(finds_a_false_winner, n), seeds, chunksize=10)) for n in SAME
        }
        coverage = fmean(pool.map(always_covers, seeds, chunksize=10))
        needed = [sorted(pool.map(partial(calls_to_detect, "find_out"), fifth))]
        needed.append(sorted(pool.map(partial(calls_to_detect, "earn"), twentieth)))
        small = list(pool.map(small_app, twentieth))
    fast, default = (
        calls[math.ceil(0.8 * len(calls)) - 1] / fixed_horizon_calls() for calls in needed
    )
    figures = {
        "false_winner_rate": max(false.values()),
        "false_winner_rates": false,
        "coverage": coverage,
        "calls_ratio": _finite(fast),
        "calls_ratio_default": _finite(default),
        "detected_default": fmean(map(math.isfinite, needed[1])),
        "fixed_horizon_calls": fixed_horizon_calls(),
        "small_app": {
            "default_rate": _booking_rate(0, 0, 0),
            "best_rate": round(_booking_rate(2, 0, 1), 4),
            **{
                name: round(fmean(run[name] for run in small), 4)
                for name in ("rate", "last_week_rate")
            },
            "winner_found": {p: fmean(math.isfinite(run[p]) for run in small) for p in _SMALL_APP},
            "median_days": {p: _finite(median(run[p] for run in small)) for p in _SMALL_APP},
        },
    }
    print(json.dumps({"simulated": True, "runs": options.runs, **figures}))


def _finite(value: float) -> float | None:
    return round(value, 2) if math.isfinite(value) else None


if __name__ == "__main__":
    main()
