"""The call log and the pages' tables, as rows that a spreadsheet will not run."""

import csv
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import orjson
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from dialogue_apps.calls.history import all_calls
from dialogue_apps.calls.models import Environment
from dialogue_apps.engine.outputs import Refused
from monitoring.sheets import Table

_OWN_COLUMNS = (
    *("call", "channel", "version", "snapshot", "caller", "at", "type", "module", "text"),
    *("point", "alternative", "probability", "name", "value", "outcome"),
)
CSV_COLUMNS = (*_OWN_COLUMNS, "details")
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def event_rows(environment: Environment) -> Iterator[dict[str, Any]]:
    for call in all_calls(environment.id):
        shared = {
            "call": call.name,
            "channel": call.channel,
            "version": call.version,
            "snapshot": call.snapshot,
            "caller": call.caller,
        }
        for at, events in call.entries:
            moment = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
            for event in events:
                yield {**shared, "at": moment, **event, **_derived(event)}


def _derived(event: dict[str, Any]) -> dict[str, Any]:
    if event["type"] == "decision_made":
        played = event["alternatives"].index(event["alternative"])
        context = orjson.loads(event["context"] or "{}")
        return {"probability": event["probabilities"][played], "context": context}
    return {"text": event["nbest"][0][0]} if "nbest" in event else {}


def as_csv_row(row: dict[str, Any]) -> list[Any]:
    details = {name: value for name, value in row.items() if name not in _OWN_COLUMNS}
    return [_cell(value) for value in (*map(row.get, _OWN_COLUMNS), details or None)]


def csv_response(app: str, tables: Mapping[str, Table], name: str) -> HttpResponse:
    if name not in tables:
        message = f"There is no table '{name[:100]}'. The tables are: {', '.join(tables)}."
        raise Refused("not_found", message)
    disposition = content_disposition_header(True, f"{app}-{name}.csv") or ""
    response = HttpResponse(
        content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )
    response.write("\ufeff")  # Without it, Excel guesses another encoding.
    rows = [tables[name].keys, *(record.values() for record in tables[name].records())]
    csv.writer(response).writerows(map(_cell, row) for row in rows)
    return response


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return orjson.dumps(value).decode()
    # A spreadsheet would run a caller's words as a formula.
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
    return f"'{value}" if is_formula else value
