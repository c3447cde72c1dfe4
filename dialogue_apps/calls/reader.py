"""Loads calls, with the versions and policies that they are pinned to."""

from functools import lru_cache

import orjson
from django.db import connection

from dialogue_apps.calls.catalog import load_policy, load_scheduler_policy
from dialogue_apps.calls.models import Version
from dialogue_apps.calls.records import Opening, Progress, Receipt, Record, call_seed, open_vault
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.state import State, recall
from dialogue_apps.engine.step import Program
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.settings import AppSettings

# Plain SQL, since building these queries through the ORM costs more than running them.
_CURRENT = """
    SELECT app.version_id, environment.snapshot_id
    FROM calls_environment environment JOIN calls_app app ON app.id = environment.app_id
    WHERE environment.id = %s
"""
_CALL = f"""
    SELECT id, vault, {", ".join(Opening._fields)}, {", ".join(Progress._fields)}
    FROM calls_call WHERE environment_id = %s AND name = %s
"""
_ENTRIES = """
    SELECT key, fingerprint, answer, events FROM calls_entry
    WHERE call_id = %s AND number <= %s ORDER BY number
"""


class Reader:
    def __init__(self) -> None:
        self._program = lru_cache(maxsize=64)(load_program)
        self._policy = lru_cache(maxsize=256)(load_policy)
        self.scheduler_policy = lru_cache(maxsize=64)(load_scheduler_policy)

    def existing_call(self, environment_id: int, name: str) -> Record | None:
        with connection.cursor() as cursor:
            cursor.execute(_CALL, (environment_id, name))
            if (row := cursor.fetchone()) is None:
                return None
            call_id, sealed, *columns = row
            opening = Opening(*columns[: len(Opening._fields)])
            progress = Progress(*columns[len(Opening._fields) :])
            cursor.execute(_ENTRIES, (call_id, progress.entry_count))
            entries = cursor.fetchall()
        vault = open_vault(sealed)
        events = (event for *_, text in entries for event in orjson.loads(text))
        seed = call_seed(environment_id, name)
        return Record(
            call_id,
            opening,
            progress,
            self._program(opening.version_id),
            self._policy(opening.snapshot_id),
            vault.state or recall(seed, opening.started_at, progress.last_at, events),
            vault,
            {key: Receipt(fingerprint, answer) for key, fingerprint, answer, _ in entries},
        )

    def new_call(self, opening: Opening) -> Record:
        """An unwritten call, on the app's current version and policy."""
        with connection.cursor() as cursor:
            cursor.execute(_CURRENT, (opening.environment_id,))
            version_id, snapshot_id = cursor.fetchone()
        at = opening.started_at
        return Record(
            None,
            opening._replace(version_id=version_id, snapshot_id=snapshot_id),
            Progress(0, at),
            self._program(version_id),
            self._policy(snapshot_id),
            State(call_seed(opening.environment_id, opening.name), at, at, opening.caller),
        )


def load_program(version_id: int | None) -> Program:
    if version_id is None:
        return AppSettings()
    version = Version.objects.defer("source").get(id=version_id)
    settings = version.settings()
    if isinstance(settings, Flow):
        return compile_flow(settings, bytes(version.intent_model or b""))
    return settings
