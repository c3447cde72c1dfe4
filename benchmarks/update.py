"""How long the worker takes over a long log, and then over a few new calls.

    python -m benchmarks.update [--calls 1000000] [--seed 0]

The log is made up and written straight into SQLite. Each call is an external app's: ten decisions
among four alternatives with two context variables, a reward and an end. The probabilities change
every 100 calls. A million calls take about 4 GB of disk.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from typing import Any

import numpy as np
import orjson

from callwise.startup import open_database
from callwise_client.policy import context_key
from learning.parallel import MOST_PROCESSES

POINTS, ALTERNATIVES = 10, ["a", "b", "c", "d"]
NEW_CALLS = 1_000
_CALLS_PER_POLICY = 100
_CONTEXTS = [
    context_key({"plan": p, "returning": r}) for p in ("free", "pro", "team") for r in (False, True)
]
_START = {"type": "call_started", "context": {}, "holdout": 0, "held_out": False}
_END = '[{"type":"call_ended","reason":"completed","module":null}]'
_CALL_SQL = """INSERT INTO calls_call
    (id, environment_id, name, channel, started_at, last_at, ended_at,
    ending, entry_count) VALUES (%s, %s, %s, 'api', %s, %s, %s, 'completed', %s)"""
_ENTRY_SQL = """INSERT INTO calls_entry (call_id, number, at, events, key, fingerprint, answer)
    VALUES (%s, %s, %s, %s, '', '', '{}')"""


def write_calls(first: int, count: int, seed: int) -> None:
    open_database()
    from django.db import connection, transaction

    from dialogue_apps.calls.catalog import ensure_app

    environment = ensure_app("bot").environments.get(sandbox=False).id
    random = np.random.default_rng([seed, first])
    for start in range(first + 1, first + count + 1, 50_000):
        ids = range(start, min(start + 50_000, first + count + 1))
        with transaction.atomic(), connection.cursor() as cursor:
            calls = [(n, environment, str(n), n, n, n, POINTS + 2) for n in ids]
            cursor.executemany(_CALL_SQL, calls)
            for offset in range(0, len(ids), _CALLS_PER_POLICY):
                cursor.executemany(
                    _ENTRY_SQL, list(_entries(ids[offset:][:_CALLS_PER_POLICY], random))
                )


def _entries(ids: range, random: np.random.Generator) -> Iterator[tuple[int, int, int, str]]:
    odds = random.dirichlet([2, 2, 2, 6], (POINTS, len(_CONTEXTS)))
    contexts = random.integers(len(_CONTEXTS), size=len(ids))
    draws = random.random((POINTS, len(ids), 1))
    played = (draws > odds[:, contexts].cumsum(axis=2)).sum(axis=2).clip(max=3).T
    rewards = (random.random(len(ids)) < 0.1 + 0.01 * played.sum(axis=1)).tolist()

    @cache
    def decision(point: int, context: int, arm: int) -> str:
        event = {
            "type": "decision_made",
            "point": f"point{point}",
            "visit": 1,
            "alternative": ALTERNATIVES[arm],
            "alternatives": ALTERNATIVES,
            "revisions": [""] * len(ALTERNATIVES),
            "probabilities": odds[point, context].tolist(),
            "context": _CONTEXTS[context],
        }
        return orjson.dumps([event] if point else [_START, event]).decode()

    for call, context, arms, reward in zip(
        ids, contexts.tolist(), played.tolist(), rewards, strict=True
    ):
        texts = [decision(point, context, arm) for point, arm in enumerate(arms)]
        texts += [f'[{{"type":"reward_given","name":null,"value":{float(reward)}}}]', _END]
        yield from ((call, number, call, text) for number, text in enumerate(texts, 1))


def update() -> dict[str, float]:
    """Settles, reads, learns and publishes, as the worker does."""
    open_database()
    from dialogue_apps.calls.catalog import find_environment
    from learning import updating
    from monitoring.overview import overview

    environment, started = find_environment("bot", sandbox=False), time.perf_counter()
    updating.update(environment, time.time() + 3_600)
    seconds = time.perf_counter() - started
    own, child = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    memory = (own.ru_maxrss + child.ru_maxrss * MOST_PROCESSES) / 1e6  # As if all peaked together.
    return {
        "seconds": round(seconds, 2),
        "gb": round(memory, 2),
        "calls": overview(environment.id).report.calls,
    }


def _in_a_new_process(function: Callable[..., Any], *arguments: int) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.update", description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CALLWISE_DATA=folder, DATABASE_URL="", OPENBLAS_NUM_THREADS="1")
        _in_a_new_process(write_calls, 0, options.calls, options.seed)
        full = _in_a_new_process(update)
        _in_a_new_process(write_calls, options.calls, NEW_CALLS, options.seed)
        routine = _in_a_new_process(update)
    ratio = round(routine["seconds"] / full["seconds"], 3)
    print(json.dumps({**full, "routine": routine, "routine_ratio": ratio}))


if __name__ == "__main__":
    main()
