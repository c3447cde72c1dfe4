"""Checks for things that would run, but not as their designer meant."""

from collections.abc import Iterator

from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.problems import Problem, suggestion
from dialogue_apps.flow.sensitivity import sensitive_variables
from dialogue_apps.flow.settings import AUTOMATIC_REWARDS
from dialogue_apps.flow.variants import Variant


def check_intentions(flow: Flow, variants: dict[str, list[Variant]]) -> Iterator[Problem]:
    sensitive = sensitive_variables(flow, variants)
    for name, module in flow.modules.items():
        for variable in sensitive.intersection(module.context):
            message = f"'{variable}' is sensitive, and a decision's context is logged."
            yield Problem("sensitive_context", message, ("modules", name, "context"))
    every = [variant for options in variants.values() for variant in options]
    if not flow.rewards and any(variant.alternative for variant in every):
        message = "There are no 'rewards', so only those sent to the API can teach the flow."
        yield Problem("no_rewards", message, (), "warning")
    given = {variant.does.reward for variant in every}
    unclaimed = [name for name in AUTOMATIC_REWARDS if name not in flow.rewards]
    for name in flow.rewards:
        is_given = name in given or name in AUTOMATIC_REWARDS
        if not is_given and (hint := suggestion(name, unclaimed, likeness=0.8)):
            message = f"No module gives this reward, and it is not built in.{hint}"
            yield Problem("unused_reward", message, ("rewards", name), "warning")
    for variant in every:
        does = variant.does
        if (does.call or does.check) and not (does.on_fail or flow.defaults.on_fail):
            message = "If the back end fails, the call ends with an apology. Add 'on_fail'."
            at = variant.path("call" if does.call else "check")
            yield Problem("no_failure_path", message, at, "warning")
        if variant.waits and does.timeout >= flow.limits.silence:
            message = "The call would be swept while it waits. Raise 'limits.silence'."
            yield Problem("timeout_too_long", message, variant.path("timeout"), "warning")
        if does.ask and does.next and not does.into:
            message = "'next' is never taken: only an answer put 'into' a variable goes there."
            yield Problem("unused_next", message, variant.path("next"), "warning")
