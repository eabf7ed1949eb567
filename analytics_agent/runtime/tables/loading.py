"""Loads one file as one table: under its lock, beside the old copy, then swapped in at once."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from psycopg import sql
from pydantic import JsonValue

from analytics_agent.catalog import store, tables
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.tables import Listing
from analytics_agent.database.pool import Connection
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import SourceVersion, new_id
from analytics_agent.ledger.store import append_on
from analytics_agent.sources.discovery import Source, stamp
from analytics_agent.sources.options import READER_VERSION, ReadOptions

if TYPE_CHECKING:
    from analytics_agent.catalog.profiling.profiler import Profiler
    from analytics_agent.sources.reading import Reading


def current_stamp(source: Source, listing: Listing) -> str | None:
    """Equal to a listing's stamp exactly when its loaded copy is up to date."""
    return (found := stamp(source)) and _stamp(found, options_of(source, listing))


def options_of(source: Source, listing: Listing) -> dict[str, JsonValue]:
    """Those in the notes, under those given to `inspect_source`."""
    noted = notes_in(source.root).on(listing.name).options
    return noted.model_dump(exclude_unset=True) | listing.options if noted else listing.options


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
            if listing.stamp and listing.stamp == current_stamp(source, listing):
                return listing  # another process was first
            in_force = options_of(source, listing)
            reading = await asyncio.to_thread(_read, source, in_force)
            on_reading(reading)
            loaded = await _swap_in(connection, workspace_id, listing, reading, in_force)
            await asyncio.to_thread(_release_memory)
            return loaded
    except AnalyticsError as error:
        if source.path in error.message:
            raise
        raise AnalyticsError(error.code, f"{source.path}: {error.message}") from error


def _read(source: Source, options: dict[str, JsonValue]) -> Reading:
    import pyarrow as pa

    from analytics_agent.sources.reading import read

    # Arrow's default allocator holds on to far more for each thread that has used it.
    if "jemalloc" in pa.supported_memory_backends():
        pa.set_memory_pool(pa.jemalloc_memory_pool())
    return read(source, ReadOptions.parse(options))


def _release_memory() -> None:
    """Freed memory would stay with the thread that used it, and the next load may get another."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


async def _swap_in(
    connection: Connection,
    workspace_id: str,
    listing: Listing,
    reading: Reading,
    options: dict[str, JsonValue],
) -> Listing:
    from analytics_agent.catalog.profiling.staging import finish_table

    staged = sql.Identifier(workspace_id, new_id("staged"))
    row_count, profiler = await _stage(connection, staged, reading)
    # The same bytes read the same way are the same version, however often they are loaded.
    content = (listing.path, listing.name, reading.fingerprint, _stamp("", options))
    version = SourceVersion(
        id=new_id("src", workspace_id, *content),
        workspace_id=workspace_id,
        path=listing.path,
        table_name=listing.name,
        fingerprint=reading.fingerprint,
        row_count=row_count,
        options=options,
        notices=reading.notices,
    )
    profile = await finish_table(connection, staged, profiler, listing.name, version.id)
    await connection.execute(
        sql.SQL(
            """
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
    loaded = replace(listing, stamp=_stamp(reading.stamp, options), source_id=version.id)
    if listing.source_id != version.id:
        await store.forget(connection, listing.source_id)
    await store.add_profile(connection, profile)
    await tables.mark_loaded(connection, workspace_id, loaded)
    await append_on(connection, version)
    return loaded


async def _stage(
    connection: Connection, staged: sql.Identifier, reading: Reading
) -> tuple[int, Profiler]:
    from analytics_agent.catalog.profiling.profiler import Profiler
    from analytics_agent.gateway.load import copy_into
    from analytics_agent.sources.reading import Retyped

    while True:
        try:
            async with connection.transaction():
                profiler = Profiler(reading.schema)
                batches = profiler.watch(reading.batches())
                return await copy_into(connection, staged, reading.schema, batches), profiler
        except Retyped:
            continue


def _stamp(of_file: str, options: dict[str, JsonValue]) -> str:
    return f"{READER_VERSION} {json.dumps(options, sort_keys=True) if options else ''} {of_file}"
