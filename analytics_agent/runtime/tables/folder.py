"""A folder's files as a workspace's tables."""

import asyncio
import time
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from psycopg import sql
from pydantic import JsonValue
from sqlglot import exp

from analytics_agent.catalog import store
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.records import Catalog, TableProfile
from analytics_agent.catalog.study import Study
from analytics_agent.catalog.tables import Listing
from analytics_agent.catalog.tasks import SharedTasks
from analytics_agent.database.pool import Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway import scope
from analytics_agent.gateway.statements import Statement
from analytics_agent.runtime.tables.files import Files, Table
from analytics_agent.runtime.tables.loading import options_of
from analytics_agent.runtime.tables.protocol import (
    SMALL_TABLES,
    State,
    Survey,
    Surveys,
    note_mistakes,
)
from analytics_agent.sources.options import ReadOptions

SMALL_BYTES = 300 * 2**20
"""A survey of a few tables loads the smallest of them, up to this much together."""
WAIT_SECONDS = 20.0


class FolderTables:
    def __init__(self, owner: Pool, schema: str, root: Path, files: Files) -> None:
        self._owner, self._schema, self._root, self._files = owner, schema, root, files
        self._tasks = SharedTasks()
        self._study = Study(owner, schema, self._tasks)
        self._surveys = Surveys()
        self._folders: set[Path] = set()
        # Each by table, with the stamp of the file that it describes.
        self._profiles: dict[str, tuple[str | None, TableProfile]] = {}
        self._outlines: dict[str, tuple[str | None, TableProfile]] = {}

    async def admit(self, statement: Statement) -> list[str]:
        files, known = self._files, self._files.tables
        if any(schema == scope.INFORMATION_SCHEMA for schema, _ in statement.relations):
            known = await files.scan()
            await files.refresh(known.values())
        elif not all(name in known and known[name].is_fresh() for name in statement.tables):
            known = await files.scan()
        else:
            return scope.tables_read(statement, self._schema, known)
        names = scope.tables_read(statement, self._schema, known)
        await files.require([known[name] for name in names])
        return names

    def qualified(self, table: str) -> str:
        return sql.Identifier(self._schema, table).as_string()

    async def versions(self, names: Sequence[str], comments: list[str]) -> list[str]:
        if comments != [listing.source_id for listing in self._loaded(names)]:
            await self._files.scan()  # another process has loaded one anew
        return comments

    async def catalog(self, names: Sequence[str], query: exp.Expr | None = None) -> Catalog:
        if query is not None and not _relates_rows(query):
            return Catalog(await self._stored_profiles(names))
        return await asyncio.shield(self._studied(names))

    async def scan(self) -> Mapping[str, str]:
        tables = await self._files.scan()
        self._folders = {table.source.files[0].parent for table in tables.values()}
        return {name: table.source.path for name, table in tables.items()}

    def generation(self) -> Hashable:
        return frozenset(map(_changed_at, {self._root, self._files.uploads, *self._folders}))

    def state(self, table: str) -> State:
        if not (file := self._files.tables.get(table)):
            return State()
        if file.load:
            return State(file.size_bytes, loading=file.fraction_read)
        return State(file.size_bytes, failure=None if file.is_fresh() else file.failure)

    async def glance(self, names: Sequence[str]) -> Survey:
        notes, known = notes_in(self._root), await self._stored_profiles(self._fresh(names))
        tables = {name: known.get(name) or TableProfile.unread(name) for name in names}
        return Survey(tables, (), (), notes, note_mistakes(notes, tables, self._files.tables))

    async def survey(self, names: Sequence[str]) -> Survey:
        notes, studied, notices = notes_in(self._root), Catalog({}), []
        if len(names) <= SMALL_TABLES:
            study = await self._load_and_study(names)
            if study.done():
                studied = study.result()
            else:
                notices.append("Joins are still being measured; call again for them.")
        known = await self._stored_profiles(self._fresh(names)) | dict(studied.tables)
        if unread := [table for table in self._named(names) if table.name not in known]:
            known |= await asyncio.to_thread(self._outline_all, unread)
            if nameless := sum(table.name not in known for table in unread):
                notices.append(f"{nameless} files' columns are not read yet; call again for them.")
        tables = {name: known.get(name) or TableProfile.unread(name) for name in names}
        found = Survey(tables, studied.joins, (), notes, tuple(notices))
        return await asyncio.to_thread(self._surveys.complete, found, studied, self._files.tables)

    async def profile(
        self, source: str, options: dict[str, JsonValue] | None = None
    ) -> TableProfile:
        table = await self._files.find(source)
        if options is not None:
            checked = ReadOptions.parse(options).model_dump(exclude_unset=True)
            await self._files.reread(table, checked)
        await self._files.require([table])
        if profile := (await self._stored_profiles([table.name])).get(table.name):
            return await self._study.counted(profile)
        raise AnalyticsError(Code.UNAVAILABLE, f"{table.source.path} has just changed. Try again.")

    def rows_to_describe(self, table: TableProfile) -> sql.Composable:
        return sql.Identifier(table.table)

    async def close(self) -> None:
        await self._tasks.close()

    async def _load_and_study(self, names: Sequence[str]) -> asyncio.Task[Catalog]:
        """Both carry on after the wait, for a later call to find."""
        deadline = time.monotonic() + WAIT_SECONDS
        await self._files.refresh(_affordable(self._named(names)), wait_seconds=WAIT_SECONDS)
        study = self._studied(self._fresh(names))
        if not study.done():
            await asyncio.wait([study], timeout=max(deadline - time.monotonic(), 2))
        return study

    def _studied(self, names: Sequence[str]) -> asyncio.Task[Catalog]:
        """Those tables with every count, their joins confirmed and their indexes built."""
        declared = notes_in(self._root).joins
        versions = frozenset((one.source_id, one.stamp) for one in self._loaded(names))

        async def study() -> Catalog:
            profiles = list((await self._stored_profiles(sorted(names))).values())
            return await self._study.catalog(profiles, (join.link for join in declared))

        return self._tasks.start((versions, declared), study)

    async def _stored_profiles(self, names: Sequence[str]) -> dict[str, TableProfile]:
        """Of those tables that are loaded."""

        def is_known(listing: Listing) -> bool:
            return self._profiles.get(listing.name, (None,))[0] == listing.stamp

        listings = self._loaded(names)
        if new := {one.source_id or "": one for one in listings if not is_known(one)}:
            if any(listing.name in self._profiles for listing in new.values()):
                self._tasks.forget_finished()  # a reloaded table has lost its indexes
            async with self._owner.connection() as connection:
                for profile in await store.profiles(connection, list(new)):
                    self._profiles[profile.table] = new[profile.source_id].stamp, profile
        return {one.name: self._profiles[one.name][1] for one in listings if is_known(one)}

    def _outline_all(self, unread: list[Table]) -> dict[str, TableProfile]:
        """Column names from the files' first rows, for as many files as a short wait allows."""
        deadline, found = time.monotonic() + WAIT_SECONDS / 4, {}
        for table in unread:
            stamp, cached = table.stamp(), self._outlines.get(table.name)
            if not cached or cached[0] != stamp:
                if time.monotonic() > deadline:
                    continue
                cached = self._outlines[table.name] = stamp, _outline(table)
            found[table.name] = cached[1]
        return found

    def _named(self, names: Sequence[str]) -> list[Table]:
        return [table for name in names if (table := self._files.tables.get(name))]

    def _loaded(self, names: Sequence[str]) -> list[Listing]:
        return [table.listing for table in self._named(names) if table.listing.source_id]

    def _fresh(self, names: Sequence[str]) -> list[str]:
        return [table.name for table in self._named(names) if table.is_fresh()]


def _relates_rows(query: exp.Expr) -> bool:
    """Whether it has a join, or a subquery that may be one. Any other waits for no joins."""
    return any(
        not isinstance(node, exp.EQ) or (node.left.find(exp.Column) and node.right.find(exp.Column))
        for node in query.find_all(exp.Join, exp.EQ, exp.In)
        if not isinstance(node, exp.In) or node.args.get("query")
    )


def _affordable(wanted: Sequence[Table]) -> list[Table]:
    sized = sorted(((table.size_bytes, table) for table in wanted), key=lambda pair: pair[0])
    totals = accumulate(size for size, _ in sized)
    return [table for (_, table), total in zip(sized, totals, strict=True) if total <= SMALL_BYTES]


def _outline(table: Table) -> TableProfile:
    from analytics_agent.sources.reading import peek

    with suppress(AnalyticsError):  # it is reported when the file is read
        options = ReadOptions.parse(options_of(table.source, table.listing))
        return TableProfile.unread(table.name, peek(table.source, options))
    return TableProfile.unread(table.name)


def _changed_at(folder: Path) -> int | None:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return None
