"""Commits a group of entries in one transaction. The same SQL serves SQLite and PostgreSQL."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

from dialogue_apps.calls.records import EntryRow, Opening, Progress, Write

_CALL_COLUMNS = (*Opening._fields, *Progress._fields, "vault")
_ENTRY_COLUMNS = ("call_id", *EntryRow._fields)
# A late reward must not bring back the vault of a call that has settled meanwhile.
_UPDATE = f"""
    UPDATE calls_call SET {", ".join(f"{column} = %s" for column in Progress._fields)},
    vault = CASE WHEN rank IS NULL THEN %s ELSE vault END WHERE id = %s
"""


def write_group(writes: Sequence[Write]) -> list[int | None]:
    """For each write, its call's id; or None if another process got there first.

    No two of the writes may be for the same call. Rows go in sorted, so that two processes
    take their locks in the same order.
    """
    with transaction.atomic(), connection.cursor() as cursor:
        calls = sorted((*w.opening, *w.progress, w.vault) for w in writes if w.call_id is None)
        inserted = _insert(cursor, "calls_call", _CALL_COLUMNS, calls, "environment_id, name, id")
        opened = {(environment, name): call_id for environment, name, call_id in inserted}
        ids = [w.call_id or opened.get((w.opening.environment_id, w.opening.name)) for w in writes]
        by_id = {call_id: write for call_id, write in zip(ids, writes, strict=True) if call_id}
        entries = [(call_id, *by_id[call_id].entry) for call_id in sorted(by_id)]
        inserted = _insert(cursor, "calls_entry", _ENTRY_COLUMNS, entries, "call_id")
        won = {call_id: by_id[call_id] for (call_id,) in sorted(inserted)}
        if updates := [(*w.progress, w.vault, w.call_id) for w in won.values() if w.call_id]:
            cursor.executemany(_UPDATE, updates)
        offers = [(w.opening.environment_id, *offer) for w in won.values() for offer in w.offers]
        # Within a point, the order of offering stays: the first alternative is the default.
        offers = list(dict.fromkeys(offers))
        offers.sort(key=itemgetter(0, 1))
        columns = ("environment_id", "point", "alternative")
        _insert(cursor, "calls_offer", columns, offers, "id")
    return [call_id if call_id in won else None for call_id in ids]


def _insert(
    cursor: CursorWrapper,
    table: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    returning: str,
) -> list[tuple[Any, ...]]:
    """Skips the rows that break a unique constraint, so that a conflict fails nothing else."""
    if not rows:
        return []
    values = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * len(rows))
    cursor.execute(
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES {values} "
        f"ON CONFLICT DO NOTHING RETURNING {returning}",
        list(chain.from_iterable(rows)),
    )
    inserted: list[tuple[Any, ...]] = cursor.fetchall()
    return inserted
