"""Plays simulated callers against a flow, with learning. Nothing is stored."""

import json
import sys
from argparse import Namespace
from collections import Counter

from callwise.commands.flows import count, read_flow
from dialogue_apps.compiling import compile_flow
from learning.rehearsal import Rehearsal
from learning.simulators import running
from monitoring import sentences
from monitoring.points import lineups_of, report_points
from monitoring.reports import PointReport

_PROGRESS_EVERY = 200


def simulate(options: Namespace) -> None:
    flow = read_flow(options.flow).flow
    rehearsal = Rehearsal(compile_flow(flow), options.seed)
    endings: Counter[str] = Counter()
    troubles: Counter[str] = Counter()
    for done, call in enumerate(running.simulate(rehearsal, options.calls, options.seed), 1):
        endings[call.state.outcome or call.state.ended or ""] += 1
        troubles.update(e["cause"] for _, events in call.log for e in events if "cause" in e)
        if done % _PROGRESS_EVERY == 0 and sys.stderr.isatty():
            print(
                f"{done:,} of {options.calls:,} calls",
                end="\r\033[K" if done == options.calls else "\r",
                file=sys.stderr,
            )
    results = rehearsal.learn().results()
    points = report_points(lineups_of(flow), flow, results, rehearsal.policy)
    rewards = [period.reward for period in results.periods]
    for cause, times in troubles.most_common(5):
        print(
            f"Failed {count(times, 'time')}: {cause} (Back ends answer with their 'sample'.)",
            file=sys.stderr,
        )
    if options.json:
        summary = {"simulated": True, "calls": options.calls, "endings": endings}
        summary |= {"reward": results.mean_reward, "reward_by_period": rewards}
        summary |= {"gains": [gain.model_dump(mode="json") for gain in results.gains]}
        print(json.dumps(summary | {"points": [point.model_dump(mode="json") for point in points]}))
        return
    print(f"{flow.name}: {count(options.calls, 'simulated call')}, seed {options.seed}")
    print(
        "Endings: "
        + ", ".join(f"{n / options.calls:.0%} {end}" for end, n in endings.most_common())
    )
    print(f"Reward per call: {results.mean_reward:.3g}")
    for gain in results.gains:
        print(f"Gain over the defaults: {sentences.gain_in_words(gain)}")
    for point in points:
        _print_point(point)


def _print_point(point: PointReport) -> None:
    verdict = f"{sentences.headline(point)}. {sentences.explanation(point)}".strip()
    width = max(len(alternative.id) for alternative in point.alternatives)
    print(f"\n{point.id}: {verdict}\n  {'':{width}}    calls  share now  estimate")
    for row in point.alternatives:
        estimate = "-" if row.estimate is None else f"{row.estimate:.3g}"
        interval = "  ({:.3g} to {:.3g})".format(*row.interval) if row.interval else ""
        print(f"  {row.id:{width}}  {row.calls:7,}  {row.share:9.0%}  {estimate:>8}{interval}")
