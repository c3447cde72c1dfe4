"""Sets what was learned beside what an app offers now: traffic, estimates and a verdict."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from callwise_client.policy import Policy, split_arm
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.settings import CommonSettings
from dialogue_apps.flow.turn_taking import POINT
from dialogue_apps.flow.variants import arms_of
from learning.inference.verdicts import judge
from learning.results import ArmResult, PointResult, Results, Situation
from monitoring.reports import AlternativeReport, ContextReport, PointReport

_NO_CALLS = ArmResult(calls=0, observed=None, estimate=None, interval=None)
_ANY_SITUATION = [Situation(context="", arms=[], weight=1)]


@dataclass(frozen=True)
class Lineup:
    """The arms that a point has now."""

    arms: list[str]
    conditional: set[str] = field(default_factory=set)
    """Those that are not always eligible."""


def lineups_of(flow: Flow, generation: int = 0) -> dict[str, Lineup]:
    return {
        point: Lineup(list(when), {arm for arm in when if when[arm] is not None})
        for point, when in arms_of(flow, generation).items()
    }


def report_points(
    lineups: Mapping[str, Lineup], settings: CommonSettings, results: Results, policy: Policy
) -> list[PointReport]:
    return [
        _Point(name, lineup, settings, results.points.get(name), policy).report()
        for name, lineup in lineups.items()
        # Every flow has this point, and one that is never streamed has no use for it.
        if name != POINT or name in results.points or POINT in settings.model_fields_set
    ]


@dataclass
class _Point:
    name: str
    lineup: Lineup
    settings: CommonSettings
    found: PointResult | None
    policy: Policy

    def report(self) -> PointReport:
        shares = self._shares()
        verdict, best = self._verdict(shares)
        return PointReport(
            id=self.name,
            aim=self.settings.point(self.name).aim,
            calls=self.found.calls if self.found else 0,
            alternatives=list(self._alternatives(shares, best)),
            **verdict,
        )

    def _status(self, arm: str) -> Literal["active", "pinned", "paused", "retired"]:
        name, controls = split_arm(arm)[0], self.policy.controls
        if arm not in self.lineup.arms:
            return "retired"
        if name in controls.paused.get(self.name, ()):
            return "paused"
        return "pinned" if controls.pins.get(self.name) == name else "active"

    def _shares(self) -> dict[str, float]:
        """The policy's probabilities, averaged over recent calls' contexts and eligibility."""
        situations = (self.found and self.found.situations) or []
        conditional = self.lineup.conditional if situations else set()
        caps = self.settings.point(self.name).caps
        shares = dict.fromkeys(self.lineup.arms, 0.0)
        for situation in situations or _ANY_SITUATION:
            arms = {
                split_arm(a)[0]: a for a in shares if a in situation.arms or a not in conditional
            }
            odds = self.policy.odds(self.name, situation.context, arms, caps) if arms else {}
            for name, probability in odds.items():
                shares[arms[name]] += situation.weight * probability
        return shares

    def _verdict(self, shares: dict[str, float]) -> tuple[dict[str, Any], str | None]:
        if (found := self.found) is None:
            return {}, None
        # With one alternative left running, what is worth knowing is how it beat the rest.
        running = {arm: share for arm, share in shares.items() if share}
        contenders = (
            running if len(running) > 1 else {a: s for a, s in shares.items() if a in found.arms}
        )
        margin = self.settings.learning.margin
        verdict = judge(found.overall, contenders, margin)
        needed, pace = verdict.decisions_needed, found.decisions_per_day
        contexts = []
        for context, comparison in found.contexts.items():
            met = {
                a: s
                for a, s in contenders.items()
                if any(comparison.weight(a, b) for b in contenders)
            }
            own = judge(comparison, met, margin)
            contexts.append(ContextReport(context=context, verdict=own.finding, best=_id(own.best)))
        return {
            "verdict": verdict.finding,
            "since": datetime.fromtimestamp(found.since, UTC),
            "until": datetime.fromtimestamp(found.until, UTC),
            "has_changed": found.has_changed,
            "best": _id(verdict.best),
            "tied": [_id(arm) for arm in verdict.tied],
            "margin": verdict.margin,
            "cost": verdict.cost,
            "calls_needed": needed,
            "days_needed": round(needed / pace, 1) if needed and pace else None,
            "contexts": contexts,
        }, verdict.best

    def _alternatives(
        self, shares: dict[str, float], best: str | None
    ) -> Iterator[AlternativeReport]:
        arms = self.found.arms if self.found else {}
        for arm in (*shares, *(arm for arm in arms if arm not in shares and arms[arm].calls)):
            gap = self.found.overall.difference(arm, best) if self.found and best else None
            yield AlternativeReport(
                id=split_arm(arm)[0],
                revision=split_arm(arm)[1],
                status=self._status(arm),
                share=shares.get(arm, 0),
                versus_best=(gap.low, gap.high) if gap and math.isfinite(gap.low) else None,
                **arms.get(arm, _NO_CALLS).model_dump(),
            )


def _id(arm: str | None) -> str | None:
    return arm and split_arm(arm)[0]
