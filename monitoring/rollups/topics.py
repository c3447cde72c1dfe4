"""What one call adds to the roll-ups, by topic. Each function lists the names that it counts."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal

from callwise_client.turn_taking.timeline import DELIBERATE
from monitoring.rollups.counts import SEPARATOR as S
from monitoring.rollups.counts import Counts
from monitoring.rollups.segments import Segments
from monitoring.rollups.story import SHARES, Story

Topic = Literal["calls", "flow", "paths", "arms", "timing"]

PATH_STEPS = 6
LATENCY_STEP = 0.1
LATENCY_STEPS = 30
_TIMER_SLACK = 0.01
MOST_REPORTED = 50


def topics_of(story: Story, segments: Segments, kpis: list[str]) -> dict[Topic, Counts]:
    """`kpis` names the reported KPIs that are counted. New ones join while there is room."""
    kpis += [name for name in story.reported if name not in kpis][: MOST_REPORTED - len(kpis)]
    measures = _measures(story, kpis)
    return {
        "calls": _calls(story, measures),
        "flow": _flow(story),
        "paths": _paths(story),
        "arms": _arms(story, measures, segments),
        "timing": _timing(story),
    }


def _measures(story: Story, kpis: Sequence[str]) -> Counts:
    """`ended`; `kpi/NAME/sum|squares`; `reported/NAME/calls|sum|squares`."""
    if not story.ending:
        return {}
    counts: Counts = {"ended": 1}
    for name, value in story.kpis.items():
        if value:
            counts[f"kpi{S}{name}{S}sum"] = +value
            if name not in SHARES:
                counts[f"kpi{S}{name}{S}squares"] = value * value
    for name in story.reported.keys() & kpis:
        value = story.reported[name]
        for part, amount in (("calls", 1), ("sum", value), ("squares", value * value)):
            counts[f"reported{S}{name}{S}{part}"] = amount
    return counts


def _calls(story: Story, measures: Counts) -> Counts:
    """`calls`, `rewarded`, `annotated`, `error/KIND`, and the measures."""
    errors = [f"error{S}{kind}" for kind in story.errors.values() if kind]
    flags = ["rewarded"] * bool(story.rewards) + ["annotated"] * bool(errors)
    return {"calls": 1, **measures, **Counter(errors + flags)}


def _flow(story: Story) -> Counts:
    """`start/M`, `entered/M`, `edge/FROM/TO`, `ended/M/HOW`, `waiting/M` and `trouble/M/KIND`."""
    if not (path := story.path):
        return {}
    last = f"ended{S}{path[-1]}{S}{story.ending}" if story.ending else f"waiting{S}{path[-1]}"
    names = [f"start{S}{path[0]}", last, *(f"entered{S}{module}" for module in path)]
    names += [f"edge{S}{source}{S}{target}" for source, target in pairwise(path)]
    names += [f"trouble{S}{module}{S}{kind}" for kind, module in story.troubles]
    return dict(Counter(names))


def _paths(story: Story) -> Counts:
    """For ended calls' first few stops: `step/N/FROM/TO`, `exit/N/FROM/HOW` or `more/N/FROM`.

    Step 0 is from the start, which has an empty name.
    """
    if not story.ending:
        return {}
    stops = ["", *(stop for stop, _ in groupby(story.stops))]
    shown = stops[: PATH_STEPS + 1]
    names = [f"step{S}{n}{S}{source}{S}{to}" for n, (source, to) in enumerate(pairwise(shown))]
    last = f"{len(shown) - 1}{S}{shown[-1]}"
    names.append(f"exit{S}{last}{S}{story.ending}" if shown == stops else f"more{S}{last}")
    return dict.fromkeys(names, 1)


def _arms(story: Story, measures: Counts, segments: Segments) -> Counts:
    """`arm/POINT/ARM/`, then the measures; `cell/POINT/ARM/SEGMENT/`, then the main ones."""
    main = [
        name for name in measures if name == "ended" or name.split(S)[1] in ("reward", "resolved")
    ]
    counts: Counts = {}
    for (point, arm), context in story.arms.items():
        prefix = f"arm{S}{point}{S}{arm}{S}"
        counts |= {prefix + name: value for name, value in measures.items()}
        for segment in segments.of(story.context | context):
            prefix = f"cell{S}{point}{S}{arm}{S}{segment}{S}"
            counts |= {prefix + name: measures[name] for name in main}
    return counts


def _timing(story: Story) -> Counts:
    """`turn/STRATEGY/QUESTION/WHAT` and `latency/STRATEGY/STEP`, rounded up.

    WHAT is `turns`, `barge_ins`, `timed` (the Scheduler ended it), `seconds` (of silence before
    those answers), `deliberate`, `false` (cut-ins, as annotated or else as detected), `judged`.
    """
    counts: Counter[str] = Counter()
    seconds: Counts = {}
    for turn, (question, waited, reason) in story.timed.items():
        prefix = f"turn{S}{story.strategy}{S}{question}{S}"
        happened = {"turns": True, "barge_ins": turn in story.barged_in}
        if reason != "client":
            right = story.judged.get(turn)
            happened |= {
                "timed": True,
                "deliberate": reason in DELIBERATE,
                "false": story.went_on.get(turn) is False if right is None else not right,
                "judged": right is not None,
            }
            seconds[prefix + "seconds"] = seconds.get(prefix + "seconds", 0) + waited
            step = min(math.ceil((waited - _TIMER_SLACK) / LATENCY_STEP), LATENCY_STEPS + 1)
            counts[f"latency{S}{story.strategy}{S}{step}"] += 1
        counts.update(prefix + what for what, did in happened.items() if did)
    return {**counts, **seconds}
