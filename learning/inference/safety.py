"""Finds alternatives that do clear harm, and signs that the log cannot be trusted."""

import math
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from dialogue_apps.flow.settings import CommonSettings
from learning.inference import tallies
from learning.inference.comparisons import compare, compare_rewards
from learning.inference.sequences import ERROR_RATE, boundary
from learning.inference.tallies import Tally

HARM = 0.25
"""A loss against the default, in standard deviations of reward, that is more than losing a test."""
_MISMATCH_ERROR_RATE = 0.001
_FEW = 6
_DWARFS = 1_000


def harmful_arms(
    tally: Tally, default: str, settings: CommonSettings, favoured: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    """Each with the reason, in words. `favoured` arms are the learner's choice for some callers."""
    overall, contexts = compare_rewards(tally, settings.largest_reward)
    guardrails = settings.guardrails
    kpis = {
        name: compare(tally, (name, ""), ERROR_RATE / len(guardrails))
        for name in guardrails
        if (name, "") in tally.series
    }
    for arm in tally.arms:
        change = overall.difference(arm, default)
        helps_some = arm in favoured or any(
            c.difference(arm, default).estimate > 0 for c in contexts.values()
        )
        if change.high < -HARM * math.sqrt(overall.noise) and not helps_some:
            yield arm, f"It earns at least {-change.high:.3g} less per call than the default."
            continue
        for name, comparison in kpis.items():
            change, limit = comparison.difference(arm, default), guardrails[name]
            if limit.rise is not None and change.low > limit.rise:
                yield arm, f"It raises {name} by at least {change.low:.3g} over the default."
                break
            if limit.fall is not None and change.high < -limit.fall:
                yield arm, f"It lowers {name} by at least {-change.high:.3g} from the default."
                break


def mismatched_arms(tally: Tally) -> list[str]:
    """Arms served too often or too seldom for their logged probabilities, or never."""
    served, expected = tally.counts[tallies.DECISIONS], tally.counts[tallies.EXPECTED]
    variance = tally.counts[tallies.EXPECTED_VARIANCE]
    limit = boundary(variance, 0.25, _MISMATCH_ERROR_RATE / len(tally.arms))
    return [tally.arms[column] for column in np.flatnonzero(np.abs(served - expected) > limit)]


def absurd_rewards(facts: NDArray[np.void]) -> list[tuple[float, float]]:
    """The start and reward of each call that dwarfs all but a few others."""
    sizes = np.abs(facts["reward"])
    usual = np.partition(sizes, -_FEW)[-_FEW] if len(sizes) >= _FEW else 0
    absurd = facts[(sizes > _DWARFS * usual) & (usual > 0)]
    return list(zip(absurd["started_at"].tolist(), absurd["reward"].tolist(), strict=True))
