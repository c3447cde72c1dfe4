"""Plays simulated callers against a flow, with learning. Nothing is stored."""

import json
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator

from callwise.commands.flows import count, read_flow
from callwise.commands.progress import show_progress
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.flow.turn_taking import POINT
from learning.rehearsal import Rehearsal
from learning.simulators import running
from learning.simulators.manner import Manner
from learning.simulators.tally import Tally
from learning.voice_rehearsal import rehearse_voices
from monitoring import sentences
from monitoring.points import lineups_of, report_points
from monitoring.reports import PointReport

_PROGRESS_EVERY = 50


def simulate(options: Namespace) -> None:
    flow = read_flow(options.flow).flow
    rehearsal = Rehearsal(compile_flow(flow), options.seed)
    endings: Counter[str] = Counter()
    troubles: Counter[str] = Counter()
    turns: dict[str, Tally] = defaultdict(Tally)
    for done, call in enumerate(_calls(rehearsal, options, turns), 1):
        endings[call.state.outcome or call.state.ended or ""] += 1
        troubles.update(e["cause"] for _, events in call.log for e in events if "cause" in e)
        if done % _PROGRESS_EVERY == 0 or done == options.calls:
            show_progress(done, options.calls)
    results = rehearsal.learn().results()
    points = report_points(
        lineups_of(flow, rehearsal.policy.generation), flow, results, rehearsal.policy
    )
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
        summary |= {"turns": {name: tally.figures() for name, tally in turns.items()}}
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
    if turns:
        print(f"\n{'Turn-taking':14}{'turns':>8}{'latency':>10}{'false cut-ins':>15}")
        for name, tally in sorted(turns.items()):
            row = "  {:12}{turns:8,}{latency_ms:7,} ms{false_cut_ins:15.1%}"
            print(row.format(name, **tally.figures()))


def _calls(
    rehearsal: Rehearsal, options: Namespace, turns: dict[str, Tally]
) -> Iterator[Conversation]:
    """Voice calls also add to `turns`, by alternative."""
    if not options.voice and options.noise is None:
        yield from running.simulate(rehearsal, options.calls, options.seed)
        return
    manner = Manner() if options.noise is None else Manner(options.noise)
    for played in rehearse_voices(rehearsal, options.calls, options.seed, manner):
        choice = played.call.state.chosen.get(POINT)
        turns[choice.alternative if choice else "all"].add(played.tally)
        yield played.call


def _print_point(point: PointReport) -> None:
    verdict = f"{sentences.headline(point)}. {sentences.explanation(point)}".strip()
    width = max(len(alternative.label) for alternative in point.alternatives)
    print(f"\n{point.id}: {verdict}\n  {'':{width}}    calls  share now  estimate")
    for row in point.alternatives:
        estimate = "-" if row.estimate is None else f"{row.estimate:.3g}"
        interval = "  ({:.3g} to {:.3g})".format(*row.interval) if row.interval else ""
        print(f"  {row.label:{width}}  {row.calls:7,}  {row.share:9.0%}  {estimate:>8}{interval}")
