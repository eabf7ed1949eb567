"""Connections, lent one at a time.

psycopg's own pool retries in the background and reports only a timeout. A caller here needs the
cause at once, and the embedded cluster needs to be started again when it has died.
"""

import asyncio
import select
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import psycopg
from psycopg.pq import TransactionStatus

from analytics_agent.errors import AnalyticsError, Code

Connection: TypeAlias = psycopg.AsyncConnection[Any]


class Pool:
    def __init__(self, connect: Callable[[], Awaitable[Connection]], size: int) -> None:
        self._connect = connect
        self._places = asyncio.Semaphore(size)
        self._idle: list[Connection] = []

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """An autocommit connection. One that is given back closed or busy is dropped."""
        async with self._places:
            try:
                connection = await self._take()
                try:
                    yield connection
                finally:
                    if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                        self._idle.append(connection)
                    else:
                        await connection.close()
            except psycopg.OperationalError as error:
                raise unavailable(str(error)) from error

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()

    async def _take(self) -> Connection:
        while self._idle:
            connection = self._idle.pop()  # the last one used has the warmest caches
            if not _has_news(connection):
                return connection
            await connection.close()
        return await self._connect()


def unavailable(cause: str) -> AnalyticsError:
    cause = cause.strip().partition("\n")[0]
    return AnalyticsError(
        Code.UNAVAILABLE,
        f"PostgreSQL failed: {cause}. Try again; if it lasts, run `analytics-agent doctor`.",
    )


def _has_news(connection: Connection) -> bool:
    """A server speaks to an idle connection only to end it."""
    poll = select.poll()
    poll.register(connection.pgconn.socket, select.POLLIN)
    return bool(poll.poll(0))
