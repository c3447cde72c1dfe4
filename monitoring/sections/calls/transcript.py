"""One call's events, as lines that a person can read."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from dialogue_apps.engine.outputs import Event
from learning.episodes import Log
from monitoring.sections.calls.timeline import Timeline, timeline_of
from monitoring.sections.calls.wording import END_REASONS, words_of
from monitoring.sentences import amount

Kind = Literal["app", "caller", "decision", "reward", "event", "trouble"]

_RUNNING_COSTS = ("second", "turn")
"""Rewards that would come between every two lines. The table of rewards has their totals."""
_MISSES = {
    "input_rejected": "Not understood",
    "timed_out": "Timed out",
    "confirmation_denied": "Said that it was wrong",
}
_NOTES: dict[str, tuple[Kind, str]] = {
    "backend_answered": ("event", "Back end {backend} answered"),
    "backend_failed": ("trouble", "Back end {backend} failed: {cause}"),
    "fault": ("trouble", "Fault in {module}: {cause}"),
    "objection_raised": ("event", "The request could not be met"),
    "task_completed": ("event", "Task completed"),
    "outcome_marked": ("event", "Outcome: {outcome}"),
    "call_transferred": ("event", "Transferred to {to}"),
    "call_excluded": ("event", "Excluded from learning from here on"),
    "call_resumed": ("event", "The call went on after all"),
}


class Tag(NamedTuple):
    text: str
    is_trouble: bool = False


@dataclass
class Line:
    seconds: float
    kind: Kind
    text: str
    module: str | None = None
    tags: list[Tag] = field(default_factory=list)
    turn: int | None = None
    is_speech: bool = False
    is_hidden: bool = False
    confidence: float | None = None
    other_guesses: list[str] = field(default_factory=list)
    timeline: Timeline | None = None
    error: str | None = None
    error_by: str = ""
    right: bool | None = None
    right_by: str = ""

    @property
    def clock(self) -> str:
        minutes, seconds = divmod(int(self.seconds), 60)
        return f"{minutes}:{seconds:02}"


def transcript_of(log: Log) -> list[Line]:
    reader = _Reader()
    for at, events in log:
        reader.seconds = at - log[0][0]
        for event in events:
            reader.read(dict(event))
    return reader.lines


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.turns: dict[int, Line] = {}
        self.seconds = 0.0
        self.module: str | None = None
        self.has_ended = False

    def read(self, event: Event) -> None:
        match kind := event["type"]:
            case "module_entered":
                self.module = event["module"]
            case "prompt_said":
                self._add("app", event["text"]).module = event["module"]
            case "turn_taken":
                self._take_turn(event)
            case "decision_made":
                chance = f"{probability_of(event):.1%}"
                self._add("decision", f"{event['point']}: {event['alternative']} ({chance} chance)")
            case "reward_given" if event["name"] not in _RUNNING_COSTS:
                late = ", after the call" if self.has_ended else ""
                name = f" for {event['name']}" if event["name"] else ""
                self._add("reward", f"{amount(event['value'], '+')}{name}{late}")
            case "prompt_interrupted":
                self._add("event", f"The caller broke in, {event['played']:.1f} s into the prompt")
            case "kpis_reported":
                kpis = (f"{name} = {amount(value)}" for name, value in event["kpis"].items())
                self._add("event", f"Reported: {', '.join(kpis)}")
            case "call_ended":
                self._add("event", END_REASONS[event["reason"]])
            case _ if kind in _NOTES:
                self._add(_NOTES[kind][0], _NOTES[kind][1].format_map(event))
            case _ if line := self.turns.get(event.get("turn", len(self.turns))):
                _add_to_turn(line, event)
        if kind in ("call_ended", "call_resumed"):
            self.has_ended = kind == "call_ended"

    def _add(self, kind: Kind, text: str) -> Line:
        self.lines.append(Line(self.seconds, kind, text, self.module))
        return self.lines[-1]

    def _take_turn(self, event: Event) -> None:
        line = self.turns[event["turn"]] = self._add("caller", words_of(event))
        line.turn = event["turn"]
        if event.get("hidden"):
            line.text, line.is_hidden = "Hidden, as it may hold a sensitive value", True
        elif event.get("nbest"):
            line.is_speech, line.confidence = True, event["nbest"][0][1]
            line.other_guesses = [text for text, _ in event["nbest"][1:]]
        else:
            line.text = f"Pressed {event['digits']}" if "digits" in event else "Said nothing"


def _add_to_turn(line: Line, event: Event) -> None:
    match kind := event["type"]:
        case "slot_heard":
            value = "" if line.is_hidden else f" = {_in_words(event['value'])}"
            line.tags.append(Tag(event["slot"] + value))
        case "intent_heard":
            line.tags.append(Tag(f"intent: {event['intent']}"))
        case "turn_timed":
            line.timeline = timeline_of(event)
        case "caller_went_on":
            why = "our deliberate interruption" if event["deliberate"] else "we began to answer"
            text = f"Went on talking {event['after']:.1f} s after {why}"
            line.tags.append(Tag(text, is_trouble=not event["deliberate"]))
        case "turn_annotated":
            line.error, line.error_by = event["error"], event["by"]
        case "cut_in_annotated":
            line.right, line.right_by = event["right"], event["by"]
        case _ if kind in _MISSES:
            line.tags.append(Tag(_MISSES[kind], is_trouble=True))


def probability_of(decision: Event) -> float:
    return float(decision["probabilities"][decision["alternatives"].index(decision["alternative"])])


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(f"{name} {part}" for name, part in value.items() if part is not None)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
