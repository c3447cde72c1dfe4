"""How quickly and how politely streamed calls were answered."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from callwise_client.policy import split_arm
from dialogue_apps.flow.turn_taking import POINT, generation_of
from monitoring import charts, kpis
from monitoring.rollups.counts import SEPARATOR, Counts, Totals
from monitoring.rollups.topics import LATENCY_STEP, LATENCY_STEPS
from monitoring.scope import Scope
from monitoring.sheets import Column, Sheet, Table

_MOST_QUESTIONS = 200
_MEASURES = (
    Column("turns", "Turns", "count"),
    Column("latency", "Mean latency", "milliseconds"),
    Column("false", "False cut-ins", "percent", has_range=True),
    Column("deliberate", "Deliberate interruptions", "percent"),
    Column("barge_ins", "Caller barged in", "percent"),
)


def build(scope: Scope) -> Sheet:
    totals = scope.totals("timing")
    strategies = _rows(totals, lambda arm, _: {"strategy": _name(arm)})
    questions = _rows(totals, lambda arm, question: {"question": question, "strategy": _name(arm)})
    policies = _rows(totals, lambda arm, _: {"strategy": _name(arm), "policy": _generation(arm)})
    curve = sorted(
        (row for row in policies if row["policy"] is not None), key=lambda r: r["policy"]
    )
    questions.sort(key=lambda row: (row["question"], row["strategy"]))
    strategy = Column("strategy", "Strategy")
    tables = {
        "strategies": Table("By strategy", [strategy, *_MEASURES], strategies),
        "questions": Table(
            "By question",
            [Column("question", "Question"), strategy, *_MEASURES],
            questions[:_MOST_QUESTIONS],
        ),
        "policies": Table(
            "By policy", [strategy, Column("policy", "Policy", "count"), *_MEASURES], curve
        ),
        "latencies": _latencies(totals),
    }
    figures = {}
    if latencies := tables["latencies"].rows:
        figures["latency"] = charts.latency_chart(latencies)
    if len(curve) > 1:
        figures["curve"] = charts.learning_curve(curve)
    context = {
        "has_turns": bool(strategies),
        "figures": figures,
        "point": scope.link("points", point=POINT),
    }
    return Sheet("Turn-taking", "monitoring/turn_taking.html", context, tables, figures)


def _name(arm: str) -> str:
    """A flow with one strategy draws none."""
    return split_arm(arm)[0] or "all calls"


def _generation(arm: str) -> int | None:
    return generation_of(split_arm(arm)[1])


def _rows(totals: Totals, group_of: Callable[[str, str], dict[str, Any]]) -> list[dict[str, Any]]:
    groups: dict[tuple[tuple[str, Any], ...], Counts] = defaultdict(lambda: defaultdict(float))
    for (arm, question, what), value in sorted(totals.under("turn").items()):
        groups[tuple(group_of(arm, question).items())][what] += value
    return [dict(group) | _measures(counts) for group, counts in groups.items()]


def _measures(counts: Counts) -> dict[str, Any]:
    """Latency and cut-ins are about the turns that the Scheduler ended."""
    timed, false = round(counts["timed"]), Totals([{f"false{SEPARATOR}sum": counts["false"]}])
    return {
        "turns": round(counts["turns"]),
        "latency": counts["seconds"] / timed if timed else None,
        "deliberate": counts["deliberate"] / timed if timed else None,
        "barge_ins": counts["barge_ins"] / counts["turns"],
    } | kpis.cells("false", false.mean("false", of=timed, is_share=True))


def _latencies(totals: Totals) -> Table:
    steps: dict[str, list[int]] = defaultdict(lambda: [0] * (LATENCY_STEPS + 2))
    for (arm, step), turns in totals.under("latency").items():
        steps[_name(arm)][int(step)] += round(turns)
    rows = [
        {
            "strategy": name,
            "up_to": round(n * LATENCY_STEP, 3) if n <= LATENCY_STEPS else None,
            "turns": turns,
            "share": turns / sum(own),
        }
        for name, own in sorted(steps.items())
        for n, turns in enumerate(own)
    ]
    columns = [
        Column("strategy", "Strategy"),
        Column("up_to", "Latency up to", "milliseconds"),
        Column("turns", "Turns", "count"),
        Column("share", "Share", "percent"),
    ]
    return Table("Latency", columns, rows)
