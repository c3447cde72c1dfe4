"""What a micro-turn costs, and how many streamed calls one process holds.

    python -m benchmarks.streams [--calls 300] [--seconds 30] [--flow agenda]

Each call sends four changing partial results a second, whether or not they are answered, under
the learned strategy. The words are a simulated caller's, through the simulated recogniser. Server
time includes committing the turns. The server, its worker and this client share the machine.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import aiohttp
import numpy as np
import orjson
import psutil

from benchmarks.server import Installation, Server
from dialogue_apps.engine.inputs import Speech
from dialogue_apps.examples import EXAMPLES
from dialogue_apps.examples.errands import Errand, Scenario
from dialogue_apps.examples.planner import PLANNERS
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.language.turn_taking import plain_words
from learning.simulators.caller import Caller, Heard
from learning.simulators.manner import Manner, embroider
from learning.simulators.planner import PlannerCaller
from learning.simulators.recogniser import Recogniser, Vocabulary
from learning.simulators.running import caller_for

_INTERVAL = 0.25


@dataclass
class Run:
    address: str
    key: str
    flow: Flow
    vocabulary: Vocabulary
    is_measuring: bool = False
    partials: int = 0
    waits: list[float] = field(default_factory=list)
    """From a partial result to its `wait`."""
    commits: list[float] = field(default_factory=list)
    """From an end of turn to its `speak`."""
    errors: int = 0


def _caller(flow: Flow, random: Random) -> Caller:
    """With errands of their own: the examples' few scenarios would flatter the server's caches."""
    if flow.name not in PLANNERS:
        return caller_for(flow, random, time.time())
    errands = []
    for name in random.sample(list(flow.variables["name"].choices), 3):
        day, hour = datetime.fromtimestamp(time.time(), UTC).date(), random.randint(6, 19)
        hours = {"start": f"{hour:02}:00", "end": f"{hour + random.randint(1, 4):02}:00"}
        day += timedelta(random.randint(1, 300))
        errands.append(Errand({"action": "add", "name": name, "day": str(day), "hours": hours}))
    return PlannerCaller(flow, random, Scenario({}, tuple(errands), {}))


class Call:
    def __init__(self, run: Run, socket: aiohttp.ClientWebSocketResponse, random: Random) -> None:
        self._run, self._socket, self._random = run, socket, random
        self._caller = _caller(run.flow, random)
        self._recogniser = Recogniser(run.vocabulary, Manner.error_rate, random)
        self._unanswered: deque[float] = deque()
        self._ended_turn_at: float | None = None
        self._reply: dict[str, Any] = {}
        self._spoken = asyncio.Event()

    async def listen(self) -> None:
        run = self._run
        async for frame in self._socket:
            message, now = orjson.loads(frame.data), time.perf_counter()
            if message["type"] == "wait" and self._unanswered:
                sent_at = self._unanswered.popleft()
                run.waits += [now - sent_at] * run.is_measuring
            elif message["type"] == "speak":
                if self._ended_turn_at and run.is_measuring:
                    run.commits.append(now - self._ended_turn_at)
                self._reply, self._ended_turn_at = message, None
                self._unanswered.clear()
                self._spoken.set()
            run.errors += message["type"] == "error"

    async def talk(self, due: float) -> float:
        """Returns when the next partial result is due."""
        await self._send("start", key=self._run.key)
        while await self._spoken.wait() and not (reply := self._reply)["ended"]:
            self._spoken.clear()
            self._recogniser.restart()
            await self._send("played", turn=reply["turn"])
            before = ""
            for word in self._words(reply):
                self._recogniser.hear(word)
                ((text, confidence),) = self._recogniser.hypotheses()
                if text == before or not text:
                    continue
                await asyncio.sleep(due - time.perf_counter())
                if self._spoken.is_set():
                    break
                self._unanswered.append(time.perf_counter())
                self._run.partials += self._run.is_measuring
                before, due = text, due + _INTERVAL
                await self._send("partial", turn=reply["turn"], text=text, confidence=confidence)
            if not before:
                await self._send("keys", turn=reply["turn"], digits="*")
            elif not self._spoken.is_set():
                self._ended_turn_at = time.perf_counter()
                await self._send("end_of_turn", turn=reply["turn"])
        return due

    def _words(self, reply: dict[str, Any]) -> list[str]:
        meant = self._caller.reply(Heard(reply["prompts"], reply["expect"]), time.time())
        text = (
            " ".join(plain_words(meant.hypotheses[0].text)) if isinstance(meant, Speech) else "um"
        )
        return embroider(text, reply["expect"]["type"], self._random, was_misunderstood=False)

    async def _send(self, kind: str, **fields: Any) -> None:
        await self._socket.send_str(orjson.dumps({"type": kind, **fields}).decode())


async def keep_calling(run: Run, session: aiohttp.ClientSession, seed: str, ramp: float) -> None:
    random = Random(seed)
    await asyncio.sleep(random.uniform(0, ramp))
    due = time.perf_counter()
    while True:
        async with session.ws_connect(run.address.format(random.getrandbits(60))) as socket:
            call = Call(run, socket, random)
            listening = asyncio.create_task(call.listen())
            try:
                due = await call.talk(due)
            finally:
                listening.cancel()


async def measure(run: Run, server: Server, options: argparse.Namespace) -> dict[str, Any]:
    process, warm_up = psutil.Process(server.process.pid), options.seconds / 3
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        lines = [
            asyncio.create_task(keep_calling(run, session, f"{options.seed}:{line}", warm_up / 2))
            for line in range(options.calls)
        ]
        await asyncio.sleep(warm_up)
        run.is_measuring, cpu = True, sum(process.cpu_times()[:2])
        await asyncio.sleep(options.seconds)
        run.is_measuring, cpu = False, sum(process.cpu_times()[:2]) - cpu
        run.errors += sum(not line.cancel() for line in lines)
        await asyncio.wait(lines)
    return {
        "calls": options.calls,
        "partials_per_second": round(run.partials / options.seconds),
        "turns_per_second": round(len(run.commits) / options.seconds),
        "micro_turn_ms": round(1e3 * cpu / run.partials, 3),
        "p50_ms": round(1e3 * float(np.quantile(run.waits, 0.5)), 1),
        "p99_ms": round(1e3 * float(np.quantile(run.waits, 0.99)), 1),
        "commit_p99_ms": round(1e3 * float(np.quantile(run.commits, 0.99)), 1),
        "errors": run.errors,
        "memory_mb": round(process.memory_info().rss / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.streams", description=__doc__)
    parser.add_argument("--calls", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--flow", choices=EXAMPLES, default="agenda")
    parser.add_argument("--database", default="")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    flow = load_flow(EXAMPLES[options.flow].read_bytes(), options.flow).flow
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder), {"DATABASE_URL": options.database})
        installation.run("publish", flow.name)
        installation.run("control", flow.name, "pin", "turn_taking", "learned")
        key = installation.run("key", "create", flow.name)
        with installation.serving() as server:
            address = f"{server.url}/api/v1/apps/{flow.name}/calls/{{}}/stream"
            run = Run(address, key, flow, Vocabulary(flow))
            print(json.dumps(asyncio.run(measure(run, server, options))))


if __name__ == "__main__":
    main()
