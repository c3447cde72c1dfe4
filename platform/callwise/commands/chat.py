"""Talks to a flow in the terminal. Nothing is stored."""

import asyncio
import json
import re
import secrets
import sys
import time
from argparse import Namespace

from callwise.commands.flows import pairs, read_flow
from callwise.failure import Failure
from callwise_client.policy import Policy
from dialogue_apps.calls.backends import Backends
from dialogue_apps.channels.bodies import MAX_TEXT
from dialogue_apps.compiling import compile_flow
from dialogue_apps.engine.conversation import Conversation
from dialogue_apps.engine.inputs import (
    BackendResult,
    End,
    Hypothesis,
    Keypad,
    Silence,
    Speech,
    Start,
    Turn,
)
from dialogue_apps.engine.outputs import BackendRequest, Step
from dialogue_apps.examples.offline import OfflineBackends
from dialogue_apps.flow.format import Flow

_HELP = "Type what you would say. An empty line is silence, /1 presses 1, and Ctrl-D hangs up."


def chat(options: Namespace) -> None:
    flow = read_flow(options.flow).flow
    seed = secrets.token_hex(8) if options.seed is None else str(options.seed)

    def call_backend(request: BackendRequest, at: float) -> BackendResult:
        return asyncio.run(_call_backend(flow, request))

    backend = OfflineBackends(flow.backends, others=None if options.samples else call_backend)
    call = Conversation(compile_flow(flow), Policy(), seed, time.time(), backend)
    if sys.stdin.isatty():
        print(_HELP, file=sys.stderr)
    _show(call.send(Start(time.time(), pairs("--context", options.context))), options)
    while not call.state.ended:
        _show(call.send(_next_input()), options)


async def _call_backend(flow: Flow, request: BackendRequest) -> BackendResult:
    backends = Backends()
    headers = {"Callwise-Sandbox": "true", "Idempotency-Key": secrets.token_hex(16)}
    try:
        return await backends.call(flow.backends[request.backend], request, headers)
    finally:
        await backends.close()


def _next_input() -> Turn | End:
    try:
        line = input("> " if sys.stdin.isatty() else "").removeprefix("\ufeff").strip()
    except EOFError:
        return End(time.time())
    except UnicodeDecodeError:
        raise Failure("The input is not UTF-8 text.") from None
    if len(line) > MAX_TEXT:
        raise Failure(f"A turn is at most {MAX_TEXT:,} characters.")
    if re.fullmatch(r"/[0-9*#]+", line):
        return Keypad(time.time(), line[1:])
    return Speech(time.time(), (Hypothesis(line),)) if line else Silence(time.time())


def _show(step: Step, options: Namespace) -> None:
    state = step.state
    causes = [event["cause"] for event in step.events if "cause" in event]
    for note in (*step.warnings, *causes):
        print(f"({note})", file=sys.stderr)
    if options.json:
        print(json.dumps({"say": step.said, "ended": bool(state.ended), "events": step.events}))
    else:
        if step.prompts:
            print(step.said)
        if step.transfer:
            print(f"[Transferred to {step.transfer.text}.]")
        elif state.ended:
            print(f"[Call ended: {state.outcome or state.ended}.]")
    sys.stdout.flush()
