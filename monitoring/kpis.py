"""The KPIs: their names for people, and their means from the roll-ups."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from monitoring.rollups.counts import Mean, Totals
from monitoring.sheets import Unit


class Kpi(NamedTuple):
    name: str
    title: str
    unit: Unit = "number"
    better: int = 0
    """1 if more is better, -1 if less is, and 0 if that depends."""
    is_reported: bool = False

    def mean(self, totals: Totals, *path: str) -> Mean:
        """Over ended calls; for a reported KPI, over those that had it."""
        if self.is_reported:
            own = (*path, "reported", self.name)
            return totals.mean(*own, of=totals.count(*own, "calls"))
        ended, is_share = totals.count(*path, "ended"), self.unit == "percent"
        mean = totals.mean(*path, "kpi", self.name, of=ended, is_share=is_share)
        can_be_negative = self.name == "reward"
        return mean if can_be_negative or mean.low is None else mean._replace(low=max(mean.low, 0))


COMPLETION = Kpi("resolved", "Completion", "percent", 1)
REWARD = Kpi("reward", "Reward per call", "number", 1)
HEADLINE = (
    COMPLETION,
    REWARD,
    Kpi("duration", "Duration", "seconds"),
    Kpi("hangup", "Hang-ups", "percent", -1),
    Kpi("transferred", "Transfers", "percent"),
)
_OTHERS = (
    Kpi("failed", "Failed", "percent", -1),
    Kpi("turns", "Turns per call"),
    Kpi("rejections", "Rejections per call", better=-1),
    Kpi("timeouts", "Timeouts per call", better=-1),
    Kpi("errors", "Annotated errors per call", better=-1),
)


def every_kpi(reported: Iterable[str]) -> list[Kpi]:
    names = sorted(set(reported))
    return [*HEADLINE, *_OTHERS, *(Kpi(name, name, is_reported=True) for name in names)]


def cells(key: str, mean: Mean) -> dict[str, Any]:
    return {key: mean.value, f"{key}_low": mean.low, f"{key}_high": mean.high}
