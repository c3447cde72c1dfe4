"""What can be said about a point's alternatives, on observed reward."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from learning.inference.comparisons import Comparison

Finding = Literal["better", "no_useful_difference", "undecided"]

_FAVOURITE = 0.6
_CALLS_TRIED = np.geomspace(10, 1e10, 400)


@dataclass(frozen=True)
class Verdict:
    finding: Finding = "undecided"
    best: str | None = None
    tied: list[str] = field(default_factory=list)
    """Arms that are within the margin of the best."""
    margin: float | None = None
    cost: float | None = None
    """The most that choosing the best now could lose per call; None if it is not yet bounded."""
    decisions_needed: int | None = None


def usual_margin(comparison: Comparison) -> float:
    """A tenth of the mean reward, kept between 1% and 5% of its standard deviation."""
    deviation = math.sqrt(comparison.noise)
    return min(max(0.1 * abs(comparison.mean), 0.01 * deviation), 0.05 * deviation)


def judge(comparison: Comparison, shares: Mapping[str, float], margin: float | None) -> Verdict:
    """`shares` gives the arms to choose among, each with its present share of traffic."""
    if len(shares) < 2 or not comparison.noise:
        return Verdict()
    margin = margin or usual_margin(comparison)
    known = [arm for arm in shares if any(comparison.weight(arm, other) for other in shares)]
    verdicts = [_verdict_for(arm, comparison, shares, margin) for arm in known]
    verdict = max(verdicts, key=lambda v: _standing(v, comparison, shares), default=Verdict())
    if verdict.finding != "undecided" or (best := verdict.best) is None:
        return verdict
    open_rivals = [
        r
        for r in shares
        if r not in (best, *verdict.tied) and comparison.difference(best, r).low <= 0
    ]
    needed = max(_decisions_needed(comparison, best, r, shares, margin) for r in open_rivals)
    return replace(
        verdict, decisions_needed=int(float(f"{needed:.2g}")) if math.isfinite(needed) else None
    )


def _verdict_for(
    best: str, comparison: Comparison, shares: Mapping[str, float], margin: float
) -> Verdict:
    leads = {rival: comparison.difference(best, rival) for rival in shares if rival != best}
    close = {rival: lead for rival, lead in leads.items() if lead.low <= 0}
    tied = [rival for rival, lead in close.items() if -margin <= lead.low and lead.high <= margin]
    cost = max(0, *(-lead.low for lead in leads.values()))
    finding: Finding = (
        "undecided" if len(tied) < len(close) else "no_useful_difference" if tied else "better"
    )
    return Verdict(finding, best, tied, margin, cost if math.isfinite(cost) else None)


def _standing(
    verdict: Verdict, comparison: Comparison, shares: Mapping[str, float]
) -> tuple[bool, bool, bool, float]:
    """Short of a verdict, the best so far is the learner's favourite, unless it is beaten."""
    arm = verdict.best or ""
    leads = [comparison.difference(arm, rival) for rival in shares if rival != arm]
    is_decided, is_unbeaten = verdict.finding != "undecided", all(lead.high >= 0 for lead in leads)
    is_favourite = shares[arm] > _FAVOURITE and not is_decided
    return is_decided, is_unbeaten, is_favourite, min(lead.estimate for lead in leads)


def _decisions_needed(
    comparison: Comparison, best: str, rival: str, shares: Mapping[str, float], margin: float
) -> float:
    """Until the interval clears zero or fits the margin, if the lead and the traffic stay."""
    if not (shares[best] and shares[rival]):
        return math.inf
    lead = abs(comparison.difference(best, rival).estimate)
    per_decision = shares[best] * shares[rival] / (shares[best] + shares[rival])
    weights = comparison.weight(best, rival) + per_decision * _CALLS_TRIED
    reach = comparison.reach(weights, comparison.noise * weights)
    enough = _CALLS_TRIED[reach <= max(lead, margin - lead)]
    return float(enough[0]) if len(enough) else math.inf
