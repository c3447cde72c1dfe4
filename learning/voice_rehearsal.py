"""Voice calls in memory, with both learners at work as they are in the worker."""

from collections import deque
from collections.abc import Iterator

from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.engine.script import Script
from learning.episodes import Log
from learning.rehearsal import Rehearsal
from learning.scheduler.training import (
    MOST_CALLS,
    calls_until_next_lesson,
    improve,
    latest_experience,
)
from learning.simulators.manner import Manner
from learning.simulators.running import start_of
from learning.simulators.troupe import Performance, Troupe


def rehearse_voices(
    rehearsal: Rehearsal, calls: int, seed: int, manner: Manner
) -> Iterator[Performance]:
    script = rehearsal.program
    assert isinstance(script, Script)
    troupe, users = Troupe(script, manner), script.flow.turn_taking.learned
    learned, next_lesson = SchedulerPolicy(), calls_until_next_lesson(0)
    logs: deque[Log] = deque(maxlen=MOST_CALLS)
    for number in range(1, calls + 1):
        played = troupe.ring(f"{seed}:{number}", start_of(number), rehearsal.policy, learned)
        rehearsal.settle(played.call)
        logs.append(played.call.log)
        if users and next_lesson == number < calls:
            next_lesson += calls_until_next_lesson(len(logs))
            if policy := improve(learned, latest_experience(list(logs)), users):
                learned = SchedulerPolicy(policy)
                rehearsal.next_generation()
        yield played
