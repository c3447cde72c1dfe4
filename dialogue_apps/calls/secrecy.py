"""Keyed hashes and encryption, under keys derived from the server's secret."""

import os
import re
from functools import cache
from hashlib import blake2b

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.utils.crypto import salted_hmac

_NONCE_BYTES = 12
_PHONE_NUMBER = re.compile(r"\+?[0-9 ().-]{7,}")


def keyed_hash(purpose: str, data: bytes) -> str:
    return blake2b(data, key=_key(settings.SECRET_KEY, purpose), digest_size=16).hexdigest()


def caller_hash(environment_id: int, caller: str) -> str:
    """The same for every way of typing one phone number or address, and different in each app."""
    caller = caller.strip().casefold()
    if _PHONE_NUMBER.fullmatch(caller):
        caller = re.sub(r"[^+0-9]", "", caller)
    return keyed_hash("caller", f"{environment_id}:{caller}".encode())


def encrypt(data: bytes) -> bytes:
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(settings.SECRET_KEY).encrypt(nonce, data, None)


def decrypt(data: bytes) -> bytes:
    return _cipher(settings.SECRET_KEY).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None)


@cache
def _key(secret: str, purpose: str) -> bytes:
    return salted_hmac("callwise", purpose, secret, algorithm="sha256").digest()


@cache
def _cipher(secret: str) -> AESGCM:
    return AESGCM(_key(secret, "vault"))
