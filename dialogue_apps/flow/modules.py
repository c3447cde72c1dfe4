"""Modules, the nodes of a flow, and the alternatives that override them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dialogue_apps.flow.fields import (
    Fraction,
    Keys,
    Name,
    Names,
    Part,
    Scalar,
    Text,
    Texts,
    empty_if_null,
)
from dialogue_apps.flow.settings import Aim, Cap

MAX_ALTERNATIVES = 100
MAX_CONTEXT = 20

Outcome = Literal["resolved", "transferred", "failed"]
Kind = Literal["ask", "form", "branch", "run", "call", "transfer", "end", "say", "set", "reward"]

ACTIONS: tuple[Kind, ...] = ("ask", "form", "branch", "run", "call", "transfer", "end")
"""A module has at most one of these. It may also say, set and reward, on the way in."""


class Manner(Part):
    """How a module speaks and listens. A flow's `defaults` set these for every module."""

    voice: Text | None = None
    """The synthesiser's voice, passed to the channel."""
    style: Text | None = None
    """The speaking style, passed to the channel."""
    recognizer: dict[str, Scalar | list[Scalar]] = {}
    """Speech recogniser settings, passed to the channel."""
    timeout: float = Field(default=6, gt=0, le=120)
    """Seconds that the channel waits for an answer before it reports silence."""
    pause: float | None = Field(default=None, ge=0.05, le=30)
    """In a streamed call, the timer's silence at this question."""
    retries: int = Field(default=2, ge=0, le=9)
    """How many times a question is asked again before `on_fail`."""
    confidence: Fraction = 0.3
    """Speech recognised with less confidence than this is rejected."""
    confirm: Literal["never", "unsure", "always"] = "unsure"
    """When to read an answer back for a yes or no."""
    confirm_below: Fraction = 0.6
    """The confidence under which an answer counts as unsure."""


class Routes(Part):
    """Where a question leads, besides `next`."""

    intents: dict[Name, Name] = {}
    """The module that each intent leads to."""
    keys: dict[Keys, Name] = {}
    """The module that each keypad entry leads to."""
    on_fail: Name | None = None
    """Where to go when the retries run out or a back end fails."""


class Defaults(Manner, Routes):
    """What holds in every module that does not say otherwise."""


class FormSlot(Part):
    ask: Text
    reprompts: Texts = ()
    when: Text | None = None
    """The condition for being needed, which may read the values heard so far."""


class Case(Part):
    when: Text
    """A condition."""
    next: Name


def _question_alone(value: Any) -> Any:
    return {"ask": value} if isinstance(value, str) else value


class Behaviour(Manner, Routes):
    """Everything that a module does, and so everything that an alternative may override."""

    note: Text | None = None
    """For the flow's readers. Changing it keeps the evidence."""
    say: Text | None = None
    """A prompt, spoken on the way in."""
    audio: Text | None = None
    """The address of a recording of the question, or else of `say`."""
    required: bool = False
    """The prompt cannot be interrupted, and no alternative may skip or reword it."""
    set: dict[Name, Text | None] = {}
    """Variables to set on the way in, each to a template or to null."""
    reward: Name | None = None
    """The name of a reward to give on the way in."""
    outcome: Outcome | None = None
    completes_task: bool = False
    """One of the things that the caller rang for is done. The Scheduler learns task by task."""
    objection: bool = False
    """This module refuses what the caller is asking, which is worth interrupting them for."""
    next: Name | None = None
    """Where to go afterwards. Without it, a module returns to the `run` that started it."""

    ask: Text | None = None
    """A question."""
    into: Name | None = None
    """The variable that takes the answer. Its type says what to listen for."""
    answers: dict[Text, Name] = {}
    """The module that yes, no or each choice leads to."""
    read_out: Name | None = None
    """A variable whose choices or items follow the question. The caller may break in on one."""
    reprompts: Texts = ()
    """What to say after the first, second, ... miss. The last one repeats."""
    silence_reprompts: Texts = ()
    """The same after silence, where it should differ."""
    confirm_prompt: Text | None = None
    """The read-back, which may use the variables just heard."""

    form: dict[
        Name,
        Annotated[
            FormSlot, BeforeValidator(_question_alone, json_schema_input_type=Text | FormSlot)
        ],
    ] = Field(default={}, max_length=50)
    """Variables to fill, each with its question."""
    initiative: Literal["system", "user", "mixed"] = "mixed"
    """Slot by slot; everything in one sentence; or whatever the caller offers, then the rest."""
    opening: Text | None = None
    """A form's open question, for user and mixed initiative."""
    check: Name | None = None
    """A read-only back end that may object to the values heard so far."""

    branch: tuple[Case, ...] = ()
    """The first case that holds is taken, or else `next`."""
    run: Names = ()
    """Modules to run in order, before `next`."""

    call: Name | None = None
    """The back end to call."""
    send: dict[str, Scalar | None] = {}
    """The request's fields. A lone `{{ variable }}` keeps its type."""
    save: dict[Name, Text] = {}
    """For each variable, its dotted path in the back end's JSON answer."""

    transfer: Text | None = None
    """The number, address or queue that takes over the call."""
    end: bool = False

    @property
    def actions(self) -> list[Kind]:
        return [action for action in ACTIONS if getattr(self, action)]

    @property
    def kind(self) -> Kind:
        for kind in (*ACTIONS, "set", "reward"):
            if getattr(self, kind) and (kind in ACTIONS or not self.say):
                return kind
        return "say"

    @property
    def slots(self) -> tuple[str, ...]:
        return (self.into,) if self.into else tuple(self.form)


class Alternative(Behaviour):
    """Overrides any fields of its module."""

    when: Text | None = None
    """The condition for being eligible."""
    cap: Cap | None = None
    """The largest share of traffic that it may get."""


class Module(Behaviour):
    alternatives: dict[
        Name,
        Annotated[
            Alternative, BeforeValidator(empty_if_null, json_schema_input_type=Alternative | None)
        ],
    ] = Field(default={}, max_length=MAX_ALTERNATIVES)
    """These make the module a design point. The first is the default."""
    context: Names = Field(default=(), max_length=MAX_CONTEXT)
    """The variables that the choice of alternative may depend on."""
    aim: Aim = "earn"
    """Earn the most, or find out fast."""
    fresh: bool = False
    """Draw again each time that a call comes back here."""
