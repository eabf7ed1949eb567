"""Turns loaded tables into a `Catalog`: counts what is missing, confirms joins, builds indexes."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from psycopg import sql

from analytics_agent.catalog import indexes, store
from analytics_agent.catalog.joins.guesses import guess_links
from analytics_agent.catalog.joins.overlap import Overlap, as_join, confirms, measure
from analytics_agent.catalog.profiling.counts import uncounted_columns, with_missing_counts
from analytics_agent.catalog.records import Catalog, Join, Link, TableProfile
from analytics_agent.catalog.tasks import SharedTasks
from analytics_agent.database.pool import Connection, Pool

_PARALLEL_STATEMENTS = min((os.cpu_count() or 1) + 1, 4)


class Study:
    """One workspace's. Each step runs once for a source version, whichever call asks first."""

    def __init__(self, owner: Pool, schema: str, tasks: SharedTasks) -> None:
        self._owner, self._schema, self._tasks = owner, schema, tasks
        self._places = asyncio.Semaphore(_PARALLEL_STATEMENTS)

    async def catalog(self, profiles: Sequence[TableProfile], declared: Iterable[Link]) -> Catalog:
        tables = {p.table: p for p in await asyncio.gather(*map(self.counted, profiles))}
        given = [[link] for link in declared if link.fits(tables)]
        settled: set[tuple[object, ...]] = {(link.child, link.child_columns) for [link] in given}
        settled |= {(link.parent, link.parent_columns, link.child) for [link] in given}
        guessed = [
            [link for link in links if not _is_settled(link, settled)]
            for links in guess_links(table for table in tables.values() if table.measured)
        ]
        found, _ = await asyncio.gather(
            asyncio.gather(*(self._first_join(links, tables) for links in given + guessed)),
            asyncio.gather(*(self._index(t, indexes.id_columns(t)) for t in tables.values())),
        )
        joins = tuple(dict.fromkeys(join for join, _ in filter(None, found)))
        for _, counts in filter(None, found):
            for (table, column), count in counts.items():
                tables[table] = tables[table].with_distinct({column: count})
        return Catalog(tables, joins)

    async def counted(self, profile: TableProfile) -> TableProfile:
        """With the counts that a large table's load left unknown."""
        if profile.duplicate_rows is not None and not uncounted_columns(profile):
            return profile
        return await self._tasks.result(("count", profile.source_id), partial(self._count, profile))

    async def _count(self, profile: TableProfile) -> TableProfile:
        # Distinct values are counted fastest from an index.
        await self._index(profile, indexes.id_columns(profile))
        async with self._connection() as connection:
            if counted := await store.counted_profile(connection, profile.source_id):
                return counted
            counted = await with_missing_counts(connection, self._table(profile), profile)
            await store.mark_counted(connection, counted)
            return counted

    async def _first_join(
        self, links: list[Link], tables: Mapping[str, TableProfile]
    ) -> tuple[Join, dict[tuple[str, str], int]] | None:
        """The first guess that the data confirms, and the distinct counts learnt on the way."""
        for link in links:
            child, parent = tables[link.child], tables[link.parent]
            key = ("overlap", link, child.source_id, parent.source_id)
            overlap = await self._tasks.result(key, partial(self._overlap, link, child, parent))
            if confirms(overlap, link):
                await asyncio.gather(
                    self._index(child, [link.child_columns]),
                    self._index(parent, [link.parent_columns]),
                )
                return as_join(overlap, link, child, parent), _distinct_counts(overlap, link)
        return None

    async def _overlap(self, link: Link, child: TableProfile, parent: TableProfile) -> Overlap:
        async with self._connection() as connection:
            if not (overlap := await store.overlap(connection, link, child, parent)):
                overlap = await measure(connection, self._schema, link, child, parent)
                if (
                    overlap.whole or overlap.child_rows
                ):  # else it failed; the next start tries again
                    await store.add_overlap(connection, link, child, parent, overlap)
            return overlap

    async def _index(self, profile: TableProfile, wanted: list[tuple[str, ...]]) -> None:
        async def build(columns: tuple[str, ...]) -> None:
            async with self._connection() as connection:
                await indexes.add_index(connection, self._table(profile), profile, columns)

        await asyncio.gather(
            *(
                self._tasks.result(("index", profile.source_id, columns), partial(build, columns))
                for columns in indexes.lacking(profile, wanted)
            )
        )

    def _table(self, profile: TableProfile) -> sql.Identifier:
        return sql.Identifier(self._schema, profile.table)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        async with self._places, self._owner.connection() as connection:
            yield connection


def _is_settled(link: Link, settled: set[tuple[object, ...]]) -> bool:
    """Whether the notes say where this column points, or that the join runs the other way."""
    start = (link.child, link.child_columns)
    return start in settled or (*start, link.parent) in settled


def _distinct_counts(overlap: Overlap, link: Link) -> dict[tuple[str, str], int]:
    if not overlap.whole or len(link.child_columns) > 1:
        return {}
    return {
        (link.child, link.child_columns[0]): overlap.child_values,
        (link.parent, link.parent_columns[0]): overlap.parent_values,
    }
