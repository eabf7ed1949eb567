"""As much as can be known about a workspace's tables without a long wait."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate, islice

from analytics_agent.catalog.joins.likely import likely_links
from analytics_agent.catalog.notes import Notes, mistakes, notes_in
from analytics_agent.catalog.records import Catalog, Join, Link, TableProfile
from analytics_agent.errors import AnalyticsError
from analytics_agent.runtime.files import Table
from analytics_agent.runtime.knowledge import knowledge_of
from analytics_agent.runtime.loading import options_of
from analytics_agent.runtime.workspace import Workspace
from analytics_agent.sources.options import ReadOptions

SMALL_TABLES = 60
"""Up to this many tables are loaded unasked, smallest first, within `SMALL_BYTES` together."""
SMALL_BYTES = 300 * 2**20
WAIT_SECONDS = 20.0
_MAX_MISTAKES = 10


@dataclass(frozen=True)
class Survey:
    tables: Mapping[str, TableProfile]
    """Those that are not loaded have no `source_id`, and only names."""
    joins: tuple[Join, ...]
    likely: tuple[Link, ...]
    """Joins that no data has confirmed."""
    notes: Notes
    notices: tuple[str, ...]


class Surveyor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._outlines: dict[str, tuple[str | None, TableProfile]] = {}
        self._last: tuple[object, Survey] | None = None

    async def survey(self, wanted: Sequence[Table]) -> Survey:
        """The same object for as long as nothing has changed."""
        deadline = time.monotonic() + WAIT_SECONDS
        notes, small = notes_in(self._workspace.root), len(wanted) <= SMALL_TABLES
        if small:
            await self._workspace.files.refresh(_affordable(wanted), wait_seconds=WAIT_SECONDS)
        knowledge = await knowledge_of(self._workspace)
        known = await knowledge.profiles([table.name for table in wanted if table.is_fresh()])
        studied, notices = Catalog({}), []
        if small:
            study = knowledge.catalog(list(known))
            if not study.done():
                await asyncio.wait([study], timeout=max(deadline - time.monotonic(), 2))
            if study.done():
                studied = study.result()
                known = dict(studied.tables)
            else:
                notices.append("Joins are still being measured; call again for them.")
        if unread := [table for table in wanted if table.name not in known]:
            known |= await asyncio.to_thread(self._outline_all, unread)
            if nameless := sum(table.name not in known for table in unread):
                notices.append(f"{nameless} files' columns are not read yet; call again for them.")
        tables = {t.name: known.get(t.name) or TableProfile.unread(t.name) for t in wanted}
        facts = (tables, studied, notes, notices, list(self._workspace.files.tables))
        if not self._last or self._last[0] != facts:
            survey = await asyncio.to_thread(self._complete, tables, studied, notes, notices)
            self._last = facts, survey
        return self._last[1]

    def _complete(
        self,
        tables: dict[str, TableProfile],
        studied: Catalog,
        notes: Notes,
        notices: list[str],
    ) -> Survey:
        likely = likely_links(tables, studied, (join.link for join in notes.joins))
        wrong = _mistakes(self._workspace, tables, notes)
        return Survey(tables, studied.joins, tuple(likely), notes, (*notices, *wrong))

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


async def glance(workspace: Workspace, wanted: Sequence[Table]) -> Survey:
    """Only what is already stored: no file is read, and no join is sought."""
    knowledge, notes = await knowledge_of(workspace), notes_in(workspace.root)
    known = await knowledge.profiles([table.name for table in wanted if table.is_fresh()])
    tables = {t.name: known.get(t.name) or TableProfile.unread(t.name) for t in wanted}
    return Survey(tables, (), (), notes, _mistakes(workspace, tables, notes))


def _mistakes(
    workspace: Workspace, known: dict[str, TableProfile], notes: Notes
) -> tuple[str, ...]:
    if not notes.model_fields_set:
        return ()
    everything = {name: TableProfile.unread(name) for name in workspace.files.tables} | known
    return tuple(text[:400] for text in islice(mistakes(notes, everything), _MAX_MISTAKES))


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


@asynccontextmanager
async def _open_surveyor(workspace: Workspace) -> AsyncIterator[Surveyor]:
    yield Surveyor(workspace)


async def survey(workspace: Workspace, wanted: Sequence[Table]) -> Survey:
    return await (await workspace.services.shared(_open_surveyor, workspace)).survey(wanted)
