"""Batches of settled calls in; a policy and its results out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from callwise_client.policy import Policy
from dialogue_apps.flow.settings import CommonSettings
from learning import effects
from learning.cbrl_policy import CbrlFit
from learning.digests import BATCH_CALLS, Digest, Recipe
from learning.episodes import FACT, Episodes, merge
from learning.inference import tallies
from learning.inference.comparisons import compare, compare_rewards
from learning.inference.gain import gains
from learning.inference.safety import absurd_rewards, harmful_arms, mismatched_arms
from learning.inference.sequences import ERROR_RATE
from learning.inference.tallies import COMPLETION, Tally, add_up, tally_points
from learning.results import ArmResult, PointResult, Results
from learning.trends import Timeline

CBRL_DECISIONS = 100_000
"""Where CBRL only reports, it reads this many of the latest decisions."""
_FAVOURED = 0.6


class Harm(NamedTuple):
    point: str
    arm: str
    default: str
    reason: str


class Lesson:
    """Everything learned from these calls. The same calls always teach the same.

    `digests` are by batch number, in order; `load` gives a batch's episodes.
    """

    def __init__(
        self,
        digests: Mapping[int, Digest],
        load: Callable[[int], Episodes],
        settings: CommonSettings,
        recipe: Recipe,
    ) -> None:
        self._digests = digests
        self._load_whole = load
        self._settings = settings
        self._recipe = recipe

    def policy(self) -> dict[str, Any]:
        is_cbrl = self._settings.learning.method == "cbrl"
        return self._cbrl.policy() if is_cbrl else self._effects.policy

    def results(self) -> Results:
        timeline = Timeline(self._facts)
        return Results(
            calls=len(self._facts),
            periods=timeline.periods(),
            points={name: self._point_result(name, timeline) for name in self._totals},
            gains=gains(self._facts, self._totals),
            spread=self._cbrl.spread if self._totals else None,
            absurd_rewards=absurd_rewards(self._facts),
            kpis=sorted({kpi for t in self._totals.values() for kpi, _ in t.series if kpi}),
        )

    def current_tally(self, point: str) -> Tally:
        """Since the point's effects last changed, which withdraws what was found before."""
        if (rank := self._effects.changes.get(point)) is None:
            return self._totals[point]
        first = rank // BATCH_CALLS
        rest = self._load(first).between(rank, (first + 1) * BATCH_CALLS)
        later = [tally_points(rest, self._recipe.kpis)]
        later += [digest.tallies for number, digest in self._digests.items() if number > first]
        return add_up([batch[point] for batch in later if point in batch])

    def harms(self, policy: Policy) -> Iterator[Harm]:
        """Among the arms that recent calls were offered. `policy` is this lesson's own."""
        for point in self._totals:
            situations = self._cbrl.situations(point)
            if not situations:
                continue
            default = max(situations, key=lambda situation: situation.weight).arms[0]
            odds = [
                zip(s.arms, policy.probabilities(point, s.context, s.arms), strict=True)
                for s in situations
            ]
            favoured = {arm for each in odds for arm, chance in each if chance > _FAVOURED}
            offered = {arm for situation in situations for arm in situation.arms}
            found = harmful_arms(self.current_tally(point), default, self._settings, favoured)
            yield from (Harm(point, arm, default, why) for arm, why in found if arm in offered)

    def _load(self, number: int) -> Episodes:
        return self._recipe.usable(self._load_whole(number))

    @cached_property
    def _effects(self) -> effects.Learned:
        summaries = [digest.summary for digest in self._digests.values()]
        points = {point for summary in summaries for point, _ in summary.arms}
        fast = {point for point in points if self._settings.point(point).aim == "find_out"}
        return effects.learn(summaries, fast)

    @cached_property
    def _cbrl(self) -> CbrlFit:
        parts, decisions = [], 0
        for number in reversed(list(self._digests)):
            parts.append(self._load(number))
            decisions += len(parts[-1].decisions)
            if decisions >= CBRL_DECISIONS and self._settings.learning.method != "cbrl":
                break
        return CbrlFit(merge(parts[::-1]), self._settings.learning)

    @cached_property
    def _facts(self) -> NDArray[np.void]:
        return np.frombuffer(b"".join(d.facts.tobytes() for d in self._digests.values()), FACT)

    @cached_property
    def _totals(self) -> dict[str, Tally]:
        by_point = defaultdict(list)
        for digest in self._digests.values():
            for point, tally in digest.tallies.items():
                by_point[point].append(tally)
        return {point: add_up(by_point[point]) for point in sorted(by_point)}

    def _point_result(self, name: str, timeline: Timeline) -> PointResult:
        total, current = self._totals[name], self.current_tally(name)
        overall, contexts = compare_rewards(current, self._settings.largest_reward)
        estimates, arms = self._cbrl.estimates(name), {}
        for arm, counts in zip(total.arms, total.counts.T.tolist(), strict=True):
            decisions = counts[tallies.DECISIONS]
            estimate, interval = estimates.get(arm, (None, None))
            arms[arm] = ArmResult(
                calls=int(counts[tallies.CALLS]),
                observed=counts[tallies.REWARD] / decisions if decisions else None,
                estimate=estimate,
                interval=interval,
            )
        since, until = timeline.span(current)
        return PointResult(
            calls=total.calls,
            arms=arms,
            situations=self._cbrl.situations(name),
            traffic=timeline.traffic(total),
            overall=overall,
            contexts=contexts,
            completion=compare(current, COMPLETION, ERROR_RATE)
            if COMPLETION in current.series
            else None,
            since=since,
            until=until,
            has_changed=name in self._effects.changes,
            decisions_per_day=timeline.daily_decisions(total),
            mismatched=mismatched_arms(total),
        )
