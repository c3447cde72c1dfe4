"""The learned Scheduler against the best silence timer, on simulated agenda callers who pause.

    python -m benchmarks.task_turns TURNS [--dialogues 600]

The silences between words are drawn from those in TURNS, a file as for `benchmarks.turn_taking`.
The Scheduler learns from its own calls, as it would live. It never interrupts on purpose here, and
every answer that comes before the caller's last word counts against it.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks import agenda
from benchmarks.turn_files import TurnFileError, read_turns
from dialogue_apps.flow.turn_taking import Timing
from learning.episodes import Floats
from learning.simulators.manner import Manner

TARGETS = (0.05, 0.1)
_PAUSES = (0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.9, 3)
_PRICES = (1, 2, 3, 5, 8, 14, 40)

Point = tuple[float, float]
"""The share of turns cut in on, and the mean latency of the others."""


def point_of(rows: Floats) -> Point:
    total = rows.sum(axis=0)
    heard, cut = total[agenda.HEARD_OUT], total[agenda.CUT_INS]
    return float(cut / (heard + cut)), float(total[agenda.LATENCY] / heard)


def latency_at(points: list[Point], target: float) -> float | None:
    """The lowest within the target, from one setting or a mix of two."""
    within = [point for point in points if point[0] <= target]
    beyond = [point for point in points if point[0] > target]
    mixes = [
        slow + (quick - slow) * (target - low) / (high - low)
        for (low, slow), (high, quick) in product(within, beyond)
    ]
    return min([*(latency for _, latency in within), *mixes], default=None)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.task_turns", description=__doc__)
    parser.add_argument("turns", type=Path, metavar="TURNS")
    parser.add_argument("--dialogues", type=int, default=600, help="for each setting")
    parser.add_argument("--episodes", type=int, default=3_000, help="of training")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        gaps = [
            pause / 1000 for turn in read_turns(options.turns).turns for pause in turn.pauses_ms
        ]
    except TurnFileError as error:
        sys.exit(str(error))
    timing = Timing(strategy="learned", interrupt=False)
    learner = agenda.Setup("mixed", timing, Manner(gaps=gaps or [0], barges_in=False))
    measure = partial(agenda.measure, seed=f"test {options.seed}", numbers=range(options.dialogues))
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        lesson = pool.submit(agenda.teach, learner, f"train {options.seed}", options.episodes)
        timed = pool.map(measure, [replace(learner, timing=Timing(pause=p)) for p in _PAUSES])
        priced = [timing.model_copy(update={"cut_in": price}) for price in _PRICES]
        policy = lesson.result()[0]
        learned = pool.map(measure, [replace(learner, timing=t, policy=policy) for t in priced])
        timers, learners = list(map(point_of, timed)), list(map(point_of, learned))
    for label, values, points in (("pause", _PAUSES, timers), ("cut_in", _PRICES, learners)):
        for value, (rate, latency) in zip(values, points, strict=True):
            print(f"{label} {value:4}: {rate:5.1%} of turns cut in on, {1000 * latency:4.0f} ms")
    figures: dict[str, float | None] = {}
    for target in TARGETS:
        timer, ours = latency_at(timers, target), latency_at(learners, target)
        figures |= {
            f"ratio_{100 * target:.0f}": round(ours / timer, 3)
            if timer and ours is not None
            else None,
            f"latency_ms_{100 * target:.0f}": ours and round(1000 * ours),
            f"timer_ms_{100 * target:.0f}": timer and round(1000 * timer),
        }
    print(json.dumps({**figures, "simulated": True}))


if __name__ == "__main__":
    main()
