"""What an update found, for people to read."""

from pydantic import BaseModel

from learning.inference.comparisons import Comparison
from learning.inference.gain import Gain

Estimate = tuple[float, tuple[float, float] | None]
"""A value and its interval."""


class ArmResult(BaseModel):
    calls: int
    observed: float | None
    """The mean reward that followed it."""
    estimate: float | None
    """CBRL's Q: what it would earn if later choices were the best ones."""
    interval: tuple[float, float] | None


class Situation(BaseModel):
    """A context and a set of eligible arms, with its share of recent decisions."""

    context: str
    arms: list[str]
    weight: float


class PointResult(BaseModel):
    calls: int
    arms: dict[str, ArmResult]
    situations: list[Situation]
    overall: Comparison
    contexts: dict[str, Comparison]
    completion: Comparison | None = None
    since: float
    until: float
    """The period that the comparisons cover."""
    has_changed: bool
    """Whether it began with a change in the alternatives' effects."""
    decisions_per_day: float | None
    mismatched: list[str]
    """Arms whose traffic does not match their logged probabilities."""
    traffic: dict[str, list[int]]
    """Each arm's decisions in each period."""


class Period(BaseModel):
    """A run of consecutive calls."""

    at: float
    calls: int
    reward: float
    error: float
    """The standard error of the mean reward."""


class Results(BaseModel):
    calls: int = 0
    periods: list[Period] = []
    points: dict[str, PointResult] = {}
    gains: list[Gain] = []
    spread: float | None = None
    """Of the returns behind CBRL's estimates. It scales CBRL's weights."""
    absurd_rewards: list[tuple[float, float]] = []
    """When each such call started, and its reward."""
    kpis: list[str] = []
    """The guardrails' KPIs that calls have had."""

    @property
    def mean_reward(self) -> float:
        return sum(period.reward * period.calls for period in self.periods) / max(self.calls, 1)
