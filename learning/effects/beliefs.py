"""What is believed about one point's arms, in each context that matters."""

from dataclasses import dataclass

import numpy as np

from learning.effects.context import ContextEffects, cell_of, context_effects
from learning.effects.forgetting import memory_of
from learning.effects.history import History
from learning.effects.parts import Parts
from learning.effects.shrinkage import own_variances
from learning.effects.strata import Timeline, counts_and_sums, timeline_of
from learning.effects.summary import Rows
from learning.effects.trend import lasting_effects
from learning.episodes import Floats

_MIN_SUSPICION = 0.03
_LIKELY = 0.8
_CONTEXT_MATTERS = 0.5


@dataclass(frozen=True)
class Belief:
    """From the calls since some moment. Arrays are by cell and arm."""

    context: ContextEffects
    means: Floats
    variances: Floats
    count: Floats
    """The decisions that bear on the cell."""


@dataclass(frozen=True)
class Beliefs:
    weighted: list[tuple[float, Belief]]
    """One belief, or two while a change is suspected."""
    comparable: list[Rows]
    """The point's rows: all together, or apart for each context where context matters."""
    likely_start: int
    """The call since which the effects have probably held still."""


def beliefs_about(history: History, parts: Parts) -> Beliefs:
    def timeline_from(rows: Rows) -> Timeline:
        return timeline_of(rows, counts_and_sums(rows, parts), len(history.arms))

    timeline = timeline_from(history.blocks)
    first = int(timeline.rank[0])
    belief = _belief(history, parts, timeline, first)
    comparable, timelines = [history.blocks], [timeline]
    # An arm that is moved to the callers it suits would otherwise seem to have changed.
    if belief.context.chance > _CONTEXT_MATTERS:
        cell = cell_of(history, belief.context.chosen)
        comparable = [history.cells[cell == number] for number in np.unique(cell)]
        timelines = [timeline_from(rows) for rows in comparable]
    memory = memory_of(timelines, parts)
    # Calls too old to be checked for change by context are forgotten too.
    if memory.start > first:
        belief = _belief(history, parts, timeline, memory.start)
    change = memory.suspect if memory.chance > _LIKELY else memory.start
    if memory.chance < _MIN_SUSPICION:
        return Beliefs([(1, belief)], comparable, change)
    afresh = _belief(history, parts, timeline, memory.suspect)
    return Beliefs([(1 - memory.chance, belief), (memory.chance, afresh)], comparable, change)


def _belief(history: History, parts: Parts, timeline: Timeline, since: int) -> Belief:
    recent = timeline.since(since)
    posterior = lasting_effects(recent, parts, history)
    count = recent.count.sum(axis=0)
    context = context_effects(history, parts, posterior.means, since)
    means = posterior.means @ parts.weights + context.shift
    variances = own_variances(posterior.covariance, count) + context.extra_variance
    bearing = (1 - context.chance) * count + context.chance * context.count
    return Belief(context, means, variances, bearing)
