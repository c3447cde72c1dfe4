"""The part of a step that hosted and external calls share: decisions, rewards and the end."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from callwise_client.policy import Policy, arm_key, context_key, draw, is_held_out
from dialogue_apps.engine.outputs import Step
from dialogue_apps.engine.state import Choice, Ending, State
from dialogue_apps.flow.expressions import ExpressionError, clock_variables, condition
from dialogue_apps.flow.modules import Outcome
from dialogue_apps.flow.settings import CommonSettings


class Ledger:
    """Builds one Step on a copy of the state."""

    def __init__(self, settings: CommonSettings, state: State, policy: Policy, at: float) -> None:
        self.settings = settings
        self.policy = policy
        self.state = state.copy()
        self.step = Step(self.state)
        # Two servers' clocks may differ, and a call's time must never run backwards.
        self.state.at = max(at, state.at)
        if not state.ended and self.state.at > state.at:
            self.automatic_reward("second", self.state.at - state.at)

    @cached_property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.state.at, ZoneInfo(self.settings.time_zone))

    @cached_property
    def _clock(self) -> dict[str, Any]:
        return clock_variables(self.now)

    def values(self) -> dict[str, Any]:
        """What templates and conditions can read."""
        return self._clock | self.state.variables

    def log(self, event_type: str, **fields: Any) -> None:
        self.step.events.append({"type": event_type, **fields})

    def start(
        self, variables: dict[str, Any], logged_context: dict[str, Any], *, staged: bool = False
    ) -> None:
        state, share = self.state, 0 if staged else self.settings.learning.holdout
        state.started, state.variables = True, variables
        state.held_out = is_held_out(state.caller or state.seed, share)
        self.log("call_started", context=logged_context, holdout=share, held_out=state.held_out)
        if staged:
            self._exclude()
        self.check_exclusion()

    def reward(self, name: str | None, value: float) -> None:
        self.log("reward_given", name=name, value=value)
        if name:
            self.state.rewarded |= {name}

    def automatic_reward(self, name: str, times: float = 1) -> None:
        if value := self.settings.rewards.get(name):
            self.reward(name, value * times)

    def check_exclusion(self, extra: Mapping[str, Any] | None = None) -> None:
        if self.settings.exclude is None or self.state.excluded:
            return
        try:
            excluded = condition(self.settings.exclude).holds({**self.values(), **(extra or {})})
        except ExpressionError:
            excluded = True  # In doubt, do not experiment on the caller.
        if excluded:
            self._exclude()

    def _exclude(self) -> None:
        self.state.excluded = True
        self.log("call_excluded")

    def choose(
        self, point: str, revisions: Mapping[str, str], context: Mapping[str, Any], *, fresh: bool
    ) -> Choice:
        """Picks among the eligible alternatives, given with their revisions, the default first."""
        state = self.state
        default = self.policy.controls.offered(point, list(revisions))[0]
        names = [default] if state.excluded or state.held_out else revisions
        arms, cell = {name: arm_key(name, revisions[name]) for name in names}, context_key(context)
        odds = self.policy.odds(point, cell, arms, self.settings.point(point).caps)
        earlier = state.chosen.get(point)
        if earlier and not fresh and earlier.alternative in odds:
            return earlier
        is_pinned = list(odds) == [self.policy.controls.pins.get(point)]
        pinned = {"default": arm_key(default, revisions[default])} if is_pinned else {}
        return self._draw(point, odds, revisions, context=cell, **pinned)

    def choose_evenly(self, point: str, revisions: Mapping[str, str]) -> Choice:
        """Without regard to the policy, or to pauses, pins and caps."""
        odds = dict.fromkeys(revisions, 1 / len(revisions))
        return self._draw(point, odds, revisions, context="")

    def _draw(
        self, point: str, odds: Mapping[str, float], revisions: Mapping[str, str], **logged: str
    ) -> Choice:
        state, earlier = self.state, self.state.chosen.get(point)
        eligible, probabilities = list(odds), list(odds.values())
        visit = earlier.visits + 1 if earlier else 1
        played = draw(state.seed.encode(), point, visit, probabilities)
        choice = Choice(eligible[played], probabilities[played], visit)
        state.chosen = {**state.chosen, point: choice}
        self.log(
            "decision_made",
            point=point,
            visit=visit,
            alternative=choice.alternative,
            alternatives=eligible,
            revisions=[revisions[alternative] for alternative in eligible],
            probabilities=probabilities,
            **logged,
        )
        return choice

    def mark(self, outcome: Outcome) -> None:
        if outcome != self.state.outcome:
            self.state.outcome = outcome
            self.log("outcome_marked", outcome=outcome)

    def reward_outcome(self) -> None:
        if self.state.outcome:
            self._reward_once(self.state.outcome)

    def _reward_once(self, name: str) -> None:
        """A module, or the app itself, may already have given the reward of this name."""
        if name not in self.state.rewarded:
            self.automatic_reward(name)

    def hang_up(self) -> None:
        if self.state.outcome == "resolved":
            self.end("completed")
        else:
            self._reward_once("hangup")
            self.end("hangup")

    def end(self, reason: Ending) -> None:
        state = self.state
        self.reward_outcome()
        self.log("call_ended", reason=reason, module=state.module)
        state.ended = reason
        state.module, state.question, state.stack, state.last_said = None, None, (), ()
        self.step.expect = self.step.request = None
