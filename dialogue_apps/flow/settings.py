"""What every app has, hosted or external: rewards, an exclusion, and how it learns."""

from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator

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
)
"""Given by the engine itself, when the app names them."""


class Learning(Part):
    gamma: float = Field(default=1, gt=0, le=1)
    """The discount per second between a decision and a reward."""
    tau: float = Field(default=1, ge=0, le=100)
    """How much a call counts less when its later choices were poor. At 0, all count alike."""
    wait: float | None = Field(default=None, ge=0, le=30 * 86_400)
    """Seconds to wait for late rewards. Unset, it follows the app's own reward delays."""


class Limits(Part):
    turns: int = Field(default=200, ge=1, le=1_000)
    """A hosted call fails after this many turns."""
    duration: float = Field(default=7_200, ge=1, le=86_400)
    """Seconds after which a call is ended."""
    silence: float = Field(default=300, ge=1, le=86_400)
    """Seconds without a request after which a call counts as over."""


class AppSettings(Part):
    title: Text | None = None
    time_zone: Text = "UTC"
    """An IANA name such as Europe/Paris. It fixes what "tomorrow" means."""
    rewards: dict[Name, RewardValue] = {}
    """The value of each named reward."""
    exclude: Text | None = None
    """Calls that meet this condition get the default alternatives and teach nothing."""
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
