"""Simulated voice callers who ring a sandbox, a few to a task, so that any worker can take some."""

import time
from functools import lru_cache

from dialogue_apps.calls.catalog import load_policy, load_scheduler_policy
from dialogue_apps.calls.filing import file_simulated
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.reader import load_program
from dialogue_apps.engine.script import Script
from learning.simulators.manner import LONGEST_CALL, Manner
from learning.simulators.troupe import Troupe

CALLS_PER_TASK = 20

_program = lru_cache(maxsize=8)(load_program)


def name_prefix(seed: int) -> str:
    return f"voice-{seed}-"


def ring_sandbox(environment: Environment, seed: int, numbers: range, error_rate: float) -> None:
    script = _program(environment.app.version_id)
    assert isinstance(script, Script)
    policy = load_policy(environment.snapshot_id)
    learned = load_scheduler_policy(environment.id, policy.generation)
    troupe = Troupe(script, Manner(error_rate))
    # They pass in virtual time, and must be over by now to settle.
    at = time.time() - LONGEST_CALL
    names = (f"{name_prefix(seed)}{number}" for number in numbers)
    file_simulated(
        environment, {name: troupe.ring(name, at, policy, learned).call for name in names}
    )
