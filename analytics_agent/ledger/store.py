"""Appends records to the ledger's tables, each linked into a hash chain, and finds them again."""

import hashlib
import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import pydantic_core
from psycopg import sql

from analytics_agent.database.pool import Connection, Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger import records
from analytics_agent.ledger.records import Entry

E = TypeVar("E", bound=Entry)

TABLES: Mapping[type[Entry], str] = {
    records.SessionRecord: "sessions",
    records.SourceVersion: "sources",
    records.Execution: "executions",
    records.Artifact: "artifacts",
    records.Removal: "removals",
    records.Evidence: "evidence",
    records.Validation: "validations",
}
_ALWAYS_JSON = {"value"}


def table_of(kind: type[Entry]) -> sql.Identifier:
    return sql.Identifier("ledger", TABLES[kind])


def chain_column(kind: type[Entry]) -> str:
    """A session's records share a chain; sources and removals share their workspace's."""
    if kind is records.SessionRecord:
        return "id"
    return "session_id" if "session_id" in kind.model_fields else "workspace_id"


def digest(row: Mapping[str, Any]) -> bytes:
    """Of a row as stored. NULLs are left out, so a column added later changes no old digest."""
    cells = {
        column: cell.astimezone(UTC).isoformat() if isinstance(cell, datetime) else cell
        for column, cell in row.items()
        if cell is not None
    }
    return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).digest()


async def append_on(connection: Connection, entry: Entry) -> None:
    """Append within the caller's transaction. A record that is already there stays as it is."""
    row = {column: _stored(column, value) for column, value in entry}
    chain = row[chain_column(type(entry))]
    await connection.execute(_insert(type(entry)), [*row.values(), chain, digest(row)])


class Ledger:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    async def append(self, entry: E) -> E:
        """Returns once the record is committed."""
        async with self.pool.connection() as connection:
            await append_on(connection, entry)
        return entry

    async def get(self, kind: type[E], workspace_id: str, record_id: str) -> E:
        (found,) = await self.get_all(kind, workspace_id, [record_id])
        return found

    async def get_all(self, kind: type[E], workspace_id: str, ids: Collection[str]) -> list[E]:
        """In the order asked for; NOT_FOUND unless the workspace has them all."""
        rows = await self.find(kind, workspace_id=workspace_id, id=list(ids)) if ids else []
        found = {row.id: row for row in rows}
        if missing := [record_id[:40] for record_id in ids if record_id not in found]:
            raise AnalyticsError(
                Code.NOT_FOUND,
                f"This workspace's {TABLES[kind]} have no {', '.join(missing[:10])}. "
                "Use an id from an earlier reply.",
            )
        return [found[record_id] for record_id in ids]

    async def find(
        self,
        kind: type[E],
        /,
        *,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
        **wanted: object,
    ) -> list[E]:
        """Records whose columns hold the wanted values; a list means any of it, None anything."""
        where, values = _where(wanted)
        statement = sql.SQL(
            """
            SELECT to_json(entry)::text FROM {} entry WHERE {}
            ORDER BY created_at {}, id LIMIT %s OFFSET %s
            """
        ).format(table_of(kind), where, sql.SQL("DESC" if newest_first else "ASC"))
        async with self.pool.connection() as connection:
            cursor = await connection.execute(statement, [*values, limit, offset])
            return [kind.model_validate_json(text) for (text,) in await cursor.fetchall()]

    async def count(self, kind: type[Entry], /, **wanted: object) -> int:
        where, values = _where(wanted)
        statement = sql.SQL("SELECT count(*) FROM {} WHERE {}").format(table_of(kind), where)
        async with self.pool.connection() as connection:
            ((count,),) = await (await connection.execute(statement, values)).fetchall()
        return int(count)


def _where(wanted: Mapping[str, object]) -> tuple[sql.Composable, list[object]]:
    tests: list[sql.Composable] = [sql.SQL("true")]
    values: list[object] = []
    for column, value in wanted.items():
        if isinstance(value, list):
            tests.append(sql.SQL("{} = ANY (%s)").format(sql.Identifier(column)))
            values.append([_stored(column, each) for each in value])
        elif value is not None:
            tests.append(sql.SQL("{} = %s").format(sql.Identifier(column)))
            values.append(_stored(column, value))
    return sql.SQL(" AND ").join(tests), values


def _stored(column: str, value: object) -> object:
    if value is None:
        return None
    if column not in _ALWAYS_JSON:
        if isinstance(value, str):  # PostgreSQL's text holds neither NUL nor half a surrogate pair
            return value.replace("\0", "␀").encode(errors="replace").decode()
        if isinstance(value, int | float | datetime):
            return value
    return pydantic_core.to_json(value, inf_nan_mode="strings").decode()


@cache
def _insert(kind: type[Entry]) -> bytes:
    columns = list(kind.model_fields)
    statement = sql.SQL(
        """
        WITH added AS (INSERT INTO {} ({}) VALUES ({}) ON CONFLICT (id) DO NOTHING RETURNING id)
        SELECT ledger.link(%s, id, %s) FROM added
        """
    ).format(
        table_of(kind),
        sql.SQL(", ").join(map(sql.Identifier, columns)),
        sql.SQL(", ").join(sql.Placeholder() * len(columns)),
    )
    return statement.as_bytes()
