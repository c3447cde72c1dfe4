"""Adds a person's judgement of a turn to the call's own log."""

import asyncio
import secrets

from dialogue_apps.calls.history import find_call
from dialogue_apps.calls.requests import Request
from dialogue_apps.calls.switchboard import Switchboard
from dialogue_apps.engine.inputs import AnnotateCutIn, Annotation
from dialogue_apps.engine.outputs import Refused


def annotate(environment_id: int, call: str, annotation: Annotation) -> None:
    """A turn's latest annotation stands, so a repeat changes nothing. Raises Refused."""
    log = find_call(environment_id, call)
    if isinstance(annotation, AnnotateCutIn) and not any(
        event["type"] == "turn_timed"
        and event["turn"] == annotation.turn
        and event["reason"] != "client"
        for _, events in log.entries
        for event in events
    ):
        raise Refused("invalid_request", f"The Scheduler did not end turn {annotation.turn}.")
    key = f"annotation:{secrets.token_hex(8)}"
    asyncio.run(_submit(Request(environment_id, call, key, annotation)))


async def _submit(request: Request) -> None:
    switchboard = Switchboard()
    try:
        await switchboard.submit(request)
    finally:
        await switchboard.close()
