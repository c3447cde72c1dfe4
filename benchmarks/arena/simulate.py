"""Play a world's calls against a learner and add up its pseudo-regret."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from benchmarks.arena.flow import (
    FATES,
    GO_ON,
    HANG_UP,
    LEVEL_SHARES,
    OFF_TRACK,
    ON_TRACK,
    Flow,
    World,
)
from benchmarks.arena.oracle import best_policy, evaluate
from benchmarks.arena.protocol import Learner, LearnerFactory

_CALLER_STREAM = 1


@dataclass(frozen=True)
class Result:
    """What one run measured."""

    regret: float  # expected reward lost against the best policy, summed over calls
    reward: float  # reward actually received, summed over calls
    imbalance: float  # mean over points; 0 is an even split, 1 is a single alternative


class _Stage:
    """A flow unpacked into lists, which are much quicker than arrays to index one by one."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.success = flow.success.tolist()
        self.tables = []
        losses = evaluate(flow, best_policy(flow)).losses
        for step, loss in zip(flow.steps, losses, strict=True):
            edges = step.outcomes.reshape(*loss.shape, -1).cumsum(axis=-1)[..., :-1]
            numbers = {name: n for n, name in enumerate(step.point.alternatives)}
            self.tables.append((step, numbers, edges.tolist(), loss.tolist(), step.slip.tolist()))


class _Match:
    """One learner's running score."""

    def __init__(self, world: World, learner: Learner) -> None:
        self.learner = learner
        self.contexts: list[Mapping[str, str]] = [MappingProxyType(c) for c in world.cells]
        self.plays = {point.id: [0] * len(point.alternatives) for point in world.points}
        self.regret = self.reward = 0.0

    def play(self, stage: _Stage, call: int, cell: int, level: int, dice: list[float]) -> None:
        """Play one call. `dice` holds three uniform draws per step and one for the ending."""
        pay = stage.flow.rewards
        index, track = 0, ON_TRACK
        while index < len(stage.tables):
            step, numbers, edges, losses, slips = stage.tables[index]
            reach_die, outcome_die, slip_die = dice[3 * index : 3 * index + 3]
            if reach_die >= step.reach:
                index = step.after[0]
                continue
            name = self.learner.choose(call, step.point.id, self.contexts[cell])
            if name not in numbers:
                raise ValueError(f"{name!r} is not an alternative of point {step.point.id!r}")
            chosen = numbers[name]
            self.plays[step.point.id][chosen] += 1
            self.regret += losses[track][cell][level][chosen]
            outcome = bisect(edges[track][cell][level][chosen], outcome_die)
            rejects, fate = divmod(outcome, len(FATES))
            for _ in range(rejects):
                self.pay(call, pay.reject)
            if fate != GO_ON:
                self.pay(call, pay.hang_up if fate == HANG_UP else pay.other_way)
                return
            if slip_die < slips[cell][level][chosen]:
                track = OFF_TRACK
            index = step.after[chosen]
        succeeded = track == ON_TRACK and dice[-1] < stage.success[cell][level]
        self.pay(call, pay.success if succeeded else pay.failure)

    def pay(self, call: int, value: float) -> None:
        if value:
            self.reward += value
            self.learner.reward(call, value)

    def result(self) -> Result:
        played = [n for n in self.plays.values() if sum(n)]
        skews = [(len(n) * max(n) / sum(n) - 1) / (len(n) - 1) for n in played]
        return Result(self.regret, self.reward, float(np.mean(skews)))


def simulate(world: World, factory: LearnerFactory, seed: int) -> Result:
    """Run a new learner through `world`. For a given seed all learners meet the same callers."""
    learner = factory(world.points, seed)
    match = _Match(world, learner)
    rng = np.random.default_rng([seed, _CALLER_STREAM])
    cells = rng.choice(len(world.cells), world.calls, p=world.cell_shares).tolist()
    levels = rng.choice(len(LEVEL_SHARES), world.calls, p=LEVEL_SHARES).tolist()
    dice = rng.random((world.calls, 3 * len(world.flows[0].steps) + 1))
    stages = {start: _Stage(flow) for start, flow in world.flows.items()}
    stage = stages[0]
    for call in range(world.calls):
        stage = stages.get(call, stage)
        match.play(stage, call, cells[call], levels[call], dice[call].tolist())
        learner.end(call)
        if (call + 1) % world.batch == 0:
            learner.refit()
    return match.result()
