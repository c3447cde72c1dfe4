"""Exact values of policies, by backward induction, and the best policy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from benchmarks.arena.flow import (
    GO_ON,
    LEVEL_SHARES,
    OFF_TRACK,
    ON_TRACK,
    REJECTS,
    TRACKS,
    Array,
    Flow,
)

Policy = Mapping[str, Array]
"""Point id -> [cell, alternative] -> probability of playing it."""


@dataclass(frozen=True)
class Values:
    """A policy's expected rewards."""

    by_cell: Array  # [cell] -> expected reward of a whole call
    losses: tuple[Array, ...]  # per step: [track, cell, level, alternative] -> V - Q


def evaluate(flow: Flow, policy: Policy) -> Values:
    """Compute the value of `policy`, and the loss from departing from it once at each step."""
    pay = flow.rewards
    payoffs = pay.reject * REJECTS[:, None] + np.array([pay.hang_up, pay.other_way, 0.0])
    value = np.full((len(TRACKS), *flow.success.shape, len(flow.steps) + 1), float(pay.failure))
    value[ON_TRACK, ..., -1] += flow.success * (pay.success - pay.failure)
    losses = []
    for index, step in reversed(list(enumerate(flow.steps))):
        ahead = value[..., list(step.after)]
        ahead[ON_TRACK] += step.slip * (ahead[OFF_TRACK] - ahead[ON_TRACK])
        q = np.einsum("tclarf,rf->tcla", step.outcomes, payoffs)
        q += step.outcomes[..., GO_ON].sum(axis=-1) * ahead
        asked = np.einsum("tcla,ca->tcl", q, policy[step.point.id])
        value[..., index] = step.reach * asked + (1 - step.reach) * value[..., step.after[0]]
        losses.append(asked[..., None] - q)
    return Values(value[ON_TRACK, ..., 0] @ LEVEL_SHARES, tuple(reversed(losses)))


def uniform_policy(flow: Flow) -> dict[str, Array]:
    """Play every alternative equally often."""
    sizes = {step.point.id: len(step.point.alternatives) for step in flow.steps}
    return {key: np.full((len(flow.success), n), 1 / n) for key, n in sizes.items()}


def best_policy(flow: Flow) -> dict[str, Array]:
    """Find the best alternative for each point and cell, by coordinate ascent from the end."""
    policy = uniform_policy(flow)
    improved = True
    while improved:
        improved = False
        for key, current in reversed(list(policy.items())):
            pure = np.eye(current.shape[1])
            trials = [{**policy, key: np.broadcast_to(row, current.shape)} for row in pure]
            values = np.stack([evaluate(flow, trial).by_cell for trial in trials], axis=1)
            better = values.max(axis=1) > (values * current).sum(axis=1) + 1e-12
            policy[key] = np.where(better[:, None], pure[values.argmax(axis=1)], current)
            improved |= bool(better.any())
    return policy
