"""Calls a flow's back ends over HTTP."""

import asyncio
import os
import time
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any

import orjson

from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.flow.format import Backend

if TYPE_CHECKING:
    import httpx

MAX_ANSWER_BYTES = 256_000
SECRET_PREFIX = "CALLWISE_BACKEND_"


class _Failure(Exception):
    pass


class Backends:
    async def call(
        self, backend: Backend, request: BackendRequest, headers: dict[str, str]
    ) -> BackendResult:
        """Never raises. A failure's cause quotes nothing from the request or the answer."""
        import httpx  # Most flows have no back end, and need not pay for this import.

        try:
            async with asyncio.timeout(backend.timeout):
                data = await self._exchange(backend, request, headers | _secret_headers(backend))
        except TimeoutError:
            failure = f"No answer within {backend.timeout:g} seconds."
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            failure = f"The request failed ({type(error).__name__})."
        except _Failure as error:
            failure = str(error)
        else:
            return BackendResult(time.time(), data)
        return BackendResult(time.time(), failure=failure)

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    @cached_property
    def _client(self) -> "httpx.AsyncClient":
        import httpx

        # One caller's cookies must never go out with another's request.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        limits = httpx.Limits(max_connections=1_000)
        return httpx.AsyncClient(timeout=None, limits=limits, cookies=no_cookies)

    async def _exchange(
        self, backend: Backend, request: BackendRequest, headers: dict[str, str]
    ) -> Any:
        import httpx

        url, body = httpx.URL(request.url), None
        if backend.method in ("GET", "DELETE"):
            url = url.copy_merge_params(request.fields) if request.fields else url
        else:
            body = request.fields
        content = bytearray()
        async with self._client.stream(backend.method, url, json=body, headers=headers) as response:
            if not response.is_success:
                raise _Failure(f"The answer had status {response.status_code}.")
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_ANSWER_BYTES:
                    raise _Failure(f"The answer is larger than {MAX_ANSWER_BYTES:,} bytes.")
        try:
            return orjson.loads(content)
        except orjson.JSONDecodeError:
            return None  # A plain "OK" is a success; `save` fails if it needed more.


def _secret_headers(backend: Backend) -> dict[str, str]:
    try:
        return {h: os.environ[SECRET_PREFIX + name] for h, name in backend.secret_headers.items()}
    except KeyError as missing:
        raise _Failure(f"The environment variable {missing} is not set.") from None
