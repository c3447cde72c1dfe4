"""Stores the entries of the examples' back ends: one diary for each caller, or else each call."""

import time

import orjson
from django.db import transaction

from dialogue_apps.calls.models import Diary
from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.examples.planner import Entries, serve


def read_diary(environment_id: int, owner: str) -> Entries:
    diaries = Diary.objects.filter(environment_id=environment_id, owner=owner)
    entries: Entries = orjson.loads(diaries.values_list("entries", flat=True).first() or "{}")
    return entries


def write_diary(environment_id: int, owner: str, entries: Entries) -> None:
    text = {"entries": orjson.dumps(entries).decode()}
    Diary.objects.update_or_create(text, environment_id=environment_id, owner=owner)


@transaction.atomic
def amend(
    environment_id: int, owner: str, request: BackendRequest
) -> tuple[BackendResult, Entries]:
    diaries = Diary.objects.select_for_update()
    diary = diaries.get_or_create(environment_id=environment_id, owner=owner)[0]
    result, entries = serve(request, orjson.loads(diary.entries), time.time())
    diary.entries = orjson.dumps(entries).decode()
    diary.save(update_fields=["entries"])
    return result, entries
