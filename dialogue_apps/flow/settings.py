"""What every app has, hosted or external: rewards, an exclusion, and how it learns."""

from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator, model_validator

from dialogue_apps.flow.fields import Name, Part, RewardValue, Text
from dialogue_apps.flow.problems import suggestion

AUTOMATIC_REWARDS = (
    "reject",
    "timeout",
    "hangup",
    "turn",
    "second",
    "resolved",
    "transferred",
    "failed",
    "no_callback",
    "cut_in",
)
"""Given by callwise itself, when the app names them."""

Aim = Literal["earn", "find_out"]
Cap = Annotated[float, Field(gt=0, le=1)]


class Learning(Part):
    method: Literal["effects", "cbrl"] = "effects"
    """The default learner, or CBRL as published."""
    holdout: float = Field(default=0.05, ge=0, le=0.5)
    """The share of calls that get the default alternatives, to measure the gain."""
    margin: float | None = Field(default=None, gt=0)
    """The largest difference in reward per call that does not matter."""
    callback_window: float = Field(default=86_400, gt=0, le=30 * 86_400)
    """Seconds without another call from the caller that earn `no_callback`."""
    gamma: float = Field(default=1, gt=0, le=1)
    """CBRL's discount per second between a decision and a reward."""
    tau: float = Field(default=1, ge=0, le=100)
    """How much less a call counts for CBRL when its later choices were poor."""
    wait: float | None = Field(default=None, ge=0, le=30 * 86_400)
    """Seconds to wait for late rewards. Unset, it follows the app's own reward delays."""


class Limits(Part):
    turns: int = Field(default=200, ge=1, le=1_000)
    """A hosted call fails after this many turns."""
    duration: float = Field(default=7_200, ge=1, le=86_400)
    """Seconds after which a call is ended."""
    silence: float = Field(default=300, ge=1, le=86_400)
    """Seconds without a request after which a call counts as over."""


class Guardrail(Part):
    """How far an alternative may move a KPI from the default's before it is paused."""

    rise: float | None = Field(default=None, ge=0)
    fall: float | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.rise is None and self.fall is None:
            raise ValueError("A guardrail needs 'rise' or 'fall'.")
        return self


class PointSettings(Part):
    aim: Aim = "earn"
    """Earn the most, or find out fast."""
    caps: dict[str, Cap] = {}
    """The largest share of traffic that each of these alternatives may get."""


class CommonSettings(Part):
    title: Text | None = None
    time_zone: Text = "UTC"
    """An IANA name such as Europe/Paris. It fixes what "tomorrow" means."""
    rewards: dict[Name, RewardValue] = {}
    """The value of each named reward."""
    exclude: Text | None = None
    """Calls that meet this condition get the default alternatives and teach nothing."""
    guardrails: dict[str, Guardrail] = Field(default={}, max_length=20)
    """By KPI: a built-in one, or one that the app reports."""
    learning: Learning = Learning()
    limits: Limits = Limits()

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            hint = suggestion(name, available_timezones())
            raise ValueError(f"There is no time zone '{name}'.{hint}") from None
        return name

    @property
    def largest_reward(self) -> float:
        return max(map(abs, self.rewards.values()), default=0)

    def point(self, name: str) -> PointSettings:
        raise NotImplementedError


class AppSettings(CommonSettings):
    """An external app's settings."""

    points: dict[str, PointSettings] = {}

    def point(self, name: str) -> PointSettings:
        return self.points.get(name, _USUAL)


_USUAL = PointSettings()
