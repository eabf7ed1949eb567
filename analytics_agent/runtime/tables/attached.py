"""An attached database's tables and views as a workspace's tables."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from psycopg import sql
from pydantic import JsonValue
from sqlglot import exp

from analytics_agent.catalog.attached import relations
from analytics_agent.catalog.attached.descriptions import Description, describe
from analytics_agent.catalog.attached.estimates import sampled
from analytics_agent.catalog.attached.relations import Stored
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.probes import listed
from analytics_agent.catalog.records import Catalog, Join, TableProfile
from analytics_agent.database.pool import Connection, Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway import attached as wall
from analytics_agent.gateway.explanations import nearest
from analytics_agent.gateway.statements import Relation, Statement
from analytics_agent.ledger.records import SourceVersion
from analytics_agent.ledger.store import Ledger
from analytics_agent.runtime.tables.protocol import (
    SMALL_TABLES,
    State,
    Survey,
    Surveys,
    note_mistakes,
)

SAMPLE_ROWS = 50_000
LISTED_SECONDS = 10.0
"""How long the list of tables is trusted. Each statement looks its own tables up afresh."""
_SILENCE_SECONDS = 35.0
_SAMPLING_SECONDS = 5.0
_SAMPLE_LIFE_SECONDS = 60.0

_NOTICE = (
    "This database is read in place. Rows, nulls, values and ranges are estimates from statistics "
    "or samples, so count with query_data. Quote names that hold capitals or spaces."
)


class AttachedTables:
    def __init__(self, readers: Pool, ledger: Ledger, workspace_id: str, root: Path) -> None:
        self._readers, self._ledger = readers, ledger
        self._workspace_id, self._root = workspace_id, root
        self._listed: dict[str, Stored] = {}
        self._listed_at = -LISTED_SECONDS
        self._listing = asyncio.Lock()
        self._described: dict[str, Description] = {}
        self._surveys = Surveys()
        self._recorded: set[str] = set()

    async def admit(self, statement: Statement) -> list[str]:
        async with self._connection() as connection:
            found = await relations.named(connection, statement.tables) if statement.tables else []
            spellings = {Relation(one.schema, one.own_name): one for one in found}
            spellings |= {Relation(None, one.own_name): one for one in found if one.visible}
            read = {key: spellings[key] for key in statement.relations & spellings.keys()}
            described = await self._describe(connection, list(read.values()))
            columns = {
                relation: [column.name for column in described[one.name].profile.columns]
                for relation, one in read.items()
            }
            types = {name for one in described.values() for name in one.type_names}
            await wall.require_harmless(connection, statement, columns, types)
        known = await self.scan() if len(read) < len(statement.relations) else ()
        return wall.tables_read(statement, {key: one.name for key, one in read.items()}, known)

    def qualified(self, table: str) -> str:
        return self._described[table].stored.path

    async def versions(self, names: Sequence[str], comments: list[str]) -> list[str]:
        described = [self._described[name] for name in names]  # the comments are their owners' own
        await self._record(described)
        return [one.profile.source_id for one in described]

    async def catalog(self, names: Sequence[str], query: exp.Expr | None = None) -> Catalog:
        return _catalog([self._described[name] for name in names if name in self._described])

    async def scan(self) -> Mapping[str, str]:
        async with self._listing:
            if time.monotonic() - self._listed_at >= LISTED_SECONDS:
                async with self._connection() as connection:
                    self._listed = {one.name: one for one in await relations.listed(connection)}
                self._listed_at = time.monotonic()
        return {name: one.path for name, one in self._listed.items()}

    def generation(self) -> Hashable:
        return self._listed_at

    def state(self, table: str) -> State:
        return State()

    async def glance(self, names: Sequence[str]) -> Survey:
        notes = notes_in(self._root)
        tables = {
            one.name: TableProfile.unread(one.name).model_copy(
                update={"row_count": one.rows or 0, "description": one.comment}
            )
            for one in self._named(names)
        }
        return Survey(tables, (), (), notes, (_NOTICE, *note_mistakes(notes, tables, self._listed)))

    async def survey(self, names: Sequence[str]) -> Survey:
        notes, wanted = notes_in(self._root), self._named(names)
        if self._outdated(wanted):
            async with self._connection() as connection:
                await self._describe(connection, wanted)
        if len(wanted) <= SMALL_TABLES:
            # A view or a foreign table can be dear to read at all, so it waits to be inspected.
            await self._sample([one.name for one in wanted if one.kind in "rm"])
            await self._record([self._described[one.name] for one in wanted])
        declared = await self.catalog(names, None)
        found = Survey(declared.tables, declared.joins, (), notes, (_NOTICE,))
        return await asyncio.to_thread(self._surveys.complete, found, declared, self._listed)

    async def profile(
        self, source: str, options: dict[str, JsonValue] | None = None
    ) -> TableProfile:
        if options:
            message = "`options` say how to read a file, and this is a table of a database."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)
        name = await self._find(source)
        await self._sample([name])
        await self._record([self._described[name]])
        return self._described[name].profile

    def rows_to_describe(self, table: TableProfile) -> sql.Composable:
        stored = self._described[table.table].stored
        spread: sql.Composable = sql.SQL("")
        if stored.kind in "rmp" and table.row_count > SAMPLE_ROWS:
            percent = float(f"{90 * SAMPLE_ROWS / table.row_count:.3g}")
            spread = sql.SQL(" TABLESAMPLE SYSTEM ({}) REPEATABLE (0)").format(percent)
        return sql.SQL("(SELECT {} FROM {}{} LIMIT {}) AS sample").format(
            listed(tuple(column.name for column in table.columns)),
            sql.Identifier(stored.schema, stored.own_name),
            spread,
            SAMPLE_ROWS,
        )

    async def _find(self, source: str) -> str:
        """By name or path, with or without quotes; in other capitals, if that is unambiguous."""
        plain = source.replace('"', "").replace("\0", "")[:300]
        last = plain.rpartition(".")[2]
        async with self._connection() as connection:
            found = await relations.named(connection, {plain, last, last.lower()})
            for wanted in (plain, plain.lower()):
                for one in found:
                    if wanted in (one.name, f"{one.schema}.{one.own_name}"):
                        await self._describe(connection, [one])
                        return one.name
        advice = nearest(plain, await self.scan()) or "`list_sources` shows them."
        raise AnalyticsError(Code.NOT_FOUND, f"No table `{plain}`. {advice}")

    async def _describe(
        self, connection: Connection, wanted: list[Stored]
    ) -> dict[str, Description]:
        if outdated := self._outdated(wanted):
            for one in await describe(connection, self._workspace_id, outdated):
                self._described[one.stored.name] = one
        return {one.name: self._described[one.name] for one in wanted}

    async def _sample(self, names: list[str]) -> None:
        deadline = time.monotonic() + _SAMPLING_SECONDS
        for one in [self._described[name] for name in names]:
            if not (one.has_statistics or one.sampled_at) and time.monotonic() < deadline:
                table = sql.Identifier(one.stored.schema, one.stored.own_name)
                async with self._connection() as connection:
                    profile = await sampled(connection, table, one.profile)
                self._described[one.stored.name] = one._replace(
                    profile=profile, sampled_at=time.monotonic()
                )

    async def _record(self, used: list[Description]) -> None:
        for stored, profile, *_ in used:
            if profile.source_id not in self._recorded:
                await self._ledger.append(
                    SourceVersion(
                        id=profile.source_id,
                        workspace_id=self._workspace_id,
                        path=stored.path,
                        table_name=stored.name,
                        fingerprint=None,
                        row_count=None,
                    )
                )
                self._recorded.add(profile.source_id)

    def _named(self, names: Sequence[str]) -> list[Stored]:
        return [self._listed[name] for name in names if name in self._listed]

    def _outdated(self, wanted: list[Stored]) -> list[Stored]:
        now = time.monotonic()
        return [
            one
            for one in wanted
            if not (known := self._described.get(one.name))
            or known.stored != one
            or now - (known.sampled_at or now) > _SAMPLE_LIFE_SECONDS
        ]

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        try:
            async with asyncio.timeout(_SILENCE_SECONDS), self._readers.connection() as connection:
                yield connection
        except TimeoutError:
            message = "The attached database does not answer. Try again later."
            raise AnalyticsError(Code.UNAVAILABLE, message) from None


def _catalog(described: list[Description]) -> Catalog:
    """With the foreign keys among them."""
    names = {one.stored.oid: one.stored.name for one in described}
    joins = (
        Join(
            child=one.stored.name,
            child_columns=key.columns,
            parent=names[key.parent_oid],
            parent_columns=key.parent_columns,
            cardinality="one_to_one" if key.unique else "many_to_one",
            declared=True,
        )
        for one in described
        for key in one.foreign_keys
        if key.parent_oid in names
    )
    return Catalog({one.stored.name: one.profile for one in described}, tuple(dict.fromkeys(joins)))
