"""A client of the call API that is light enough not to be what a benchmark measures."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import aiohttp

Item = TypeVar("Item")


class Api:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session

    async def post(self, path: str, **body: Any) -> Any:
        async with self._session.post(path, json=body) as response:
            return await response.json()

    async def get(self, path: str) -> Any:
        async with self._session.get(path) as response:
            return await response.json()


@asynccontextmanager
async def connect(url: str, app: str, key: str) -> AsyncIterator[Api]:
    headers = {"Authorization": f"Bearer {key}"}
    base = f"{url}/api/v1/apps/{app}/"
    async with aiohttp.ClientSession(base, headers=headers, raise_for_status=True) as session:
        yield Api(session)


async def in_parallel(
    lines: int, items: Iterable[Item], handle: Callable[[Item], Awaitable[None]]
) -> None:
    remaining = iter(items)

    async def line() -> None:
        for item in remaining:
            await handle(item)

    await asyncio.gather(*(line() for _ in range(lines)))
