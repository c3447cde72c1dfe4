"""Everything that a call remembers between two inputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Literal

from dialogue_apps.flow.modules import Outcome
from dialogue_apps.flow.stack import Stack

Ending = Literal["completed", "hangup", "gave_up", "silence", "limit", "unknown"]
GUESSED_ENDINGS = ("silence", "limit", "unknown")


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    masked: str | None = None
    """The text for the log, where it differs."""
    module: str | None = None
    voice: str | None = None
    style: str | None = None
    audio: str | None = None
    interruptible: bool = True
    item: int | None = None
    """Its place in a spoken list."""

    @property
    def loggable(self) -> str:
        return self.text if self.masked is None else self.masked

    def describe(self, *, masked: bool = False) -> dict[str, Any]:
        """As a channel gets it."""
        described = {
            "text": self.loggable if masked else self.text,
            "module": self.module,
            "voice": self.voice,
            "style": self.style,
            "audio": self.audio,
            "interruptible": self.interruptible,
            "item": self.item,
        }
        return {name: value for name, value in described.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Choice:
    alternative: str
    probability: float
    visits: int
    """How many times the call has drawn at this point."""


@dataclass(frozen=True, slots=True)
class Question:
    """How far the caller has got with an `ask` or a `form`."""

    heard: dict[str, Any] = field(default_factory=dict)
    unneeded: frozenset[str] = frozenset()
    """The form's variables whose `when` does not hold."""
    unsure: bool = False
    checking: bool = False
    """The form is waiting for its `check`."""
    confirming: bool = False
    intent: str | None = None
    """The intent being confirmed."""
    failures: int = 0
    denials: int = 0

    def missing(self, slots: Iterable[str]) -> list[str]:
        return [name for name in slots if name not in self.heard and name not in self.unneeded]


@dataclass(slots=True)
class State:
    """Its collections are replaced, never changed, so a shallow copy is a safe one."""

    seed: str
    """Keys the call's draws: up to 64 characters that callers cannot guess."""
    started_at: float
    at: float
    caller: str | None = None
    """A keyed hash, which keeps one caller's calls on one side of the holdout."""
    started: bool = False
    held_out: bool = False
    variables: dict[str, Any] = field(default_factory=dict)
    chosen: dict[str, Choice] = field(default_factory=dict)
    rewarded: frozenset[str] = frozenset()
    excluded: bool = False
    outcome: Outcome | None = None
    ended: Ending | None = None

    turn: int = 0
    misses: int = 0
    """Turns in a row that moved nothing forward."""
    faulted: bool = False
    tainted: frozenset[str] = frozenset()
    """Variables that are not sensitive, but took their value from a turn that may have been."""
    module: str | None = None
    stack: Stack = ()
    question: Question | None = None
    last_said: tuple[Prompt, ...] = ()
    socket: str = ""
    """The latest connection to stream the call."""
    turn_was_hidden: bool = False
    talked_over: bool = False
    """The caller has spoken over the latest reply, and so may still be finishing their turn."""

    @property
    def is_listening(self) -> bool:
        """Otherwise the call has ended, or waits for a back end."""
        return self.question is not None and not self.question.checking

    def copy(self) -> "State":
        return State(*_values(self))


_values = attrgetter(*(part.name for part in fields(State)))
"""Several times quicker than `replace`, and a state is copied at every probe."""


def recall(seed: str, started_at: float, at: float, events: Iterable[Mapping[str, Any]]) -> State:
    """The state of a call that is not in a flow (an external or an ended one), from its log."""
    state = State(seed, started_at, at)
    for event in events:
        match event["type"]:
            case "call_started":
                state.started, state.variables = True, event["context"]
                state.held_out = event["held_out"]
            case "call_excluded":
                state.excluded = True
            case "decision_made":
                played = event["alternatives"].index(event["alternative"])
                choice = Choice(
                    event["alternative"], event["probabilities"][played], event["visit"]
                )
                state.chosen[event["point"]] = choice
            case "turn_taken":
                state.turn += 1
            case "reward_given" if event["name"]:
                state.rewarded |= {event["name"]}
            case "outcome_marked":
                state.outcome = event["outcome"]
            case "call_resumed":
                state.ended = None
            case "call_ended":
                state.ended = event["reason"]
    return state
