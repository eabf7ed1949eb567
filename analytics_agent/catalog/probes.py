"""Statements that the catalog can do without, each under a time limit."""

import logging
from typing import Any

import psycopg
from psycopg import sql

from analytics_agent.database.pool import Connection

PROBE_SECONDS = 20.0
INDEX_SECONDS = 120.0

# Out of time or space, not unique after all, too long for an index, or replaced meanwhile.
_EXPECTED = (
    psycopg.errors.QueryCanceled,
    psycopg.errors.DeadlockDetected,
    psycopg.errors.DiskFull,
    psycopg.errors.OutOfMemory,
    psycopg.errors.ConfigurationLimitExceeded,
    psycopg.errors.ProgramLimitExceeded,
    psycopg.IntegrityError,
    psycopg.DataError,
    psycopg.ProgrammingError,
)


async def attempt(
    connection: Connection, statement: sql.Composed, seconds: float
) -> list[tuple[Any, ...]] | None:
    """Its rows, or None if it failed; the caller's transaction, if any, carries on either way."""
    limit = "SELECT set_config('statement_timeout', %s, true)"
    try:
        async with connection.transaction():
            await connection.execute(limit, [str(max(1, round(seconds * 1000)))])
            cursor = await connection.execute(statement)
            rows = await cursor.fetchall() if cursor.description else []
            await connection.execute("SET LOCAL statement_timeout TO DEFAULT")
            return rows
    except _EXPECTED as error:
        logging.getLogger(__name__).debug("A probe gave up: %s", type(error).__name__)
        return None


def listed(columns: tuple[str, ...]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, columns))
