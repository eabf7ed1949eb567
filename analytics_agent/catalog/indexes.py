"""Primary keys and indexes on loaded tables."""

import hashlib
import secrets
from collections.abc import Iterable

from psycopg import sql

from analytics_agent.catalog.naming import read_names
from analytics_agent.catalog.probes import INDEX_SECONDS, attempt, listed
from analytics_agent.catalog.records import TableProfile
from analytics_agent.database.pool import Connection

MIN_INDEXED_ROWS = 1_000
_MAX_ID_INDEXES = 8
_MIN_DISTINCT = 20


async def add_primary_key(
    connection: Connection, table: sql.Identifier, key: tuple[str, ...]
) -> bool:
    """Whether the key holds; building it is the proof."""
    statement = sql.SQL("ALTER TABLE {} ADD CONSTRAINT {} PRIMARY KEY ({}) WITH (fillfactor = 100)")
    composed = statement.format(table, _index_name(key, secrets.token_hex()), listed(key))
    return await attempt(connection, composed, INDEX_SECONDS) is not None


def id_columns(profile: TableProfile) -> list[tuple[str, ...]]:
    """Those worth an index even if the table that they point to is never loaded."""
    wanted: list[tuple[str, ...]] = [
        (column.name,)
        for column, name in zip(profile.columns, read_names(profile), strict=True)
        if name.is_id and column.family and (column.distinct or _MIN_DISTINCT) >= _MIN_DISTINCT
    ]
    return wanted[:_MAX_ID_INDEXES]


def lacking(profile: TableProfile, wanted: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The wanted indexes that the table's size calls for and its key does not already serve."""
    if profile.row_count < MIN_INDEXED_ROWS:
        return []
    return [columns for columns in dict.fromkeys(wanted) if profile.key[: len(columns)] != columns]


async def add_index(
    connection: Connection, table: sql.Identifier, profile: TableProfile, columns: tuple[str, ...]
) -> None:
    statement = sql.SQL("CREATE INDEX IF NOT EXISTS {} ON {} ({}) WITH (fillfactor = 100)")
    composed = statement.format(_index_name(columns, profile.source_id), table, listed(columns))
    await attempt(connection, composed, INDEX_SECONDS)


def _index_name(columns: tuple[str, ...], copy: str) -> sql.Identifier:
    """Indexes share a namespace with tables, whose names never hold a space."""
    said = "_".join(columns).encode()[:44].decode(errors="ignore")
    digest = hashlib.sha256(repr((copy, columns)).encode()).hexdigest()[:16]
    return sql.Identifier(f"{said} {digest}")
