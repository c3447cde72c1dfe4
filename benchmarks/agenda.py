"""Simulated calls to the agenda example, for the Scheduler's benchmarks."""

import math
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any, get_args

import numpy as np

from callwise_client.policy import FORMAT, Policy
from callwise_client.turn_taking.moments import Kind
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.script import Script
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.examples.errands import scenarios
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.strategies import Exploring, Strategy, strategy_for
from learning.episodes import Floats
from learning.scheduler.episodes import Experience
from learning.scheduler.training import train
from learning.simulators.manner import Manner
from learning.simulators.running import start_of
from learning.simulators.troupe import Performance, Troupe

COMPLETION, DURATION, HEARD_OUT, LATENCY, CUT_INS, FALSE_CUT_INS = range(6)
_AT = start_of(0)
SCENARIOS = scenarios("agenda", datetime.fromtimestamp(_AT, UTC).date())
_STAGES = (0.1, 0.05, 0.05, 0.05, 0.05, 0)
"""The chance of going against the policy at a word. An epsilon of 0.1 does so half the time."""


@dataclass(frozen=True)
class Setup:
    initiative: str
    timing: Timing
    manner: Manner
    policy: dict[str, Any] | None = None


@cache
def _script() -> Script:
    source = EXAMPLES["agenda"].read_bytes() + b"learning: {holdout: 0}"
    return compile_flow(load_flow(source, "agenda").flow)


class Stage:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._troupe = setup, Troupe(_script(), setup.manner)
        pins = {"pinned": {"request": setup.initiative}}
        self._pins = Policy({"format": FORMAT, "points": {}, "controls": pins})
        self.learned = SchedulerPolicy(setup.policy)

    def play(self, seed: str, number: int, exploring: float = 0) -> Performance:
        seed, scenario = f"{seed}:{number}", SCENARIOS[number % len(SCENARIOS)]
        strategy = partial(self._strategy, seed, exploring)
        return self._troupe.stage(seed, _AT, self._pins, strategy, self._setup.timing, scenario)

    def _strategy(self, seed: str, exploring: float, timing: Timing) -> Strategy:
        strategy = strategy_for(timing, self.learned)
        return (
            Exploring(strategy, seed, exploring, math.inf, get_args(Kind))
            if exploring
            else strategy
        )


def measure(setup: Setup, seed: str, numbers: range) -> Floats:
    """A row for each call. The scenarios take turns."""
    stage, rows = Stage(setup), []
    for number in numbers:
        played = stage.play(seed, number)
        rows.append((played.completion, played.duration, *astuple(played.tally)))
    return np.array(rows, float)


def teach(setup: Setup, seed: str, episodes: int) -> tuple[dict[str, Any] | None, list[float]]:
    """The paper's six stages: exploring, then four epsilon-greedy, then greedy.

    Returns the policy of the last, and each episode's reward.
    """
    stage, experience, policy = Stage(setup), Experience(), None
    learns = setup.timing.strategy == "learned"
    for done, chance in enumerate(_STAGES):
        if done and learns:
            policy = train(experience, [setup.timing])
            stage.learned = SchedulerPolicy(policy)
        while len(experience.returns) < (done + 1) * episodes / len(_STAGES):
            exploring = chance if learns and setup.timing.interrupt else 0
            experience.add(stage.play(seed, experience.calls, exploring).call.log)
    return policy, experience.returns[:episodes]
