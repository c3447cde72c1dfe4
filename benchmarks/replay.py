"""Plays real A/B tests as an external app, against the even split that they were run with.

    python -m benchmarks.replay FILE [--tests 200] [--seed 0]

FILE has the columns test, arm, impressions and clicks. Each test gets as many calls as it had
impressions, and each arm's observed click rate is taken as its true one.
"""

import argparse
import asyncio
import json
import math
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.client import connect, in_parallel
from benchmarks.server import Installation
from benchmarks.tables import read_table
from dialogue_apps.engine.inputs import Decide, End, Reward
from dialogue_apps.flow.settings import AppSettings
from learning.rehearsal import Rehearsal, calls_between_updates

POINT = "headline"
CALLS_PER_SECOND = 300
"""Over HTTP. A fixed pace keeps the gain from depending on how fast the machine is."""
_LINES = 8
_RESAMPLES = 10_000
_WHOLE_NUMBER = re.compile(r"\d+(\.0)?|\d{1,3}([,. '\N{NARROW NO-BREAK SPACE}]\d{3})+")


@dataclass(frozen=True)
class Test:
    name: str
    calls: int
    rates: dict[str, float]

    @property
    def even_clicks(self) -> float:
        return self.calls * fmean(self.rates.values())


def read_tests(path: str) -> list[Test]:
    tests: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for row in read_table(path, ["test", "arm", "impressions", "clicks"]):
        where = f"{path}: test {row['test']!r}, arm {row['arm']!r}"
        shown, clicks = (_count(row, column, where) for column in ("impressions", "clicks"))
        if not row["test"] or not row["arm"] or row["arm"] in tests[row["test"]]:
            sys.exit(f"{where} is unnamed or listed twice")
        if not clicks <= shown > 0:
            sys.exit(f"{where} has {clicks} clicks in {shown} impressions")
        tests[row["test"]][row["arm"]] = shown, clicks
    return [
        Test(
            name, sum(n for n, _ in arms.values()), {a: c / n for a, (n, c) in sorted(arms.items())}
        )
        for name, arms in sorted(tests.items())
        if len(arms) > 1
    ]


def _count(row: dict[str, str], column: str, where: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(row[column]):
        sys.exit(f"{where}: {column} must be a whole number, not {row[column]!r}")
    return int(re.sub(r"\.0$|\D", "", row[column]))


def play_in_process(test: Test, seed: int) -> tuple[float, float]:
    """The expected clicks of the arms served; and the same at the rate outside the holdout."""
    random = Random(f"{seed}:{test.name}")
    rehearsal = Rehearsal(AppSettings(), random.getrandbits(64))
    decide, click, end = Decide(0, POINT, tuple(test.rates)), Reward(0, value=1), End(0)
    expected, outside = 0.0, []
    for _ in range(test.calls):
        call = rehearsal.open(0)
        choice = call.send(decide).choice
        assert choice
        expected += (rate := test.rates[choice.alternative])
        if not call.state.held_out:
            outside.append(rate)
        if random.random() < rate:
            call.send(click)
        call.send(end)
        rehearsal.settle(call)
    return expected, test.calls * fmean(outside or [0])


def play_beta_thompson(test: Test, seed: int) -> float:
    """The textbook peer, from a flat prior, updated as often as the product is."""
    random, rates = np.random.default_rng([seed, test.calls]), np.array([*test.rates.values()])
    served, clicks = np.zeros(len(rates), int), np.zeros(len(rates), int)
    while left := test.calls - int(served.sum()):
        size = min(left, math.ceil(calls_between_updates(test.calls - left)))
        draws = random.beta(1 + clicks, 1 + served - clicks, (size, len(rates)))
        counts = np.bincount(draws.argmax(axis=1), minlength=len(rates))
        served, clicks = served + counts, clicks + random.binomial(counts, rates)
    return float(served @ rates)


async def play_over_http(test: Test, seed: int, url: str, key: str) -> dict[str, Any]:
    random, rates, started = Random(seed), [], time.perf_counter()
    async with connect(url, "replay", key) as api:

        async def call(number: int) -> None:
            await asyncio.sleep(started + number / CALLS_PER_SECOND - time.perf_counter())
            path = f"calls/{number}/"
            chosen = await api.post(path + "decisions", point=POINT, alternatives=[*test.rates])
            rates.append(rate := test.rates[chosen["alternative"]])
            if random.random() < rate:
                await api.post(path + "rewards", key="click", value=1)
            await api.post(path + "end")

        await in_parallel(_LINES, range(test.calls), call)
        report = await api.get("points")
    return {
        "test": test.name,
        "calls": test.calls,
        "gain": round(sum(rates) / test.even_clicks, 4),
        "gain_hindsight": round(max(test.rates.values()) / fmean(test.rates.values()), 4),
        "snapshots": report["snapshot"] or 0,
        "seconds": round(time.perf_counter() - started, 1),
    }


def gain_and_bound(
    tests: Sequence[Test], clicks: Sequence[float], seed: int
) -> tuple[float, float]:
    """The bound is the low end of a 95% bootstrap interval over tests."""
    earned, even = np.array(clicks), np.array([test.even_clicks for test in tests])
    draws = np.random.default_rng(seed).integers(len(tests), size=(_RESAMPLES, len(tests)))
    resampled = earned[draws].sum(axis=1) / np.maximum(even[draws].sum(axis=1), 1e-9)
    return float(earned.sum() / even.sum()), float(np.quantile(resampled, 0.025))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--tests", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    every = read_tests(options.file)
    tests = Random(options.seed).sample(every, max(0, min(options.tests, len(every))))
    if not any(test.even_clicks for test in tests):
        sys.exit(f"{options.file}: no test drawn has two arms and a click")

    started = time.perf_counter()
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        clicks, outside = zip(*pool.map(play_in_process, tests, repeat(options.seed)), strict=True)
    gain, low = gain_and_bound(tests, clicks, options.seed)
    best, _ = gain_and_bound(tests, [t.calls * max(t.rates.values()) for t in tests], options.seed)
    peer, _ = gain_and_bound(
        tests, [play_beta_thompson(t, options.seed) for t in tests], options.seed
    )
    calls, seconds = sum(test.calls for test in tests), time.perf_counter() - started
    print(f"In process: {len(tests)} tests, {calls:,} calls, in {seconds:.0f} s")
    print(f"Gain over the even split: {gain:.3f} (at least {low:.3f}; hindsight gets {best:.3f})")
    print(f"Beta Thompson sampling, with no holdout: {peer:.3f}")

    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        key = installation.run("key", "create", "replay")
        test = next(test for test in tests if test.even_clicks)
        with installation.serving() as server:
            http = asyncio.run(play_over_http(test, options.seed, server.url, key))
    print(
        "Over HTTP: {calls:,} calls in {seconds} s, {snapshots} policies, gain {gain}".format(
            **http
        )
    )
    figures = {
        "gain": gain,
        "gain_low": low,
        "gain_outside_holdout": gain_and_bound(tests, outside, options.seed)[0],
        "gain_beta_thompson": peer,
        "gain_hindsight": best,
    }
    summary = {name: round(value, 4) for name, value in figures.items()}
    print(json.dumps({**summary, "tests": len(tests), "calls": calls, "http": http}))


if __name__ == "__main__":
    main()
