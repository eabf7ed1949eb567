"""The stored list of a workspace's tables: each file's name, reading options and loaded version."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import sql
from psycopg.rows import class_row
from psycopg.types.json import Jsonb
from pydantic import JsonValue

from analytics_agent.catalog import store
from analytics_agent.database.pool import Connection
from analytics_agent.sources.discovery import Source
from analytics_agent.sources.names import unique


@dataclass(frozen=True)
class Listing:
    path: str
    name: str
    options: dict[str, JsonValue]
    """What `inspect_source` was told about reading the file."""
    stamp: str | None = None
    """The file's stamp and the options under which the loaded copy was read."""
    source_id: str | None = None


async def listings(
    connection: Connection, workspace_id: str, path: str | None = None
) -> dict[str, Listing]:
    async with connection.cursor(row_factory=class_row(Listing)) as cursor:
        await cursor.execute(
            """
            SELECT path, name, options, stamp, source_id FROM catalog.tables
            WHERE workspace_id = %s AND path = coalesce(%s, path)
            """,
            [workspace_id, path],
        )
        return {listing.path: listing for listing in await cursor.fetchall()}


async def lock(connection: Connection, workspace_id: str, path: str = "") -> None:
    """Hold one source, or with no path the list itself, until the transaction ends."""
    await connection.execute(
        "SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", [workspace_id, path]
    )


async def enlist(connection: Connection, workspace_id: str, sources: Sequence[Source]) -> None:
    """Name the new sources. A table keeps its name for as long as its file is there."""
    async with connection.transaction():
        await lock(connection, workspace_id)
        known = await listings(connection, workspace_id)
        # An unqualified name finds PostgreSQL's own catalog first.
        cursor = await connection.execute(
            "SELECT relname FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace"
        )
        taken = {name for (name,) in await cursor.fetchall()}
        taken |= {known[source.path].name for source in sources if source.path in known}
        names = {}
        for source in sources:
            if source.path not in known:
                names[source.path] = unique(source.table, taken)
                taken.add(names[source.path])
        await connection.execute(
            "DELETE FROM catalog.tables WHERE workspace_id = %s AND name = ANY (%s)",
            [workspace_id, list(names.values())],
        )
        await connection.execute(
            "INSERT INTO catalog.tables SELECT %s, * FROM unnest(%s::text[], %s::text[])",
            [workspace_id, list(names), list(names.values())],
        )


async def mark_loaded(connection: Connection, workspace_id: str, listing: Listing) -> None:
    await connection.execute(
        """
        UPDATE catalog.tables SET options = %s, stamp = %s, source_id = %s
        WHERE workspace_id = %s AND path = %s
        """,
        [Jsonb(listing.options), listing.stamp, listing.source_id, workspace_id, listing.path],
    )


async def unload(connection: Connection, workspace_id: str, listing: Listing) -> None:
    """Drop the loaded copy. The name and options stay, should the file be read again."""
    async with connection.transaction():
        await lock(connection, workspace_id, listing.path)
        table = sql.Identifier(workspace_id, listing.name)
        await connection.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(table))
        for current in (await listings(connection, workspace_id, listing.path)).values():
            await store.forget(connection, current.source_id)
        await connection.execute(
            """
            UPDATE catalog.tables SET stamp = NULL, source_id = NULL
            WHERE workspace_id = %s AND path = %s
            """,
            [workspace_id, listing.path],
        )
