"""The bodies of the call API's requests, and what each means to the engine."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StrictBool,
    StringConstraints,
    field_validator,
    model_validator,
)

from dialogue_apps.engine import inputs
from dialogue_apps.flow.fields import KEYS_PATTERN, LABEL_PATTERN, MAX_REWARD
from dialogue_apps.flow.modules import MAX_ALTERNATIVES, MAX_CONTEXT, Outcome

MAX_TEXT = 2_000
MAX_HYPOTHESES = 10
CALL_ID_PATTERN = r"^[A-Za-z0-9_+][A-Za-z0-9_.:@+=~-]{0,127}$"


def _whole_number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


_OrNumber = BeforeValidator(_whole_number_as_text, json_schema_input_type=str | int)
Label = Annotated[str, StringConstraints(max_length=200, pattern=LABEL_PATTERN), _OrNumber]
CallId = Annotated[str, StringConstraints(pattern=CALL_ID_PATTERN), _OrNumber]
Number = Annotated[float, Field(strict=True, ge=-MAX_REWARD, le=MAX_REWARD)]
Confidence = Annotated[float, Field(strict=True, ge=0, le=1)]
Utterance = Annotated[str, StringConstraints(max_length=MAX_TEXT)]
TurnNumber = Annotated[int, Field(strict=True, ge=1, le=1_000_000)]
Digits = Annotated[str, StringConstraints(max_length=100, pattern=KEYS_PATTERN)]
Context = Annotated[dict[Label, JsonValue], Field(max_length=200)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    def request_key(self, fingerprint: str) -> str:
        raise NotImplementedError

    def as_input(self, at: float) -> inputs.Input:
        raise NotImplementedError


class StartBody(Body):
    id: CallId | None = None
    """Your own id for the call. With one, the request is safe to retry."""
    caller: Label | None = None
    """A phone number or customer id. Only a keyed hash of it is stored."""
    context: Context | None = None
    """Values for the flow's variables; for an external app, the context of its decisions."""

    def request_key(self, fingerprint: str) -> str:
        return "start"

    def as_input(self, at: float) -> inputs.Start:
        return inputs.Start(at, self.context or {})


class HypothesisBody(BaseModel):
    model_config = Body.model_config

    text: Utterance
    confidence: Confidence | None = None


def _text_alone(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


class Recognised(BaseModel):
    model_config = Body.model_config

    text: Utterance | None = None
    confidence: Confidence | None = None
    """The recogniser's confidence in `text`."""
    nbest: (
        list[
            Annotated[
                HypothesisBody,
                BeforeValidator(_text_alone, json_schema_input_type=HypothesisBody | Utterance),
            ]
        ]
        | None
    ) = Field(default=None, min_length=1, max_length=MAX_HYPOTHESES)
    """The recogniser's hypotheses, best first."""

    def hypotheses(self) -> tuple[inputs.Hypothesis, ...]:
        if self.nbest:
            return tuple(inputs.Hypothesis(h.text, h.confidence) for h in self.nbest)
        return (inputs.Hypothesis(self.text or "", self.confidence),)


class TurnBody(Body, Recognised):
    """Exactly one of `text`, `nbest`, `digits` and `silence`."""

    turn: TurnNumber
    """The turn's number, from 1."""
    item: int | None = Field(default=None, strict=True, ge=0, le=1_000)
    """The `item` of the prompt that the caller broke in on."""
    digits: Digits | None = None
    silence: StrictBool = False

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (
            sum(given is not None for given in (self.text, self.nbest, self.digits)) + self.silence
            != 1
        ):
            raise ValueError("A turn has exactly one of 'text', 'nbest', 'digits' and 'silence'")
        if self.confidence is not None and self.text is None:
            raise ValueError("'confidence' goes with 'text'")
        return self

    def request_key(self, fingerprint: str) -> str:
        return f"turn:{self.turn}"

    def as_input(self, at: float) -> inputs.Turn:
        if self.digits:
            return inputs.Keypad(at, self.digits)
        if self.nbest or (self.text and not self.text.isspace()):
            return inputs.Speech(at, self.hypotheses(), self.item)
        return inputs.Silence(at)


class DecisionBody(Body):
    point: Label
    alternatives: list[Label] = Field(min_length=1, max_length=MAX_ALTERNATIVES)
    """The ids of the eligible alternatives. The first is the default."""
    context: dict[Label, JsonValue] | None = Field(default=None, max_length=MAX_CONTEXT)
    """What the choice may depend on: text, numbers or booleans. By default, the call's context."""
    key: Label | None = None
    fresh: StrictBool = False
    """Draw again although the call has been at this point. It needs a `key`."""

    @field_validator("alternatives")
    @classmethod
    def _distinct(cls, ids: list[str]) -> list[str]:
        if len(set(ids)) < len(ids):
            raise ValueError(f"'{max(ids, key=ids.count)}' is listed more than once")
        return ids

    @field_validator("context")
    @classmethod
    def _flat(cls, context: dict[str, Any] | None) -> dict[str, Any] | None:
        for name, value in (context or {}).items():
            if isinstance(value, dict | list):
                raise ValueError(f"'{name}' must be text, a number, a boolean or null")
        return context

    @model_validator(mode="after")
    def _fresh_has_key(self) -> Self:
        if self.fresh and not self.key:
            raise ValueError("A fresh draw needs a 'key', or a retry would draw again")
        return self

    def request_key(self, fingerprint: str) -> str:
        return f"decision:{self.key or fingerprint}"

    def as_input(self, at: float) -> inputs.Decide:
        return inputs.Decide(at, self.point, tuple(self.alternatives), self.context, self.fresh)


class RewardBody(Body):
    key: Label
    """Unique within the call. A repeat counts once."""
    value: Number | None = None
    name: Label | None = None
    """One of the app's named rewards, or a label for `value`."""

    @model_validator(mode="after")
    def _says_how_much(self) -> Self:
        if self.value is None and self.name is None:
            raise ValueError("A reward needs a 'value' or a 'name'")
        return self

    def request_key(self, fingerprint: str) -> str:
        return f"reward:{self.key}"

    def as_input(self, at: float) -> inputs.Reward:
        return inputs.Reward(at, self.name, self.value)


class CallerRewardBody(RewardBody):
    caller: Label
    """As given when the call was started."""
    at: AwareDatetime | None = None
    """When it was earned, if not now. It goes to the caller's latest call by then."""


class EndBody(Body):
    outcome: Literal[Outcome, "hangup"] | None = None
    """Without one, a hosted call that is not resolved counts as a hang-up."""
    kpis: dict[Label, Number] | None = Field(default=None, max_length=50)

    def request_key(self, fingerprint: str) -> str:
        return "end"

    def as_input(self, at: float) -> inputs.End:
        return inputs.End(at, self.outcome, self.kpis or {})
