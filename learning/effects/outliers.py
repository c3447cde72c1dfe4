"""Telling an absurd reward from a rare large one: the rare one comes again.

One batch cannot tell, so it keeps its extreme calls apart, and the whole history decides.
"""

import numpy as np

from learning.episodes import Episodes, Floats

_WITNESSES = 3
_CALLS_PER_EXTRA_WITNESS = 100_000
_RATIO = 31.4


def call_sizes(episodes: Episodes) -> Floats:
    """The magnitude of each call's largest reward."""
    sizes = np.zeros(len(episodes.calls))
    np.maximum.at(sizes, episodes.reward_calls, np.abs(episodes.rewards["value"]))
    return sizes


def largest(sizes: Floats, count: int = _WITNESSES) -> Floats:
    return np.sort(sizes[sizes > 0])[-count:]


def extremes(sizes: Floats) -> Floats:
    """The sizes that their own batch does not vouch for, and zero for the others."""
    witnesses = largest(sizes)
    limit = _RATIO * witnesses[0] if len(witnesses) == _WITNESSES else 0
    return np.where(sizes > limit, sizes, 0)


def believable_limit(sizes: Floats, calls: int) -> float:
    """From every batch's largest sizes. Extreme calls above the limit are left out."""
    witnesses = largest(sizes, _WITNESSES + calls // _CALLS_PER_EXTRA_WITNESS)
    return _RATIO * float(witnesses[0]) if len(witnesses) else 0
