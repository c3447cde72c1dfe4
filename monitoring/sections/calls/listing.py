"""The calls that match a search, newest first."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from monitoring.scope import Scope
from monitoring.sections.calls.criteria import PARAMETERS, Candidate, criteria_of
from monitoring.sections.calls.scanning import Scan
from monitoring.sections.calls.wording import ENDINGS, IN_PROGRESS, words_of
from monitoring.sheets import Column, Sheet, Table

PAGE = 25
COLUMNS = (
    Column("call", "Call"),
    Column("started", "Started", "time"),
    Column("ending", "Ending"),
    Column("module", "Last module"),
    Column("duration", "Duration", "seconds"),
    Column("turns", "Turns", "count"),
    Column("rejections", "Not understood", "count"),
    Column("reward", "Reward", "number"),
    Column("said", "Caller said"),
    Column("version", "Version", "count"),
    Column("channel", "Channel"),
    Column("caller", "Caller's hash"),
)


def build(scope: Scope) -> Sheet:
    asked, criteria = search_parameters(scope), criteria_of(scope.query)
    scan = Scan(scope, criteria, asked.get("caller"), asked.get("ending"))
    place = asked | {"before": scope.query.get("before")}
    rows = [
        summary_of(call, asked.get("words"))
        | {"link": scope.link("calls", **place, call=call.log.name)}
        for call in islice(scan, PAGE)
    ]
    reach = scan.reach()
    context = {
        "rows": rows,
        "reach": reach,
        "is_full": len(rows) == PAGE,
        "has_turns": any(row["turns"] for row in rows),
        "endings": ENDINGS,
        "chips": [
            (c.label, scope.link("calls", **_without(asked, c.parameters))) for c in criteria
        ],
        "older": reach["before"] and scope.link("calls", **asked, before=reach["before"]),
        "newest": "before" in scope.query and scope.link("calls", **asked),
        "all_time": scope.link("calls", **asked, period="all", **dict.fromkeys(("from", "to"))),
    }
    tables = {"calls": Table("Calls", COLUMNS, rows), "search": scan.table()}
    return Sheet("Calls", "monitoring/calls/list.html", context, tables, is_live=False)


def search_parameters(scope: Scope) -> dict[str, str]:
    return {name: scope.query[name] for name in PARAMETERS if name in scope.query}


def summary_of(call: Candidate, words: str | None = None) -> dict[str, Any]:
    """`said` is the turn that holds the words, or else the caller's first."""
    log, story, events = call.log, call.story, list(call.events())
    turns = [words_of(event) for event in events if event["type"] == "turn_taken"]
    return {
        "call": log.name,
        "started": datetime.fromtimestamp(log.entries[0][0], UTC),
        "ending": story.ending,
        "ending_label": ENDINGS.get(story.ending or "", IN_PROGRESS),
        "module": story.path[-1] if story.path else None,
        "duration": story.kpis.get("duration"),
        "turns": len(turns),
        "rejections": sum(kind == "rejections" for kind, _ in story.troubles),
        "reward": sum(event["value"] for event in events if event["type"] == "reward_given"),
        "said": call.said(words) if words else next(filter(None, turns), None),
        "version": log.version,
        "channel": log.channel,
        "caller": log.caller,
    }


def _without(asked: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in asked.items() if name not in names}
