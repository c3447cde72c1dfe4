"""Hands a study's dialogues out to its participants, within its limits."""

import secrets
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dialogue_apps.calls.diaries import write_diary
from dialogue_apps.calls.models import Call
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.examples.errands import scenarios
from studio.voice.access import flow_of, new_call_id
from studio.voice.models import Dialogue, Participant, Study
from studio.voice.scenarios import steps_in_words, today_for

DIALOGUES_EACH = 5
DIALOGUES_A_MINUTE = 60
MOST_DIALOGUES = 2_000


def dialogues_of(study: Study) -> QuerySet[Dialogue]:
    return Dialogue.objects.filter(participant__study=study)


def call_of(study: Study, dialogue: Dialogue) -> Call | None:
    calls = Call.objects.filter(environment=study.environment, name=dialogue.call)
    return calls.defer("vault").first()


def is_taking_dialogues(study: Study) -> bool:
    return not study.closed_at and dialogues_of(study).count() < study.most_dialogues


@transaction.atomic
def deal(study: Study, participant: Participant | None) -> Dialogue:
    """The participant's unfinished dialogue, or else a new one. None is a newcomer."""
    # The lock makes requests that race count one another against the limits.
    study.closed_at = Study.objects.select_for_update().get(id=study.id).closed_at
    earlier = list(participant.dialogues.order_by("number")) if participant else []
    if earlier and earlier[-1].answers is None:
        return earlier[-1]
    if len(earlier) >= DIALOGUES_EACH or not is_taking_dialogues(study):
        raise Refused("study_over", "There are no more dialogues to do.")
    now = timezone.now()
    lately = dialogues_of(study).filter(dealt_at__gt=now - timedelta(minutes=1))
    if lately.count() >= DIALOGUES_A_MINUTE:
        raise Refused("study_busy", "Many people are starting just now. Try again in a minute.")
    dialogue = Dialogue(
        participant=participant or study.participants.create(),
        number=len(earlier) + 1,
        call=new_call_id("study"),
        dealt_at=now,
        scenario=_draw_scenario(study, [dialogue.scenario for dialogue in earlier]),
    )
    set_scene(study, dialogue)
    dialogue.save()
    return dialogue


def set_scene(study: Study, dialogue: Dialogue) -> None:
    """Words the scenario and seeds the diary. An example's dates count from today."""
    if not study.example:
        dialogue.steps = study.scenarios[dialogue.scenario].splitlines()
        return
    scenario = scenarios(study.example, today_for(flow_of(study.environment)))[dialogue.scenario]
    dialogue.steps = steps_in_words(scenario.errands)
    dialogue.diary_before, dialogue.diary_wanted = scenario.start, scenario.goal
    write_diary(study.environment_id, dialogue.call, scenario.start)


def scenario_count(study: Study) -> int:
    return len(scenarios(study.example, timezone.localdate()) if study.example else study.scenarios)


def _draw_scenario(study: Study, done: list[int]) -> int:
    """None comes again until the participant has had them all."""
    times, places = Counter(done), range(scenario_count(study))
    fewest = min(times[place] for place in places)
    return secrets.choice([place for place in places if times[place] == fewest])
