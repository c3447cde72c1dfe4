"""What callers most often said, lately, that the flow did not understand."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dialogue_apps.flow.format import BUILT_IN_INTENTS, Flow
from monitoring.scope import Scope
from monitoring.sections.calls.criteria import Candidate, Criterion, holding
from monitoring.sections.calls.scanning import Scan
from monitoring.sections.calls.wording import words_of
from monitoring.sheets import Column, Sheet, Table

LONGEST_EXAMPLE = 300
_MOST_SHOWN = 30
_COLUMNS = (
    Column("said", "Caller said"),
    Column("module", "Question"),
    Column("times", "Times", "count"),
    Column("call", "Latest call"),
    Column("example_of", "Now an example of"),
)


class Rejection(NamedTuple):
    text: str
    module: str
    turn: int


def build(scope: Scope) -> Sheet:
    scan = Scan(scope, [Criterion("Not understood", (), sieve=holding("input_rejected"))])
    groups: dict[tuple[str, str], dict[str, Any]] = {}
    for call in scan:
        for text, module, turn in _rejections(call):
            latest = {"said": text, "module": module, "call": call.log.name, "turn": turn}
            groups.setdefault((wording_of(text), module), latest | {"times": 0})["times"] += 1
    rows = sorted(groups.values(), key=lambda row: -row["times"])[:_MOST_SHOWN]
    flow = scope.settings if isinstance(scope.settings, Flow) else None
    examples = examples_of(flow) if flow else {}
    for row in rows:
        row["link"] = scope.link("calls", call=row["call"]) + f"#turn-{row['turn']}"
        row["example_of"] = examples.get(wording_of(row["said"]))
        if flow:
            row |= _choices(flow, row["module"])
            row["can_be_added"] = len(row["said"]) <= LONGEST_EXAMPLE
    reach, before = scan.reach(), scope.query.get("before")
    context = {
        "rows": rows,
        "wordings": len(groups),
        "is_hosted": flow is not None,
        "reach": reach,
        "older": reach["before"]
        and scope.link("calls", view="misunderstood", before=reach["before"]),
        "newest": before and scope.link("calls", view="misunderstood"),
    }
    tables = {"misunderstood": Table("Not understood", _COLUMNS, rows), "search": scan.table()}
    template = "monitoring/calls/misunderstood.html"
    return Sheet("Not understood", template, context, tables, is_live=False)


def wording_of(text: str) -> str:
    """The same whatever the case and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def examples_of(flow: Flow) -> dict[str, str]:
    """By wording, the intent that it is an example of."""
    return {wording_of(text): name for name, texts in flow.intents.items() for text in texts}


def _rejections(call: Candidate) -> Iterator[Rejection]:
    """Less those that were annotated as not being the caller's words."""
    text, turn = "", 0
    for event in call.events():
        if event["type"] == "turn_taken":
            text, turn = " ".join(words_of(event).split()), event["turn"]
        elif (
            event["type"] == "input_rejected"
            and wording_of(text)
            and call.story.errors.get(turn) not in ("noise", "recognition")
        ):
            yield Rejection(text, event["module"], turn)


def _choices(flow: Flow, name: str) -> dict[str, Any]:
    """An example only helps at the questions that listen for its intent."""
    module, heard = flow.modules.get(name), {*BUILT_IN_INTENTS, *(flow.defaults.intents or ())}
    for part in (module, *module.alternatives.values()) if module else ():
        heard.update(part.intents or ())
    intents = list(dict.fromkeys((*flow.intents, *BUILT_IN_INTENTS)))
    return {
        "listened_for": [intent for intent in intents if intent in heard],
        "others": [intent for intent in intents if intent not in heard],
    }
