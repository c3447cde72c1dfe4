"""Simulated voice calls to one flow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from callwise_client.policy import Policy
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.script import Script
from dialogue_apps.examples.errands import Scenario
from dialogue_apps.examples.offline import OfflineBackends
from dialogue_apps.flow.turn_taking import Timing
from dialogue_apps.scheduler.strategies import Strategy, strategy_for
from learning.simulators.manner import Manner
from learning.simulators.planner import PlannerCaller
from learning.simulators.recogniser import Vocabulary
from learning.simulators.running import caller_for
from learning.simulators.tally import Tally
from learning.simulators.voice import VoiceCall


@dataclass(frozen=True)
class Performance:
    call: Conversation
    tally: Tally
    completion: float
    """The share of the caller's errands that were done; with none, whether it was resolved."""

    @property
    def duration(self) -> float:
        return self.call.state.at - self.call.state.started_at


class Troupe:
    """The same seed gives the same caller."""

    def __init__(self, script: Script, manner: Manner) -> None:
        self._script, self._manner = script, manner
        self._vocabulary = Vocabulary(script.flow)

    def ring(self, seed: str, at: float, policy: Policy, learned: SchedulerPolicy) -> Performance:
        """As a live call goes: it draws its strategy, and explores within the flow's bounds."""
        return self.stage(seed, at, policy, partial(strategy_for, policy=learned, seed=seed))

    def stage(
        self,
        seed: str,
        at: float,
        policy: Policy,
        strategy: Callable[[Timing], Strategy],
        timing: Timing | None = None,
        scenario: Scenario | None = None,
    ) -> Performance:
        flow, random = self._script.flow, Random(seed)
        caller = PlannerCaller(flow, random, scenario) if scenario else caller_for(flow, random, at)
        backends = OfflineBackends(flow.backends, caller.entries)
        call = Conversation(self._script, policy, seed, at, backends)
        probes = not (timing and timing.strategy == "timer")
        voice = VoiceCall(call, caller, self._vocabulary, self._manner)
        tally = voice.play(strategy, timing, probes=probes)
        if isinstance(caller, PlannerCaller):
            return Performance(call, tally, caller.scenario.completion(backends.entries))
        return Performance(call, tally, call.state.outcome == "resolved")
