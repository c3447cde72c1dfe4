"""Alerts by webhook, signed as in Standard Webhooks 1.0.0 (standardwebhooks.com)."""

import hmac
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass
from http import HTTPStatus

import httpx

from monitoring.health.events import Event, Undelivered

_TIMEOUT = 15
_SECRET_RULE = (
    "CALLWISE_WEBHOOK_SECRET must be whsec_ and then 24 to 64 bytes in base64. "
    "Make one with: echo whsec_$(openssl rand -base64 32)"
)


@dataclass(frozen=True, repr=False)
class Webhook:
    url: httpx.URL
    keys: list[bytes]
    """Several while a secret is being replaced."""

    @classmethod
    def parse(cls, url: str, secrets: str) -> "Webhook":
        """Raises ValueError, which quotes neither."""
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            raise ValueError("It is not a URL.") from None
        if address.scheme not in ("http", "https") or not address.host:
            raise ValueError("It must start with https:// or http:// and a host.")
        return cls(address, [_key(secret) for secret in secrets.split() or [""]])

    def __str__(self) -> str:
        """The path is often a secret."""
        return self.url.host

    def send(self, name: str, event: Event) -> None:
        body, timestamp = event.model_dump_json().encode(), str(int(time.time()))
        signed = f"{name}.{timestamp}.".encode() + body
        signatures = (b64encode(hmac.digest(key, signed, "sha256")).decode() for key in self.keys)
        headers = {
            "content-type": "application/json",
            "webhook-id": name,
            "webhook-timestamp": timestamp,
            "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
        }
        try:
            # As a stream, so that the answer's body is never read.
            with httpx.stream(
                "POST", self.url, content=body, headers=headers, timeout=_TIMEOUT
            ) as answer:
                status = answer.status_code
        except httpx.HTTPError as error:
            raise Undelivered(f"No answer ({type(error).__name__}).") from error
        if not 200 <= status < 300:
            raise Undelivered(f"It answered {status}.", is_final=status == HTTPStatus.GONE)


def _key(secret: str) -> bytes:
    try:
        key = b64decode(secret.removeprefix("whsec_"), validate=True)
    except ValueError:
        raise ValueError(_SECRET_RULE) from None
    if not secret.startswith("whsec_") or not 24 <= len(key) <= 64:
        raise ValueError(_SECRET_RULE)
    return key
