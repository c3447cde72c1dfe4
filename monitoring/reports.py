"""Per design point: each alternative's traffic and estimate, and the verdict."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from callwise_client.policy import Policy, arm_key, split_arm
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.variants import variants_of
from learning.results import ArmResult, PointResult, Results, Situation

_NO_CALLS = ArmResult(calls=0, observed=None, estimate=None, interval=None)


class Report(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class AlternativeReport(Report):
    id: str
    revision: str
    """Names the alternative's content. It is empty in an external app."""
    status: Literal["active", "retired"]
    calls: int
    """Settled calls that met it."""
    share: float
    """Its share of new calls, under the current policy."""
    observed: float | None
    """The mean reward that followed it."""
    estimate: float | None
    """The reward that it would earn if later choices were the best ones."""
    interval: tuple[float, float] | None
    """About 95%, around the estimate."""


class PointReport(Report):
    id: str
    calls: int
    verdict: Literal["better", "undecided"]
    """`better` when `best` has earned more observed reward than every other alternative."""
    best: str | None
    """The best so far."""
    alternatives: list[AlternativeReport]


class PointsReport(Report):
    app: str
    sandbox: bool
    """Whether these are test and simulated calls."""
    calls: int
    """Settled calls learned from."""
    snapshot: int | None
    """The current policy's number."""
    points: list[PointReport]


def arms_of(flow: Flow) -> dict[str, list[str]]:
    return {
        point: [arm_key(variant.alternative or "", variant.revision) for variant in variants]
        for point, variants in variants_of(flow).items()
        if flow.modules[point].alternatives
    }


def report_points(
    active: Mapping[str, Sequence[str]], results: Results, policy: Policy
) -> list[PointReport]:
    return [_point(name, arms, results.points.get(name), policy) for name, arms in active.items()]


def _point(
    name: str, active: Sequence[str], found: PointResult | None, policy: Policy
) -> PointReport:
    arms = found.arms if found else {}
    shares = _shares(name, active, found, policy)
    retired = [arm for arm in arms if arm not in active and arms[arm].calls]
    estimates = {
        arm: estimate
        for arm in active
        if (estimate := arms.get(arm, _NO_CALLS).estimate) is not None
    }
    winner = found.winner if found and {found.winner, *found.beaten} >= set(active) else None
    has_winner = winner in active and len(active) > 1
    best = winner if has_winner else max(estimates, key=estimates.__getitem__, default=None)
    return PointReport(
        id=name,
        calls=found.calls if found else 0,
        verdict="better" if has_winner else "undecided",
        best=split_arm(best)[0] if best else None,
        alternatives=[
            AlternativeReport(
                id=split_arm(arm)[0],
                revision=split_arm(arm)[1],
                status="active" if arm in active else "retired",
                share=shares.get(arm, 0),
                **arms.get(arm, _NO_CALLS).model_dump(),
            )
            for arm in (*active, *retired)
        ],
    )


def _shares(
    name: str, active: Sequence[str], found: PointResult | None, policy: Policy
) -> dict[str, float]:
    """The policy's probabilities, averaged over the contexts and eligibility of recent calls."""
    situations = found.situations if found else [Situation(context="", arms=[], weight=1)]
    recent = {arm for situation in situations for arm in situation.arms}
    shares = dict.fromkeys(active, 0.0)
    for situation in situations:
        eligible = [arm for arm in active if arm in situation.arms or arm not in recent] or active
        odds = policy.probabilities(name, situation.context, eligible)
        for arm, probability in zip(eligible, odds, strict=True):
            shares[arm] += situation.weight * probability
    return shares
