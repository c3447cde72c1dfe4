"""The shapes of the reporting API's answers."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from dialogue_apps.calls.orders import Order
from dialogue_apps.flow.settings import Aim
from dialogue_apps.flow.turn_taking import generation_of
from learning.inference.gain import Gain
from learning.inference.verdicts import Finding


class Report(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class AlternativeReport(Report):
    id: str
    revision: str
    """Names the alternative's content. It is empty in an external app."""
    status: Literal["active", "pinned", "paused", "retired"]
    calls: int
    """Settled calls that met it, outside the holdout."""
    share: float
    """Its share of new calls outside the holdout, under the current policy."""
    observed: float | None
    """The mean reward that followed it."""
    estimate: float | None
    """CBRL's Q: the reward that it would earn if later choices were the best ones."""
    interval: tuple[float, float] | None
    """About 95%, around the estimate."""
    versus_best: tuple[float, float] | None
    """The confidence sequence for its observed reward less that of the point's best."""

    @property
    def label(self) -> str:
        """Tells apart the Scheduler's policies, which share one id."""
        generation = generation_of(self.revision)
        return f"{self.id} #{generation}" if generation else self.id


class ContextReport(Report):
    context: str
    verdict: Finding
    best: str | None


class PointReport(Report):
    id: str
    aim: Aim
    calls: int
    verdict: Finding = "undecided"
    """On observed reward, from `since` to `until`."""
    since: datetime | None = None
    until: datetime | None = None
    has_changed: bool = False
    """The alternatives' effects changed at `since`, which withdrew any earlier verdict."""
    best: str | None = None
    """The best so far."""
    tied: list[str] = []
    """Alternatives within `margin` of the best."""
    margin: float | None = None
    cost: float | None = None
    """The most that choosing the best now could lose per call, once that is bounded."""
    calls_needed: int | None = None
    days_needed: float | None = None
    """About how much longer a verdict will take, at today's traffic."""
    contexts: list[ContextReport] = []
    alternatives: list[AlternativeReport] = []


AlertKind = Literal[
    "worker_stopped",
    "stale_policy",
    "rewards_stopped",
    "traffic_mismatch",
    "paused",
    "all_paused",
    "absurd_reward",
    "unknown_kpi",
]


class Alert(Report):
    kind: AlertKind
    point: str | None = None
    subject: str | None = None
    """The alternative, KPI or call's start that tells it from others of its kind."""
    message: str


class PointsReport(Report):
    app: str
    sandbox: bool
    """Whether these are test and simulated calls."""
    calls: int
    """Settled calls, less those of excluded periods."""
    snapshot: int | None
    """The current policy's number."""
    frozen: bool
    alerts: list[Alert]
    gains: list[Gain]
    """The latest is last."""
    points: list[PointReport]


class LoggedControl(Report):
    at: datetime
    by: str
    order: Order


class ControlsReport(Report):
    snapshot: int | None = None
    controls: list[LoggedControl]
    """The latest hundred, oldest first."""


class TablesReport(Report):
    sandbox: bool
    first_day: date
    last_day: date
    time_zone: str
    tables: dict[str, list[dict[str, Any]]]
    """By name, each table's rows."""
