"""Finds a hosted app's sandbox, and lets a page into one call in it."""

import secrets

from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.keys import Grant, page_token
from dialogue_apps.calls.models import Environment
from dialogue_apps.channels.http import PREFIX
from dialogue_apps.flow.format import Flow


def hosted_sandbox(name: str) -> Environment:
    sandboxes = Environment.objects.select_related("app__version").filter(sandbox=True)
    return get_object_or_404(sandboxes, app__name=name, app__version__hosted=True)


def flow_of(environment: Environment) -> Flow:
    if not isinstance(flow := environment.app.settings(), Flow):
        raise Http404
    return flow


def new_call_id(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(12)}"


def ticket(sandbox: Environment, call: str, channel: str) -> dict[str, str]:
    """Where the voice client connects, and the key that it starts with."""
    name = sandbox.app.name
    return {
        "stream": f"{PREFIX.format(app=name)}calls/{call}/stream",
        "key": page_token(Grant(name, sandbox.id, True, channel, call)),
    }
