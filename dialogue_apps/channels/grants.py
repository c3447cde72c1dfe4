"""Which environment a request's key opens."""

import time

from accounts.keys import Grant, find_grant
from dialogue_apps.calls.store import Store
from dialogue_apps.engine.outputs import Refused

_REMEMBERED_SECONDS = 5


class Grants:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Grant] = {}
        self._expires = 0.0

    async def check(self, token: str, app: str, streamed_call: str | None = None) -> Grant:
        if (now := time.monotonic()) > self._expires:
            self._known, self._expires = {}, now + _REMEMBERED_SECONDS
        grant = self._known.get(token)
        if grant is None and (grant := await self._store.read(find_grant, token)):
            self._known[token] = grant
        return check_grant(grant, app, streamed_call)


def check_grant(grant: Grant | None, app: str, streamed_call: str | None = None) -> Grant:
    if grant is None:
        raise Refused("unauthorized", "Send a valid API key as 'Authorization: Bearer KEY'.")
    if grant.app != app:
        raise Refused("unknown_app", f"Unknown app '{app[:64]}': this key is for '{grant.app}'.")
    if grant.call not in (None, streamed_call):
        raise Refused("unauthorized", "This token opens one call's WebSocket, and nothing else.")
    return grant
