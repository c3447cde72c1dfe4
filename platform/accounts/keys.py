"""API keys, and the short-lived tokens with which a page calls the same API."""

import secrets
from hashlib import sha256
from typing import NamedTuple

from django.core import signing

from accounts.models import ApiKey

PAGE_TOKEN_SECONDS = 3_600
_PAGE_PREFIX = "cw_page_"
_PAGE_SALT = "callwise.page-token"


class Grant(NamedTuple):
    """What a key or token opens."""

    app: str
    environment_id: int
    sandbox: bool
    channel: str = "api"
    call: str | None = None
    """If set, it opens that call's WebSocket and nothing else."""


def digest(secret: str) -> str:
    """A fast hash is enough for secrets that are long and random."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def create_key(environment_id: int, *, sandbox: bool) -> str:
    key = f"cw_{'test' if sandbox else 'live'}_{secrets.token_hex(24)}"
    ApiKey.objects.create(environment_id=environment_id, digest=digest(key), hint=key[-4:])
    return key


def revoke_key(key: str) -> bool:
    return ApiKey.objects.filter(digest=digest(key)).delete()[0] > 0


def page_token(grant: Grant) -> str:
    return _PAGE_PREFIX + signing.dumps(grant, salt=_PAGE_SALT)


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def find_grant(token: str) -> Grant | None:
    if token.startswith(_PAGE_PREFIX):
        signed = token.removeprefix(_PAGE_PREFIX)
        try:
            return Grant(*signing.loads(signed, salt=_PAGE_SALT, max_age=PAGE_TOKEN_SECONDS))
        except signing.BadSignature:
            return None
    keys = ApiKey.objects.filter(digest=digest(token))
    row = keys.values_list("environment__app__name", "environment", "environment__sandbox").first()
    return Grant(*row) if row else None
