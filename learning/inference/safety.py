"""Finds alternatives that do clear harm, and traffic that does not match its probabilities."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from dialogue_apps.flow.settings import Guardrail
from learning.inference import tallies
from learning.inference.comparisons import compare, compare_rewards
from learning.inference.sequences import ERROR_RATE, boundary
from learning.inference.tallies import Tally

HARM = 0.25
"""A loss against the default, in standard deviations of reward, that is more than losing a test."""
_MISMATCH_ERROR_RATE = 0.001


def harmful_arms(
    tally: Tally, default: str, guardrails: Mapping[str, Guardrail]
) -> Iterator[tuple[str, str]]:
    """Each with the reason, in words."""
    overall, contexts = compare_rewards(tally)
    kpis = {
        name: compare(tally, (name, ""), ERROR_RATE / len(guardrails))
        for name in guardrails
        if (name, "") in tally.series
    }
    for arm in tally.arms:
        change = overall.difference(arm, default)
        helps_some = any(c.difference(arm, default).estimate > 0 for c in contexts.values())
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
