"""After each micro-turn, a strategy says how much silence to wait for."""

from collections.abc import Collection, Sequence
from typing import Protocol

from callwise_client.policy import draw
from callwise_client.turn_taking.moments import Kind, Moment
from callwise_client.turn_taking.policy import Plan, SchedulerPolicy
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.handcrafted import Handcrafted

_SAFE_TO_TRY: tuple[Kind, ...] = ("nothing", "enough", "objection")
_CHANCE_PER_MICRO_TURN = 0.1


class Strategy(Protocol):
    def plan(self, moments: Sequence[Moment], pause: float) -> Plan:
        """`moments` are the turn's so far, and `pause` is the timer's silence at this question."""


class Timer:
    def plan(self, moments: Sequence[Moment], pause: float) -> Plan:
        return Plan(pause)


class Learned:
    def __init__(self, timing: Timing, policy: SchedulerPolicy) -> None:
        self._timing, self._policy = timing, policy

    def plan(self, moments: Sequence[Moment], pause: float) -> Plan:
        timing, moment = self._timing, moments[-1]
        if timing.features == "paper":
            speaks = timing.interrupt and self._policy.paper.prefers_speaking(moment)
            return Plan.interrupting(moment.kind) if speaks else Plan(pause)
        return self._policy.plan(moment, timing.cut_in, timing.ceiling, interrupt=timing.interrupt)


class Exploring:
    """Now and then does the opposite of a strategy, at most `tries` times in a call."""

    def __init__(
        self, strategy: Strategy, seed: str, chance: float, tries: float, kinds: Collection[Kind]
    ) -> None:
        self._strategy, self._seed, self._kinds = strategy, seed.encode(), kinds
        self._odds, self._tries, self._draws = (chance, 1 - chance), tries, 0

    def plan(self, moments: Sequence[Moment], pause: float) -> Plan:
        plan, kind = self._strategy.plan(moments, pause), moments[-1].kind
        if self._tries <= 0 or kind not in self._kinds:
            return plan
        self._draws += 1
        if draw(self._seed, "explore", self._draws, self._odds):
            return plan
        self._tries -= 1
        return Plan(pause) if plan.interrupts else Plan.interrupting(kind)


def strategy_for(timing: Timing, policy: SchedulerPolicy, seed: str | None = None) -> Strategy:
    """Given a call's seed, the learned strategy may explore in that call."""
    if timing.strategy == "timer":
        return Timer()
    if timing.strategy == "handcrafted":
        return Handcrafted(timing)
    learned, odds = Learned(timing, policy), (timing.explore, 1 - timing.explore)
    if seed and timing.interrupt and draw(seed.encode(), "explore", 0, odds) == 0:
        return Exploring(learned, seed, _CHANCE_PER_MICRO_TURN, 1, _SAFE_TO_TRY)
    return learned
