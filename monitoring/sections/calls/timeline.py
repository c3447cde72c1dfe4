"""A streamed turn, laid out in time."""

from typing import NamedTuple

from callwise_client.turn_taking.timeline import TimedTurn
from dialogue_apps.engine.outputs import Event
from monitoring.sections.calls.wording import FLOOR_REASONS, UNDERSTOOD


class Span(NamedTuple):
    start: float
    end: float
    words: str
    revised: int
    """How many of the earlier words it takes back."""
    understood: str
    left: float
    width: float
    """With `left`, a percentage of the whole turn."""


class Timeline(NamedTuple):
    waited: float
    reason: str
    is_schedulers: bool
    """Whether the Scheduler ended the turn, and so can be judged."""
    spans: list[Span]
    """Empty for a hidden turn."""
    silence_left: float


def timeline_of(timed: Event) -> Timeline:
    micro_turns = TimedTurn.from_description(timed).micro_turns if "micro_turns" in timed else []
    spoken = micro_turns[-1].end if micro_turns else 0
    scale = 100 / (spoken + timed["waited"] or 1)
    spans, heard = [], 0
    for micro in micro_turns:
        place = round(micro.start * scale, 1), round((micro.end - micro.start) * scale, 1)
        words, revised = " ".join(micro.words), heard - micro.kept
        spans.append(Span(micro.start, micro.end, words, revised, UNDERSTOOD[micro.kind], *place))
        heard = micro.kept + len(micro.words)
    reason = timed["reason"]
    return Timeline(
        timed["waited"], FLOOR_REASONS[reason], reason != "client", spans, round(spoken * scale, 1)
    )
