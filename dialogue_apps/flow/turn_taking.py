"""How a streamed call decides when to speak. The choice of strategy is a design point."""

import hashlib
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dialogue_apps.flow.fields import Name, Part, empty_if_null
from dialogue_apps.flow.settings import Aim, Cap

POINT = "turn_taking"


class Timing(Part):
    """Everything that an alternative of `turn_taking` may override. Times are in seconds."""

    strategy: Literal["timer", "handcrafted", "learned"] = "timer"
    pause: float = Field(default=1, ge=0.05, le=30)
    """The timer's silence. The handcrafted strategy falls back on it."""
    ceiling: float = Field(default=3, ge=0.05, le=30)
    """The longest silence, whatever the strategy."""
    longest_turn: float = Field(default=60, ge=1, le=240)
    """A turn that goes on for this long is answered as it stands."""
    interrupt: bool = True
    """Whether the caller may be interrupted on purpose, to object or to ask again."""
    echo: bool = True
    """Whether the handcrafted strategy repeats a word that it is unsure of."""
    cut_in: float = Field(default=5, ge=0, le=1_000)
    """For the learned strategy: the seconds of delay that one false cut-in is as bad as."""
    explore: float = Field(default=0.05, ge=0, le=1)
    """For the learned strategy: the share of calls in which it tries one unusual moment."""
    features: Literal["default", "paper"] = "default"
    """For the learned strategy: ours, or those of Khouzaimi et al."""

    def revision(self, generation: int) -> str:
        """Names the content, to which evidence belongs. A new policy is new content."""
        stated = self.model_dump_json(include=set(Timing.model_fields), exclude_defaults=True)
        digest = hashlib.sha256(stated.encode()).hexdigest()[:10]
        return f"{digest}.{generation}" if self.strategy == "learned" else digest


def generation_of(revision: str) -> int | None:
    """The policy's number in a learned alternative's revision. Any other has none."""
    number = revision.partition(".")[2]
    return int(number) if number else None


class TimingAlternative(Timing):
    cap: Cap | None = None
    """The largest share of traffic that it may get."""


_USUAL = {"timer": TimingAlternative(), "learned": TimingAlternative(strategy="learned")}


class TurnTaking(Timing):
    alternatives: dict[
        Name,
        Annotated[
            TimingAlternative,
            BeforeValidator(empty_if_null, json_schema_input_type=TimingAlternative | None),
        ],
    ] = Field(default={}, max_length=20)
    """The first is the default. With no `strategy` either, they are `timer` and `learned`."""
    aim: Aim = "earn"
    """Earn the most, or find out fast."""

    @cached_property
    def options(self) -> dict[str, Timing]:
        """Each alternative's settings, the default first. A lone strategy has none."""
        usual = {} if "strategy" in self.model_fields_set else _USUAL
        return {
            name: Timing(**_stated(self) | _stated(alternative))
            for name, alternative in (self.alternatives or usual).items()
        }

    @cached_property
    def learned(self) -> list[Timing]:
        return [t for t in self.options.values() or [self] if t.strategy == "learned"]

    def revisions(self, generation: int) -> dict[str, str]:
        return {name: timing.revision(generation) for name, timing in self.options.items()}


def _stated(timing: Timing) -> dict[str, Any]:
    return timing.model_dump(include=set(Timing.model_fields), exclude_unset=True)
