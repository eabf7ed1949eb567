"""Loads one file as one table: under its lock, beside the old copy, then swapped in at once."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from psycopg import sql
from pydantic import JsonValue

from analytics_agent.catalog import tables
from analytics_agent.catalog.tables import Listing
from analytics_agent.database.pool import Connection
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import SourceVersion, new_id
from analytics_agent.ledger.store import append_on
from analytics_agent.sources.discovery import Source, stamp
from analytics_agent.sources.options import READER_VERSION, ReadOptions

if TYPE_CHECKING:
    from analytics_agent.sources.reading import Reading


def current_stamp(source: Source, options: dict[str, JsonValue]) -> str | None:
    """Equal to a listing's stamp exactly when its loaded copy is up to date."""
    return (found := stamp(source)) and _stamp(found, options)


async def load(
    connection: Connection,
    workspace_id: str,
    source: Source,
    options: dict[str, JsonValue] | None,
    on_reading: Callable[[Reading], None],
) -> Listing:
    """Bring a table up to date with its file. Given `options` replace the remembered ones."""
    try:
        async with connection.transaction():
            await tables.lock(connection, workspace_id, source.path)
            known = await tables.listings(connection, workspace_id, source.path)
            if not (listing := known.get(source.path)):
                raise AnalyticsError(Code.NOT_FOUND, f"{source.path} is gone.")
            listing = listing if options is None else replace(listing, options=options)
            if listing.stamp and listing.stamp == current_stamp(source, listing.options):
                return listing  # another process was first
            reading = await asyncio.to_thread(_read, source, listing.options)
            on_reading(reading)
            return await _swap_in(connection, workspace_id, listing, reading)
    except AnalyticsError as error:
        if source.path in error.message:
            raise
        raise AnalyticsError(error.code, f"{source.path}: {error.message}") from error


def _read(source: Source, options: dict[str, JsonValue]) -> Reading:
    from analytics_agent.sources.reading import read

    return read(source, ReadOptions.parse(options))


async def _swap_in(
    connection: Connection, workspace_id: str, listing: Listing, reading: Reading
) -> Listing:
    staged = sql.Identifier(workspace_id, new_id("staged"))
    row_count = await _stage(connection, staged, reading)
    # The same bytes read the same way are the same version, however often they are loaded.
    content = (listing.path, listing.name, reading.fingerprint, _stamp("", listing.options))
    version = SourceVersion(
        id=new_id("src", workspace_id, *content),
        workspace_id=workspace_id,
        path=listing.path,
        table_name=listing.name,
        fingerprint=reading.fingerprint,
        row_count=row_count,
        options=listing.options,
        notices=reading.notices,
    )
    await connection.execute(
        sql.SQL(
            """
            ANALYZE {staged};
            COMMENT ON TABLE {staged} IS {version};
            DROP TABLE IF EXISTS {table};
            ALTER TABLE {staged} RENAME TO {name}
            """
        ).format(
            staged=staged,
            version=version.id,
            table=sql.Identifier(workspace_id, listing.name),
            name=sql.Identifier(listing.name),
        )
    )
    loaded = replace(listing, stamp=_stamp(reading.stamp, listing.options), source_id=version.id)
    await tables.mark_loaded(connection, workspace_id, loaded)
    await append_on(connection, version)
    return loaded


async def _stage(connection: Connection, staged: sql.Identifier, reading: Reading) -> int:
    from analytics_agent.gateway.load import copy_into
    from analytics_agent.sources.reading import Retyped

    while True:
        try:
            async with connection.transaction():
                return await copy_into(connection, staged, reading.schema, reading.batches())
        except Retyped:
            continue


def _stamp(of_file: str, options: dict[str, JsonValue]) -> str:
    return f"{READER_VERSION} {sorted(options.items())} {of_file}"
