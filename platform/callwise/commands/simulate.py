"""Plays simulated callers against a flow, with learning. Nothing is stored."""

import json
import sys
from argparse import Namespace
from collections import Counter

from callwise.commands.flows import count, read_flow
from dialogue_apps.compiling import compile_flow
from learning.rehearsal import Rehearsal
from learning.simulators import running
from monitoring.reports import PointReport, arms_of, report_points

_PROGRESS_EVERY = 200


def simulate(options: Namespace) -> None:
    flow = read_flow(options.flow).flow
    rehearsal = Rehearsal(compile_flow(flow), options.seed)
    endings: Counter[str] = Counter()
    for done, call in enumerate(running.simulate(rehearsal, options.calls, options.seed), 1):
        endings[call.state.outcome or call.state.ended or ""] += 1
        if done % _PROGRESS_EVERY == 0 and sys.stderr.isatty():
            print(
                f"{done:,} of {options.calls:,} calls",
                end="\r\033[K" if done == options.calls else "\r",
                file=sys.stderr,
            )
    results = rehearsal.learn().results()
    points = report_points(arms_of(flow), results, rehearsal.policy)
    rewards = [period.reward for period in results.periods]
    if options.json:
        summary = {"simulated": True, "calls": options.calls, "endings": endings}
        summary |= {"reward": results.mean_reward, "reward_by_period": rewards}
        print(json.dumps(summary | {"points": [point.model_dump() for point in points]}))
        return
    print(f"{flow.name}: {count(options.calls, 'simulated call')}, seed {options.seed}")
    print(
        "Endings: "
        + ", ".join(f"{n / options.calls:.0%} {end}" for end, n in endings.most_common())
    )
    print(f"Reward per call: {results.mean_reward:.3g}")
    for point in points:
        _print_point(point)


def _print_point(point: PointReport) -> None:
    verdict = f"{point.best} is better" if point.verdict == "better" else point.verdict
    width = max(len(alternative.id) for alternative in point.alternatives)
    print(f"\n{point.id}: {verdict}\n  {'':{width}}    calls  share now  estimate")
    for row in point.alternatives:
        estimate = "-" if row.estimate is None else f"{row.estimate:.3g}"
        interval = "  ({:.3g} to {:.3g})".format(*row.interval) if row.interval else ""
        print(f"  {row.id:{width}}  {row.calls:7,}  {row.share:9.0%}  {estimate:>8}{interval}")
