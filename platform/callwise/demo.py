"""Sets the examples up for `callwise demo`."""

import asyncio
import secrets
from functools import partial

from callwise import worker
from callwise.asgi import Job
from dialogue_apps.calls.catalog import ensure_app
from dialogue_apps.calls.sweeping import abandon_simulated_calls
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.loading import load_flow
from learning.ringing import ring
from learning.simulators.manner import Manner
from learning.tasks import ring_voices
from learning.voice_ringing import CALLS_PER_TASK
from studio.publishing import publish

_VOICE_CALLS = 1_300
_SECONDS_BETWEEN_TASKS = 8


def prepare_demo() -> list[Job]:
    """An app that already has an example's name keeps its own version."""
    jobs: list[Job] = []
    for name, path in EXAMPLES.items():
        app = ensure_app(name)
        flow = (app.version or publish(load_flow(path.read_bytes(), str(path)))[0]).settings()
        sandbox = app.environments.get(sandbox=True)
        if not isinstance(flow, Flow):
            continue
        # Text callers go through the server, which would take them to someone's real back ends.
        if flow.backends:
            jobs.append(partial(_ring_voices, environment_id=sandbox.id, so_far=sandbox.settled))
        else:
            abandon_simulated_calls(sandbox)
            jobs.append(partial(ring, environment_id=sandbox.id, flow=flow, so_far=sandbox.settled))
    return jobs


async def _ring_voices(switchboard: Switchboard, environment_id: int, so_far: int) -> None:
    """One task at a time, which leaves the worker room to learn."""
    seed, step = secrets.randbelow(10**9), CALLS_PER_TASK
    worker.app.set_default()
    for first in range(0, _VOICE_CALLS - so_far, step):
        task = (environment_id, seed, first, first + step, Manner.error_rate)
        await asyncio.to_thread(ring_voices.apply_async, task, expires=_SECONDS_BETWEEN_TASKS * 4)
        await asyncio.sleep(_SECONDS_BETWEEN_TASKS)
