"""What can be repeated in a meeting. Each rests on an interval that holds under daily looks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from callwise_client.policy import split_arm
from dialogue_apps.flow.format import Flow
from learning.inference.comparisons import Comparison
from learning.results import PointResult
from monitoring.overview import Overview
from monitoring.reports import PointReport
from monitoring.sentences import amount


class Finding(NamedTuple):
    point: str
    text: str
    worth: float
    """The least that it earns, per call to the app, over the alternative that it is set against."""


def findings(seen: Overview) -> list[Finding]:
    """The most valuable first."""
    found = [
        finding
        for point in seen.report.points
        if (result := seen.results.points.get(point.id)) and seen.lineups[point.id].arms
        for finding in _at_point(point, result, _lineup(seen, point.id), seen.results.calls)
    ]
    return sorted(found, key=lambda finding: -finding.worth)


def _lineup(seen: Overview, point: str) -> list[str]:
    """The default first. An external app may since have listed another one first."""
    arms, situations = seen.lineups[point].arms, seen.results.points[point].situations
    rivalries = [situation for situation in situations if len(situation.arms) > 1]
    if isinstance(seen.settings, Flow) or not rivalries:
        return arms
    default = max(rivalries, key=lambda situation: situation.weight).arms[0]
    return sorted(arms, key=lambda arm: arm != default)


def _at_point(
    point: PointReport, result: PointResult, lineup: list[str], calls: int
) -> Iterator[Finding]:
    """An alternative that beats the default is news, even while others are still close to it."""
    arms, reach = {split_arm(arm)[0]: arm for arm in lineup}, point.calls / max(calls, 1)
    default, overall = lineup[0], None
    if pair := _clear_pair(result.overall, arms.get(point.best or ""), default, lineup):
        overall, gap = pair[0], result.overall.difference(*pair)
        text = f"At {point.id}, {_lead(result.overall, *pair, default)}."
        completion = result.completion and result.completion.difference(*pair)
        if completion and (completion.low > 0 or completion.high < 0):
            ends = sorted(abs(100 * end) for end in (completion.low, completion.high))
            more = "more" if completion.low > 0 else "fewer"
            text += (
                f" It completes {abs(100 * completion.estimate):.1f} {more} calls in 100 "
                f"({ends[0]:.1f} to {ends[1]:.1f})."
            )
        yield Finding(point.id, text, gap.low * reach)
    elif point.verdict == "no_useful_difference":
        names = " and ".join(f"'{name}'" for name in (point.best, *point.tied))
        text = f"At {point.id}, {names} do equally well, to within {amount(point.margin)} a call."
        yield Finding(point.id, text, 0)
    for context in point.contexts:
        own, best = result.contexts[context.context], arms.get(context.best or "")
        if best != overall and (pair := _clear_pair(own, best, default, lineup)):
            share = own.decisions / max(result.overall.decisions, 1)
            text = f"At {point.id}, where {context.context}, {_lead(own, *pair, default)}."
            yield Finding(point.id, text, own.difference(*pair).low * reach * share)


def _clear_pair(
    comparison: Comparison, best: str | None, default: str, arms: list[str]
) -> tuple[str, str] | None:
    """The best against the default; or, if it is the default, against its closest rival."""
    if best is None:
        return None
    rivals = [default] if best != default else arms[1:]
    rival = min(rivals, key=lambda arm: comparison.difference(best, arm).low, default=None)
    is_clear = rival and 0 < comparison.difference(best, rival).low < math.inf
    return (best, rival) if rival and is_clear else None


def _lead(comparison: Comparison, best: str, rival: str, default: str) -> str:
    gap = comparison.difference(best, rival)
    winner, loser = (
        f"{'the default ' * (arm == default)}'{split_arm(arm)[0]}'" for arm in (best, rival)
    )
    return (
        f"{winner} earns {amount(gap.estimate)} more reward a call than {loser} "
        f"({amount(gap.low)} to {amount(gap.high)})"
    )
