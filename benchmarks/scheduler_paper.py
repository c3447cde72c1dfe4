"""Figures 5, 6 and 7 of Khouzaimi, Laroche and Lefèvre (2017), in simulation.

    python -m benchmarks.scheduler_paper [--dialogues 1000] [--figures FILE.html]

As in the paper, callers never pause within a turn, words arrive one at a time with no other sign
of the voice, and the client ends a turn after 2 s of silence.
"""

import argparse
import gc
import json
import os
import sys
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import agenda
from benchmarks.agenda import COMPLETION, DURATION, Setup
from benchmarks.paper_figures import Curves, draw_figures, mean_and_margin
from dialogue_apps.flow.turn_taking import Timing
from learning.simulators.manner import Manner

TRAINING_ERROR_RATE = 0.15
_CHUNK = 250


def _setup(initiative: str, *, barges_in: bool = False, **timing: Any) -> Setup:
    manner = Manner(TRAINING_ERROR_RATE, gaps=(0,), barges_in=barges_in, reports_voice=False)
    return Setup(initiative, Timing(pause=2, ceiling=2, **timing), manner)


SETUPS = {
    "system": _setup("system"),
    "user": _setup("user"),
    "mixed": _setup("mixed"),
    "user_incremental": _setup("user", strategy="handcrafted", barges_in=True),
    "mixed_incremental": _setup("mixed", strategy="handcrafted", barges_in=True),
    # The learners have no REPEAT, and gain nothing from the caller's barge-in, so nor has this.
    "handcrafted": _setup("mixed", strategy="handcrafted", echo=False),
    "paper": _setup("mixed", strategy="learned", features="paper"),
    "default": _setup("mixed", strategy="learned"),
}
FIGURE_5 = ("system", "user", "mixed", "user_incremental", "mixed_incremental")
FIGURE_7 = ("mixed", "handcrafted", "paper", "default")


def run(pool: Executor, options: argparse.Namespace) -> tuple[Curves, dict[str, list[float]]]:
    lessons = {
        name: pool.submit(agenda.teach, SETUPS[name], f"train {options.seed}", options.episodes)
        for name in reversed(FIGURE_7)
    }
    total, jobs = options.dialogues * len(agenda.SCENARIOS), []
    for name, setup in SETUPS.items():
        if options.only and name not in ("mixed", *options.only):
            continue
        policy = lessons[name].result()[0] if setup.timing.strategy == "learned" else None
        for rate in options.error_rates:
            tested = replace(setup, manner=replace(setup.manner, error_rate=rate), policy=policy)
            for start in range(0, total, _CHUNK):
                calls = range(start, min(start + _CHUNK, total))
                jobs.append(
                    (name, rate, pool.submit(agenda.measure, tested, f"test {options.seed}", calls))
                )
    curves: Curves = {}
    for done, (name, rate, job) in enumerate(jobs, 1):
        curve = curves.setdefault(name, {})
        curve[rate] = np.vstack([curve[rate], job.result()]) if rate in curve else job.result()
        if sys.stderr.isatty():
            print(f"{done / len(jobs):.0%}", end="\r", file=sys.stderr)
    return curves, {name: lessons[name].result()[1] for name in FIGURE_7}


def summary(curves: Curves, name: str) -> dict[str, float]:
    """At the highest error rate. Each strategy meets the same callers, so savings are paired."""
    rate = max(curves[name])
    rows, baseline = curves[name][rate], curves["mixed"][rate][:, DURATION]
    completion, margin = mean_and_margin(rows[:, COMPLETION])
    saved, saved_margin = mean_and_margin((baseline - rows[:, DURATION]) / baseline.mean())
    turns = rows[:, [agenda.HEARD_OUT, agenda.CUT_INS]].sum()
    figures = {
        "completion": completion,
        "completion_margin": margin,
        "duration_saved": saved,
        "duration_saved_margin": saved_margin,
        "false_cut_ins": rows[:, agenda.FALSE_CUT_INS].sum() / turns,
    }
    return {key: round(float(value), 3) for key, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.scheduler_paper", description=__doc__
    )
    parser.add_argument("--dialogues", type=int, default=1_000, help="for each scenario and rate")
    parser.add_argument("--episodes", type=int, default=3_000, help="of training")
    parser.add_argument("--error-rates", type=float, nargs="+", default=[0, 0.1, 0.2, 0.3])
    parser.add_argument("--only", nargs="+", choices=SETUPS, help="and the baseline")
    parser.add_argument("--figures", type=Path, default=Path("scheduler_paper.html"))
    parser.add_argument("--seed", type=int, default=0)
    options, started = parser.parse_args(), time.perf_counter()
    with ProcessPoolExecutor(
        os.cpu_count(), initializer=gc.set_threshold, initargs=(200_000,)
    ) as pool:
        curves, rewards = run(pool, options)
    options.figures.write_text(draw_figures(curves, rewards, FIGURE_5, FIGURE_7), "utf-8")
    print(f"Simulated. Tasks completed and seconds a dialogue, with 95% margins; {options.figures}")
    print(f"{'word error rate':18}" + "".join(f"{rate:>26}" for rate in options.error_rates))
    for name, curve in curves.items():
        cells = (
            (*mean_and_margin(100 * rows[:, COMPLETION]), *mean_and_margin(rows[:, DURATION]))
            for rows in curve.values()
        )
        print(
            f"{name:18}" + "".join("{:8.1f}% ±{:3.1f} {:5.1f} s ±{:3.1f}".format(*c) for c in cells)
        )
    found = {name: summary(curves, name) for name in FIGURE_7 if name in curves}
    times = {"seconds": time.perf_counter() - started, "cpu_seconds": sum(os.times()[:4])}
    report = {**found.pop("default", {}), **found, **{k: round(v) for k, v in times.items()}}
    print(json.dumps(report | {"simulated": True}))


if __name__ == "__main__":
    main()
