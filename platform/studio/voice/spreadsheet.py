"""A study as CSV, with a row for each dialogue that was started."""

import csv
import io
from collections.abc import Iterable
from datetime import UTC, datetime

from studio.voice.observations import Observation
from studio.voice.survey import QUESTIONS

COLUMNS = (
    *("participant", "dialogue", "call", "started_at", "version", "scenario", "strategy"),
    *("revision", "input", "status", "duration_s", "completed", "turns", "scheduler_turns"),
    *("mean_latency_ms", "false_cut_ins"),
    *(question.name for question in QUESTIONS),
)


def as_csv(observations: Iterable[Observation]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(map(_row, observations))
    return text.getvalue()


def _row(seen: Observation) -> dict[str, object]:
    ended = seen.scheduler_turns
    return {
        **vars(seen),
        **seen.answers,
        "started_at": datetime.fromtimestamp(seen.started_at, UTC).isoformat(timespec="seconds"),
        "input": "typed" if seen.typed else "spoken",
        "duration_s": round(seen.duration, 1),
        "completed": int(seen.completed),
        "mean_latency_ms": round(1_000 * seen.waited / ended) if ended else "",
    }
