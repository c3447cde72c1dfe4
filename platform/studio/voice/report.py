"""A study's results by strategy, after Tables 3 and 4 of Khouzaimi et al."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from studio.voice.intervals import difference
from studio.voice.measures import MEASURES, SECTIONS, Measure
from studio.voice.observations import Observation

ByStrategy = Mapping[str, Sequence[Observation]]

_LEFT_OUT = {
    "under_way": "still under way",
    "nothing_said": "in which nothing was said",
    "outage": "cut short while the server was down",
}


class Cell(NamedTuple):
    value: str
    range: str = ""


class Row(NamedTuple):
    title: str
    hint: str
    cells: list[Cell]


class Table(NamedTuple):
    title: str
    strategies: list[str]
    sections: list[tuple[str, list[Row]]]
    findings: list[str]


class Report(NamedTuple):
    participants: int
    dialogues: int
    surveys: int
    tables: list[Table]
    cautions: list[str]


def report(observations: Sequence[Observation], strategies: Sequence[str]) -> Report:
    """`strategies` are the app's, the default first. Any that it has since dropped come last."""
    counted = [seen for seen in observations if seen.status == "counted"]
    names = list(dict.fromkeys([*strategies, *(seen.strategy for seen in counted)]))
    tables = []
    for title, typed in (("Spoken dialogues", False), ("Typed dialogues", True)):
        if own := [seen for seen in counted if seen.typed == typed]:
            groups = {name: [seen for seen in own if seen.strategy == name] for name in names}
            tables.append(Table(title, names, _sections(groups), list(_findings(groups))))
    return Report(
        len({seen.participant for seen in counted}),
        len(counted),
        sum(bool(seen.answers) for seen in counted),
        tables,
        list(_cautions(observations, counted)),
    )


def _sections(groups: ByStrategy) -> list[tuple[str, list[Row]]]:
    counts = {
        "Participants": [len({seen.participant for seen in own}) for own in groups.values()],
        "Dialogues": [len(own) for own in groups.values()],
        "Surveys answered": [sum(bool(seen.answers) for seen in own) for own in groups.values()],
        "Turns the Scheduler ended": [
            sum(seen.scheduler_turns for seen in own) for own in groups.values()
        ],
    }
    sizes = [Row(title, "", [Cell(f"{n:,}") for n in row]) for title, row in counts.items()]
    return [
        *((title, [_row(m, groups) for m in measures]) for title, measures in SECTIONS.items()),
        ("What this rests on", sizes),
    ]


def _row(measure: Measure, groups: ByStrategy) -> Row:
    return Row(measure.title, measure.hint, [_cell(measure, own) for own in groups.values()])


def _cell(measure: Measure, observations: Sequence[Observation]) -> Cell:
    if (estimate := measure.estimate(measure.samples(observations))) is None:
        return Cell("\N{EN DASH}")
    ends = map(measure.write, estimate.interval or ())
    return Cell(measure.write(estimate.value), " to ".join(ends))


def _findings(groups: ByStrategy) -> Iterator[str]:
    """The differences from the default that stand, even allowing for how many were looked at."""
    default, *others = groups
    for name in others:
        for measure in MEASURES:
            samples = [measure.samples(groups[strategy]) for strategy in (name, default)]
            gap = difference(samples[0], samples[1], len(MEASURES) * len(others))
            if gap and gap.interval and gap.interval[0] * gap.interval[1] > 0:
                # Not "better": a strategy that makes people give up has short dialogues.
                way = "lower" if gap.value < 0 else "higher"
                own, base = (_cell(measure, groups[strategy]).value for strategy in (name, default))
                yield f"{measure.title}: {way} with {name} ({own}) than with {default} ({base})."


def _cautions(observations: Sequence[Observation], counted: Sequence[Observation]) -> Iterator[str]:
    statuses = Counter[str](seen.status for seen in observations)
    if parts := [f"{statuses[name]:,} {why}" for name, why in _LEFT_OUT.items() if statuses[name]]:
        yield f"Dialogues left out: {'; '.join(parts)}."
    if len(versions := {seen.version for seen in counted}) > 1:
        yield f"The app changed during the study: these figures mix {len(versions)} versions."
    revisions = defaultdict(set)
    for seen in counted:
        revisions[seen.strategy].add(seen.revision)
    for name, own in revisions.items():
        if len(own) > 1:
            yield f"“{name}” changed during the study: its figures mix {len(own)} revisions."
