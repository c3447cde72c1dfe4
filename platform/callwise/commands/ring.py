"""Has the workers ring an app's sandbox with simulated voice callers."""

import json
import secrets
import time
from argparse import Namespace

from callwise.commands.flows import count
from callwise.commands.progress import show_progress
from callwise.failure import Failure
from callwise.startup import open_database

_POLL_SECONDS = 0.5
_MOST_IN_FLIGHT = 200
"""Few enough that the workers also find time to learn, and later calls gain from it."""
_STALLED_SECONDS = 90


def ring(options: Namespace) -> None:
    open_database()
    from callwise.worker import app
    from dialogue_apps.calls.catalog import find_environment
    from dialogue_apps.calls.filing import count_filed
    from learning.tasks import ring_voices
    from learning.voice_ringing import CALLS_PER_TASK, name_prefix

    sandbox = find_environment(options.app, sandbox=True)
    if not (sandbox.app.version and sandbox.app.version.hosted):
        raise Failure(f"'{options.app}' has no flow for simulated callers to talk to.")
    app.set_default()
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    sent, done, moved_at = 0, 0, time.monotonic()
    while done < options.calls:
        while sent < min(options.calls, done + _MOST_IN_FLIGHT):
            end = min(sent + CALLS_PER_TASK, options.calls)
            task = (sandbox.id, seed, sent, end, options.noise)
            ring_voices.apply_async(task, expires=_STALLED_SECONDS)
            sent = end
        time.sleep(_POLL_SECONDS)
        if (filed := min(count_filed(sandbox.id, name_prefix(seed)), options.calls)) > done:
            done, moved_at = filed, time.monotonic()
            show_progress(done, options.calls)
        elif time.monotonic() > moved_at + _STALLED_SECONDS:
            raise Failure(
                f"Stopped after {count(done, 'call')}: is `callwise serve` or `callwise worker` "
                f"running? Then use --seed {seed} to go on."
            )
    report = {"simulated": True, "calls": done, "seed": seed}
    words = f"The sandbox of {options.app} has {count(done, 'simulated call')} with seed {seed}."
    print(json.dumps(report) if options.json else words)
