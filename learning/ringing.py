"""Simulated callers who ring a running server's sandbox, for the demo."""

import asyncio
import logging
import secrets
import time
from random import Random

import orjson

from dialogue_apps.calls.models import Call
from dialogue_apps.calls.requests import Request
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.engine.inputs import Input, Start
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.format import Flow
from learning.simulators.caller import Caller, Heard
from learning.simulators.running import caller_for, seconds_to_reply

BUSY_CALLS = 6_000
"""Enough to learn from. After these, a trickle keeps the page alive without filling the disk."""
_LINES = 8
_HEAD_START = 200
"""Seconds. Calls pass in virtual time, and must be over by now to settle."""

logger = logging.getLogger(__name__)


async def ring(switchboard: Switchboard, environment_id: int, flow: Flow, so_far: int) -> None:
    """Runs until it is cancelled."""
    random, lines = Random(), asyncio.Semaphore(_LINES)
    async with asyncio.TaskGroup() as calls:
        while True:
            await lines.acquire()
            caller = caller_for(flow, random, time.time())
            call = calls.create_task(_call(switchboard, environment_id, caller))
            call.add_done_callback(lambda _: lines.release())
            so_far += 1
            await asyncio.sleep(1 / _calls_per_second(so_far))


def _calls_per_second(so_far: int) -> float:
    """Slow at first, so that someone who opens the page sees the traffic move."""
    return min(40, 6 + so_far / 20) if so_far < BUSY_CALLS else 0.5


async def _call(switchboard: Switchboard, environment_id: int, caller: Caller) -> None:
    name, number = f"simulated-{secrets.token_hex(8)}", 0
    turn: Input = Start(time.time() - _HEAD_START, caller.context())
    while True:
        request = Request(
            environment_id,
            name,
            f"turn:{number}",
            turn,
            sandbox=True,
            channel=Call.Channel.SIMULATOR,
        )
        try:
            answer = orjson.loads(await switchboard.submit(request))
        except Refused as refusal:
            logger.warning("A simulated call was refused: %s", refusal)
            return
        if answer["ended"]:
            return
        turn = caller.reply(
            Heard(answer["prompts"], answer["expect"]), turn.at + seconds_to_reply(answer["say"])
        )
        number += 1
