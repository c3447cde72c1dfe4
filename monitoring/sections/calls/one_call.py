"""One call: its transcript, decisions and rewards."""

from collections import defaultdict
from itertools import zip_longest

from dialogue_apps.calls.history import find_call
from learning.call_weights import weights_of
from learning.models import Update
from learning.results import Results
from monitoring.scope import Scope
from monitoring.sections.calls import listing
from monitoring.sections.calls.criteria import Candidate
from monitoring.sections.calls.transcript import Line, probability_of, transcript_of
from monitoring.sections.calls.wording import ERRORS
from monitoring.sheets import Column, Sheet, Table


def build(scope: Scope) -> Sheet:
    call = Candidate(find_call(scope.environment.id, scope.query["call"]))
    lines, summary = transcript_of(call.log.entries), listing.summary_of(call)
    tables = {
        "call": Table("Call", listing.COLUMNS, [summary]),
        "transcript": _transcript(lines),
        "decisions": _decisions(scope, call),
        "rewards": _rewards(call),
        "micro_turns": _micro_turns(lines),
    }
    start = next((event for event in call.events() if event["type"] == "call_started"), {})
    search = listing.search_parameters(scope)
    context = {
        "call": summary,
        "lines": lines,
        "errors": ERRORS,
        "call_context": list(start.get("context", {}).items()),
        "is_held_out": start.get("held_out"),
        "back": scope.link("calls", **search, before=scope.query.get("before")),
        "same_caller": call.log.caller and scope.link("calls", caller=call.log.caller),
    }
    title, is_open = f"Call {call.log.name}", call.story.ending is None
    return Sheet(title, "monitoring/calls/call.html", context, tables, is_live=is_open)


def _transcript(lines: list[Line]) -> Table:
    columns = [
        Column("seconds", "Time", "seconds"),
        Column("kind", "Kind"),
        Column("turn", "Turn", "count"),
        Column("module", "Module"),
        Column("text", "Text"),
        Column("confidence", "Confidence", "percent"),
        Column("result", "Result"),
        Column("latency", "Latency", "milliseconds"),
        Column("error", "Annotated error"),
        Column("right", "Right to answer then"),
    ]
    rows = [
        vars(line)
        | {
            "seconds": round(line.seconds, 3),
            "result": "; ".join(tag.text for tag in line.tags) or None,
            "latency": line.timeline and line.timeline.waited,
        }
        for line in lines
    ]
    return Table("Transcript", columns, rows)


def _decisions(scope: Scope, call: Candidate) -> Table:
    stored = Update.objects.filter(environment=scope.environment).values_list("results", flat=True)
    results = Results.model_validate_json(stored.first() or "{}")
    weights = weights_of(call.log.entries, results, scope.settings.learning)
    decisions = [event for event in call.events() if event["type"] == "decision_made"]
    rows = [
        {
            "point": decision["point"],
            "alternative": decision["alternative"],
            "probability": probability_of(decision),
            "weight": weight,
            "link": scope.link("points", point=decision["point"]),
        }
        for decision, weight in zip_longest(decisions, weights)
    ]
    columns = [
        Column("point", "Design point"),
        Column("alternative", "Alternative"),
        Column("probability", "Chance", "percent"),
        Column("weight", "Weight", "percent"),
    ]
    return Table("Decisions", columns, rows, "This call met no design point.")


def _rewards(call: Candidate) -> Table:
    given = defaultdict(list)
    for event in call.events():
        if event["type"] == "reward_given":
            given[event["name"] or "unnamed"].append(event["value"])
    # The cost of time is logged in stretches of any length, so counting them says nothing.
    rows = [
        {"name": name, "times": None if name == "second" else len(own), "total": sum(own)}
        for name, own in given.items()
    ]
    columns = [
        Column("name", "Reward"),
        Column("times", "Times", "count"),
        Column("total", "Total", "number"),
    ]
    return Table("Rewards", columns, rows, "This call has had no reward.")


def _micro_turns(lines: list[Line]) -> Table:
    rows = [
        {"turn": line.turn, **span._asdict()}
        for line in lines
        if line.timeline
        for span in line.timeline.spans
    ]
    columns = [
        Column("turn", "Turn", "count"),
        Column("start", "From", "seconds"),
        Column("end", "To", "seconds"),
        Column("words", "New words"),
        Column("revised", "Words taken back", "count"),
        Column("understood", "Understood"),
    ]
    return Table("Micro-turns", columns, rows)
