from dataclasses import replace
from datetime import date

from dialogue_apps.examples.errands import Errand, scenarios
from studio.voice.observations import Observation
from studio.voice.report import report
from studio.voice.scenarios import steps_in_words

USUAL = Observation(
    *(1, 1, "c", 0, 1, 1, "timer", "r"),
    typed=False,
    status="counted",
    duration=60,
    completed=True,
    turns=12,
    scheduler_turns=10,
    waited=10,
    false_cut_ins=1,
    answers={},
)


def cells(table, title):
    return next(row.cells for _, rows in table.sections for row in rows if row.title == title)


def test_only_clear_differences_are_findings():
    seen = []
    for person in range(12):
        own = replace(USUAL, participant=person, duration=60 + person)
        quick = replace(own, waited=4 + person % 3, duration=72 - person)
        seen += [own, replace(quick, strategy="learned", false_cut_ins=5 + person % 2)]
    [table] = report(seen, ["timer", "handcrafted", "learned"]).tables
    assert [finding.replace("\xa0", " ") for finding in table.findings] == [
        "Latency: lower with learned (500 ms) than with timer (1,000 ms).",
        "False cut-ins: higher with learned (55.0%) than with timer (10.0%).",
    ]
    assert [cell.value for cell in cells(table, "Dialogues")] == ["12", "0", "12"]


def test_typed_dialogues_are_kept_apart_and_what_is_left_out_is_said():
    others = [{"typed": True, "completed": False, "revision": "s"}, {"status": "nothing_said"}]
    made = report([USUAL, *(replace(USUAL, **other) for other in others)], ["timer"])
    assert {t.title: cells(t, "Task completion")[0].value for t in made.tables} == {
        "Spoken dialogues": "100%",
        "Typed dialogues": "0%",
    }
    assert made.cautions == [
        "Dialogues left out: 1 in which nothing was said.",
        "“timer” changed during the study: its figures mix 2 revisions.",
    ]


def test_a_scenario_says_what_to_do_about_a_clash():
    hours = {"start": "14:00", "end": "15:00"}
    add = {"action": "add", "name": "hoover", "day": "2030-03-11", "hours": hours}
    delete = {"action": "delete", "name": "calm_mode"}
    assert steps_in_words([Errand(add, "calm_mode"), Errand(delete), Errand(add)])[:3] == [
        "Add “hoover” on Monday, March 11, from 2 PM to 3 PM.",
        "If that clashes with calm mode, delete “calm mode”.",
        "Then try again to add “hoover” on Monday, March 11, from 2 PM to 3 PM.",
    ]
    stories = scenarios("majordomo", date(2030, 3, 11))
    assert len({tuple(steps_in_words(story.errands)) for story in stories}) == 10
