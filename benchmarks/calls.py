"""Turns and decisions per second through the HTTP API, beside a request that does next to nothing.

    python -m benchmarks.calls [--calls 1000] [--connections 32] [--database URL]

Every turn is free text, understood and committed. The server, its worker and this client share
the machine. A database given by URL must be empty.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import psutil

from benchmarks.client import Api, connect, in_parallel
from benchmarks.server import Installation, Server

Post = Callable[..., Awaitable[Any]]
Play = Callable[[Post, str, Random], Awaitable[None]]

_NO = ("no", "no I'm afraid not")
_REPLIES = {"has_internet": _NO, "wants_technician": _NO, "check_light": ("green", "it's green")}


async def hosted_call(post: Post, name: str, random: Random) -> None:
    answer, turn = await post("calls", id=name), 0
    while not answer["ended"]:
        turn += 1
        replies = _REPLIES.get(answer["expect"]["module"], ("yes", "yes it is"))
        answer = await post(f"calls/{name}/turns", turn=turn, text=random.choice(replies))


async def external_call(post: Post, name: str, random: Random) -> None:
    for point in ("prompt", "voice", "model"):
        await post(f"calls/{name}/decisions", point=point, alternatives=["a", "b", "c"])
    await post(f"calls/{name}/rewards", key="booked", value=random.random())
    await post(f"calls/{name}/end")


async def measure(
    api: Api, server: Server, play: Play, options: argparse.Namespace
) -> dict[str, float]:
    random, latencies = Random(options.seed), []

    async def post(path: str, **body: Any) -> Any:
        sent = time.perf_counter()
        answer = await api.post(path, **body)
        latencies.append(time.perf_counter() - sent)
        return answer

    await play(api.post, "warm-up", random)
    process = psutil.Process(server.process.pid)
    started, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    await in_parallel(
        options.connections, range(options.calls), lambda n: play(post, str(n), random)
    )
    return {
        "per_second": round(len(latencies) / (time.perf_counter() - started)),
        "p50_ms": round(1e3 * float(np.quantile(latencies, 0.5)), 1),
        "p99_ms": round(1e3 * float(np.quantile(latencies, 0.99)), 1),
        "server_cpu_us": round(1e6 * (sum(process.cpu_times()[:2]) - cpu) / len(latencies)),
    }


async def run(installation: Installation, options: argparse.Namespace) -> dict[str, Any]:
    installation.run("publish", "livebox")
    keys = {app: installation.run("key", "create", app) for app in ("livebox", "bot")}
    figures: dict[str, Any] = {}
    with installation.serving() as server:
        for name, app, play in (
            ("turns", "livebox", hosted_call),
            ("decisions", "bot", external_call),
        ):
            async with connect(server.url, app, keys[app]) as api:
                figures[name] = await measure(api, server, play, options)
        async with connect(server.url, "bot", keys["bot"]) as api:

            async def health(_: int) -> None:
                await api.get("/healthz")

            started = time.perf_counter()
            await in_parallel(options.connections, range(5 * options.calls), health)
            figures["health_per_second"] = round(
                5 * options.calls / (time.perf_counter() - started)
            )
        figures["memory_mb"] = round(psutil.Process(server.process.pid).memory_info().rss / 1e6)
    return {
        "ratio": round(figures["turns"]["per_second"] / figures["health_per_second"], 2),
        **figures,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calls", description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000)
    parser.add_argument("--connections", type=int, default=32)
    parser.add_argument("--database", default="")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder), {"DATABASE_URL": options.database})
        print(json.dumps(asyncio.run(run(installation, options))))


if __name__ == "__main__":
    main()
