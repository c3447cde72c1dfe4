"""The rows of a study's report: what each takes from a dialogue, and how it is written."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from studio.voice import intervals
from studio.voice.intervals import Estimate, Sample
from studio.voice.observations import Observation
from studio.voice.survey import QUESTIONS, Question


@dataclass(frozen=True)
class Measure:
    title: str
    hint: str
    take: Callable[[Observation], tuple[float, int]]
    """A total, and how many things it is the total of."""
    estimate: Callable[[Iterable[Sample]], Estimate | None]
    pattern: str

    def samples(self, observations: Iterable[Observation]) -> list[Sample]:
        return [Sample(seen.participant, *self.take(seen)) for seen in observations]

    def write(self, value: float) -> str:
        return self.pattern.format(value)


def _score(question: Question) -> Measure:
    return Measure(
        question.title,
        f"{question.text} 1 to {question.top}",
        lambda seen: (seen.answers[question.name], 1) if seen.answers else (0, 0),
        partial(intervals.mean, low=1, high=question.top),
        "{:.2f}",
    )


SECTIONS = {
    "What happened": (
        Measure(
            "Duration",
            "From the start of a dialogue to its end",
            lambda seen: (seen.duration, 1),
            intervals.mean,
            "{:,.1f}\N{NO-BREAK SPACE}s",
        ),
        Measure(
            "Task completion",
            "Dialogues that achieved the whole scenario",
            lambda seen: (seen.completed, 1),
            intervals.share,
            "{:.0%}",
        ),
    ),
    "Turn-taking": (
        Measure(
            "Latency",
            "The silence before an answer",
            lambda seen: (1_000 * seen.waited, seen.scheduler_turns),
            intervals.mean,
            "{:,.0f}\N{NO-BREAK SPACE}ms",
        ),
        Measure(
            "False cut-ins",
            "Answers that came before the person had finished",
            lambda seen: (seen.false_cut_ins, seen.scheduler_turns),
            intervals.share,
            "{:.1%}",
        ),
    ),
    "What people thought": tuple(map(_score, QUESTIONS)),
}
MEASURES = [measure for section in SECTIONS.values() for measure in section]
