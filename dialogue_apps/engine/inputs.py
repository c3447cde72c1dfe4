"""What can happen to a call. Each input carries its time, since the engine has no clock."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from callwise_client.turn_taking.timeline import TimedTurn
from dialogue_apps.flow.modules import Outcome

ErrorKind = Literal["noise", "recognition", "understanding"]


class Hypothesis(NamedTuple):
    text: str
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Start:
    at: float
    context: dict[str, Any] = field(default_factory=dict)
    staged: bool = False
    """A tester or a study sets its strategy. It gets the other defaults, and teaches nothing."""


@dataclass(frozen=True, slots=True)
class Speech:
    at: float
    hypotheses: tuple[Hypothesis, ...]
    """Best first."""
    item: int | None = None
    """The item of a spoken list that the caller broke in on."""
    timing: TimedTurn | None = None
    """The micro-turns, if the turn was streamed."""


@dataclass(frozen=True, slots=True)
class Keypad:
    at: float
    digits: str


@dataclass(frozen=True, slots=True)
class Silence:
    at: float


@dataclass(frozen=True, slots=True)
class BackendResult:
    at: float
    data: Any = None
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Decide:
    """An external app asks which alternative to play."""

    at: float
    point: str
    alternatives: tuple[str, ...]
    context: dict[str, Any] | None = None
    fresh: bool = False


@dataclass(frozen=True, slots=True)
class Reward:
    at: float
    name: str | None = None
    value: float | None = None


@dataclass(frozen=True, slots=True)
class End:
    """The channel says that the call is over."""

    at: float
    outcome: Outcome | Literal["hangup"] | None = None
    kpis: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Expire:
    """Nobody said that the call is over, but it must be."""

    at: float
    cause: Literal["silence", "limit", "unknown"]


@dataclass(frozen=True, slots=True)
class Listen:
    """The call is being streamed, and so needs a turn-taking strategy."""

    at: float
    socket: str = ""
    """Names the connection, which takes the call over from any other."""
    evenly_among: tuple[str, ...] = ()
    """For a staged call: the alternatives to draw from, whatever the policy says."""


@dataclass(frozen=True, slots=True)
class WentOn:
    """The caller kept talking, `after` seconds after we took the floor."""

    at: float
    turn: int
    after: float
    deliberate: bool


@dataclass(frozen=True, slots=True)
class BargeIn:
    """The caller stopped one of the latest prompts, `played` seconds into it."""

    at: float
    turn: int
    prompt: int
    played: float


@dataclass(frozen=True, slots=True)
class AnnotateTurn:
    """Someone says what went wrong in a turn, or with None takes that back."""

    turn: int
    error: ErrorKind | None
    by: str
    at: float = 0
    """A call's clock never runs backwards, so this leaves it, and all that it times, alone."""


@dataclass(frozen=True, slots=True)
class AnnotateCutIn:
    """Someone says whether the Scheduler was right to end a turn when it did."""

    turn: int
    right: bool | None
    by: str
    at: float = 0


Annotation = AnnotateTurn | AnnotateCutIn
Turn = Speech | Keypad | Silence
StreamEvent = Listen | WentOn | BargeIn
Input = Start | Turn | BackendResult | Decide | Reward | End | Expire | StreamEvent | Annotation
