"""How quickly every page's data comes back, with a tenth of the calls and then with all of them.

    python -m benchmarks.dashboard [--calls 1000000] [--requests 20]

The calls are simulated ones to the Livebox example, with two context variables added; one in ten
is streamed. A few thousand are repeated over 90 days, written straight into SQLite, and then
settled, learned from and counted by the worker's own code. A million take about 4 GB of disk.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from random import Random

import httpx
import numpy as np

from benchmarks.server import Installation
from callwise.startup import open_database
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.loading import CheckedFlow, load_flow
from learning.rehearsal import Rehearsal
from learning.simulators import running
from learning.simulators.manner import Manner
from learning.voice_rehearsal import rehearse_voices

DAYS = 90
_DISTINCT_CALLS = 3_000
_CONTEXT = """variables:
  returning: boolean
  plan: {type: choice, choices: [basic, fibre, business]}
"""
_PAGES = (
    "?",
    "flow/?",
    "points/?",
    "points/?point=bypass&",
    "turn-taking/?",
    "calls/?",
    "calls/?module=check_light&ending=hangup&",
    "calls/?point=install&alternative=all_at_once&",
    "calls/?call=call-1&",
    "calls/?view=misunderstood&",
    "health/?",
)
_FILTERS = ("period=30", "period=all", "period=all&version=1&context=plan+%3D+fibre")


def _flow() -> CheckedFlow:
    source = EXAMPLES["livebox"].read_text("utf-8").replace("variables:\n", _CONTEXT)
    source = source.replace(
        "    next: install\n", "    next: install\n    context: [returning, plan]\n"
    )
    return load_flow(source.encode(), "livebox")


def _played(checked: CheckedFlow, count: int, seed: int) -> list[Conversation]:
    script = compile_flow(checked.flow)
    calls = list(running.simulate(Rehearsal(script, seed), count - count // 10, seed))
    calls += [
        each.call for each in rehearse_voices(Rehearsal(script, seed), count // 10, seed, Manner())
    ]
    Random(seed).shuffle(calls)
    return calls


def _add_calls(played: list[Conversation], calls: int) -> float:
    """Returns how many calls a second the roll-ups took in."""
    from benchmarks.stocking import stock
    from dialogue_apps.calls.catalog import find_environment
    from learning import updating
    from monitoring.rollups.folding import fold

    stock(find_environment("livebox", sandbox=False), played, calls, DAYS)
    updating.update(find_environment("livebox", sandbox=False), time.time() + 3_600)
    environment, started = find_environment("livebox", sandbox=False), time.perf_counter()
    while fold(environment):
        pass
    return calls / (time.perf_counter() - started)


def _time_pages(installation: Installation, requests: int) -> dict[str, float]:
    """By page, the p95 in milliseconds under its slowest filter."""
    with installation.serving("serve", "--no-worker") as server, httpx.Client(timeout=60) as http:
        http.get(installation.run("link"))

        def p95(address: str) -> float:
            answers = [http.get(address).raise_for_status() for _ in range(requests + 1)]
            return float(np.quantile([a.elapsed.total_seconds() for a in answers[1:]], 0.95))

        app = f"{server.url}/apps/livebox/"
        return {
            page.strip("?&") or "overview": round(
                1e3 * max(p95(app + page + f) for f in _FILTERS), 1
            )
            for page in _PAGES
        }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--requests", type=int, default=20, help="for each page and filter")
    parser.add_argument("--seed", type=int, default=0)
    options, checked = parser.parse_args(), _flow()
    tenth = options.calls // 10
    played = _played(checked, min(_DISTINCT_CALLS, tenth), options.seed)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CALLWISE_DATA=folder, DATABASE_URL="", OPENBLAS_NUM_THREADS="1")
        open_database()
        from studio.publishing import publish

        publish(checked)
        installation = Installation(Path(folder))
        _add_calls(played, tenth)
        small = _time_pages(installation, options.requests)
        pace = _add_calls(played, options.calls - tenth)
        large = _time_pages(installation, options.requests)
    print(f"{'p95 in ms, simulated calls':48}{tenth:>10,}{options.calls:>12,}")
    for page in large:
        print(f"{page:48}{small[page]:10}{large[page]:12}")
    slowest = max(large, key=large.__getitem__)
    report = {"calls": options.calls, "p95_ms": large[slowest], "slowest": slowest}
    report |= {
        "growth": round(large[slowest] / small[slowest], 2),
        "counted_per_second": round(pace),
    }
    print(json.dumps(report | {"pages": large, "simulated": True}))


if __name__ == "__main__":
    main()
