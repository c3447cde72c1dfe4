"""The database, for asynchronous code: reads on one thread, and group commit on another."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection

from dialogue_apps.calls.records import Write
from dialogue_apps.calls.writer import write_group
from dialogue_apps.engine.outputs import Refused

Result = TypeVar("Result")

MAX_GROUP = 100
"""Keeps a statement under SQLite's limit of 32,766 parameters."""

logger = logging.getLogger(__name__)


class Store:
    def __init__(self) -> None:
        self._reads = ThreadPoolExecutor(1, "callwise-read")
        self._writes = ThreadPoolExecutor(1, "callwise-write")
        self._waiting: list[tuple[Write, asyncio.Future[int | None]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def read(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return await _run(self._reads, function, *arguments)

    async def write(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """For writes outside the call log. `function` must be safe to run twice."""
        return await _run(self._writes, function, *arguments)

    async def commit(self, write: Write) -> int | None:
        """Returns once the write is durable: its call's id, or None if it lost a race."""
        done: asyncio.Future[int | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((write, done))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_waiting())
        return await done

    async def close(self) -> None:
        if self._committer:
            await self._committer
        for thread in (self._reads, self._writes):
            await _run(thread, lambda: connection.close())
            thread.shutdown()

    async def _commit_waiting(self) -> None:
        """Whatever arrives during one commit goes into the next."""
        while self._waiting:
            group, self._waiting = self._waiting[:MAX_GROUP], self._waiting[MAX_GROUP:]
            group = [(write, done) for write, done in group if not done.cancelled()]
            try:
                results = await self.write(write_group, [write for write, _ in group])
            except Exception as error:
                for _, done in group:
                    if not done.cancelled():
                        done.set_exception(error)
                continue
            for (_, done), result in zip(group, results, strict=True):
                if not done.cancelled():
                    done.set_result(result)


def _run(
    thread: ThreadPoolExecutor, function: Callable[..., Result], *arguments: Any
) -> asyncio.Future[Result]:
    return asyncio.get_running_loop().run_in_executor(thread, _with_retry, function, arguments)


def _with_retry(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    """A second try, on a new connection, gets past a database restart or a deadlock."""
    try:
        try:
            return function(*arguments)
        except (InterfaceError, OperationalError):
            connection.close()
            return function(*arguments)
    except Error as error:
        logger.error("The database failed: %s", error)
        connection.close()
        raise Refused("unavailable", "The database is unavailable. Try again.") from error
