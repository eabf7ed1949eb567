"""Runs a parsed statement behind the second wall, within the limits."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg

from analytics_agent.database.pool import Connection, Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway import wire
from analytics_agent.gateway.collector import Collector
from analytics_agent.gateway.explanations import UNDEFINED_COLUMN, DatabaseFailure, explained
from analytics_agent.gateway.results import Result
from analytics_agent.gateway.statements import Statement
from analytics_agent.settings import Settings

_SILENCE_SECONDS = 5  # past the statement's own limit, a server that says nothing is gone
_LARGE_ROW_BYTES = 2**20


@dataclass(frozen=True)
class Request:
    statement: Statement
    tables: Sequence[str]
    """Those that it reads, each as `regclass` takes it."""
    max_rows: int
    timeout_seconds: float
    spill: Path
    """Where the whole result goes, if the preview is truncated."""


@dataclass(frozen=True)
class Answer:
    result: Result
    versions: list[str]
    """The source version of each table, as it was read."""


class MissingTable(AnalyticsError):
    """PostgreSQL lacks a table, which another process may have dropped since we looked."""


class Gateway:
    def __init__(self, readers: Pool, settings: Settings) -> None:
        self.readers = readers
        self._settings = settings
        self._type_names: dict[int, str] = {}

    async def read(self, request: Request, meanwhile: Callable[[], None] = lambda: None) -> Answer:
        """`meanwhile` is called while PostgreSQL works."""
        async with self.readers.connection() as connection:
            try:
                async with asyncio.timeout(request.timeout_seconds + _SILENCE_SECONDS):
                    return await self._run(connection, request, meanwhile)
            except DatabaseFailure as failure:
                raise await _explain(connection, failure, request) from None
            except BaseException as error:
                with suppress(psycopg.Error):
                    await connection.cancel_safe(timeout=2)
                await connection.close()
                if isinstance(error, TimeoutError):
                    message = f"PostgreSQL did not answer in {request.timeout_seconds:g} s."
                    raise AnalyticsError(Code.TIMEOUT, f"{message} Try a lighter query.") from None
                raise

    async def _run(
        self, connection: Connection, request: Request, meanwhile: Callable[[], None]
    ) -> Answer:
        raw, text = connection.pgconn, request.statement.text
        timeout_ms = max(1, round(request.timeout_seconds * 1000))
        shape = await wire.begin(raw, text, request.tables, timeout_ms)
        types = await self._types(connection, shape.type_oids)
        if request.statement.explains:
            batches = wire.plan_lines(raw, text)
        else:
            await wire.send_copy(raw, text)
            meanwhile()
            batches = wire.copied_lines(raw)
        rows = Collector(shape.columns, types, request.max_rows, request.spill, self._settings)
        try:
            async for lines in batches:
                await rows.add(lines)
            result = await rows.finish()
        finally:
            await rows.close()
        if rows.longest_row_bytes > _LARGE_ROW_BYTES:
            await connection.close()  # libpq never shrinks its buffer
        return Answer(result, shape.versions)

    async def _types(self, connection: Connection, oids: list[int]) -> list[str]:
        if unknown := [oid for oid in oids if oid not in self._type_names]:
            cursor = await connection.execute(
                "SELECT oid, pg_catalog.format_type(oid, NULL) FROM unnest(%s::oid[]) oid",
                [unknown],
                prepare=False,
            )
            self._type_names.update(await cursor.fetchall())
        return [self._type_names[oid] for oid in oids]


async def _explain(
    connection: Connection, failure: DatabaseFailure, request: Request
) -> AnalyticsError:
    columns: dict[str, list[str]] = {}
    with suppress(psycopg.Error):  # a failed clean-up must not hide the failure
        await connection.rollback()
        if failure.sqlstate == UNDEFINED_COLUMN:
            cursor = await connection.execute(
                """
                SELECT attrelid::regclass::text, array_agg(attname::text ORDER BY attnum)
                FROM pg_catalog.pg_attribute
                WHERE attrelid = ANY (%s::text[]::regclass[]) AND attnum > 0 AND NOT attisdropped
                GROUP BY attrelid
                """,
                [list(request.tables)],
            )
            columns = dict(await cursor.fetchall())
    error = explained(failure, request.statement.text, columns, request.timeout_seconds)
    if error.code == Code.TOO_LARGE:
        await connection.close()  # its process keeps the memory that it took
    return MissingTable(error.code, error.message) if failure.sqlstate == "42P01" else error
