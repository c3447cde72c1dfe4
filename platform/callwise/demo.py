"""Sets the examples up for `callwise demo`."""

from functools import partial

from callwise.asgi import Job
from dialogue_apps.calls.catalog import ensure_app
from dialogue_apps.calls.sweeping import abandon_simulated_calls
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.loading import load_flow
from learning.ringing import ring
from studio.publishing import publish


def prepare_demo() -> list[Job]:
    """An app that already has an example's name keeps its own version."""
    jobs: list[Job] = []
    for name, path in EXAMPLES.items():
        app = ensure_app(name)
        flow = (app.version or publish(load_flow(path.read_bytes(), str(path)))[0]).settings()
        sandbox = app.environments.get(sandbox=True)
        # Simulated callers must never reach someone's real back ends.
        if isinstance(flow, Flow) and not flow.backends:
            abandon_simulated_calls(sandbox)
            jobs.append(partial(ring, environment_id=sandbox.id, flow=flow, so_far=sandbox.settled))
    return jobs
