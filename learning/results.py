"""What an update found, for people to read."""

from pydantic import BaseModel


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
    winner: str | None
    beaten: list[str]
    """The arms that the winner is better than."""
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

    @property
    def mean_reward(self) -> float:
        return sum(period.reward * period.calls for period in self.periods) / max(self.calls, 1)
