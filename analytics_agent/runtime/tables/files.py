"""Keeps a workspace's tables in step with its files."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from analytics_agent.catalog import tables
from analytics_agent.catalog.tables import Listing
from analytics_agent.database.pool import Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.explanations import nearest
from analytics_agent.runtime.tables import loading, progress
from analytics_agent.sources.discovery import Source, discover, is_data_file

if TYPE_CHECKING:
    from analytics_agent.sources.reading import Reading

UPLOADED = "uploaded:"
"""Starts the path of a source that lies under our home, not in the workspace."""

_PARALLEL_LOADS = min(max(os.cpu_count() or 1, 2), 4)
_PROGRESS_SECONDS = 0.2


@dataclass
class Table:
    source: Source
    listing: Listing
    load: asyncio.Task[None] | None = None
    reading: Reading | None = None
    failure: AnalyticsError | None = None
    """Why the last load failed."""
    failed_stamp: str | None = None

    @property
    def name(self) -> str:
        return self.listing.name

    @property
    def fraction_read(self) -> float:
        return self.reading.fraction_read if self.reading else float(self.load is None)

    @property
    def size_bytes(self) -> int:
        try:
            return sum(file.stat().st_size for file in self.source.files)
        except OSError:
            return 0

    def stamp(self) -> str | None:
        return loading.current_stamp(self.source, self.listing)

    def is_fresh(self) -> bool:
        return self.listing.stamp is not None and self.listing.stamp == self.stamp()


class Files:
    def __init__(self, owner: Pool, workspace_id: str, root: Path | None, uploads: Path) -> None:
        """Without a `root` there are no files."""
        self._owner, self._workspace_id = owner, workspace_id
        self._root, self.uploads = root, uploads
        self._scanning = asyncio.Lock()
        self._places = asyncio.Semaphore(_PARALLEL_LOADS)
        self._loads: set[asyncio.Task[None]] = set()
        self.tables: dict[str, Table] = {}
        """By name, as of the last scan."""

    async def scan(self) -> dict[str, Table]:
        """Find the files that came and went, and what other processes loaded or dropped."""
        async with self._scanning:
            sources = await asyncio.to_thread(self._discover)
            before = {table.source.path: table for table in self.tables.values()}
            listings = await self._list(sources)
            now = {}
            for source in sources:
                table = before.get(source.path) or Table(source, listings[source.path])
                table.source, table.listing = source, listings[source.path]
                now[table.name] = table
            self.tables = now
            return now

    async def find(self, path_or_name: str) -> Table:
        """By table name, or by path, absolute or within the workspace."""
        known = await self.scan()
        if path_or_name in known:
            return known[path_or_name]
        root = self._root or self.uploads
        path = Path(os.path.normpath(root / path_or_name))
        if not path.is_relative_to(root) and "\0" not in path_or_name:
            path = Path(os.path.realpath(path))  # the workspace may be known by a link to it
        if not path.is_relative_to(root):
            raise AnalyticsError(Code.REFUSED, f"{path_or_name[:300]} is outside the workspace.")
        wanted = path.relative_to(root).as_posix()
        for table in known.values():
            if table.source.path == wanted or table.source.path.startswith(f"{wanted}#"):
                return table
        advice = nearest(path_or_name[:300], known) or "`list_sources` shows them."
        if path.suffix and not is_data_file(path.name):
            advice += " A file is read once it is saved as .csv, .tsv, .parquet or .xlsx."
        raise AnalyticsError(Code.NOT_FOUND, f"No source `{path_or_name[:300]}`. {advice}")

    async def refresh(self, wanted: Iterable[Table], *, wait_seconds: float | None = None) -> None:
        """Load whichever are out of date; one that cannot be loaded gets its `failure`.

        A load outlives the wait and the call, so that a host's timeout loses no work.
        """
        stale = [table for table in wanted if not table.is_fresh()]
        if not stale:
            return
        try:
            async with asyncio.timeout(wait_seconds):
                # A load that was already running may have read the file before its last change.
                if running := [table.load for table in stale if table.load]:
                    self._start_all(stale)
                    await self._wait(stale, running)
                    stale = [table for table in stale if not table.is_fresh()]
                await self._wait(stale, self._start_all(stale))
        except TimeoutError:
            return

    async def require(self, wanted: Sequence[Table]) -> None:
        """As `refresh`, but a file that cannot be loaded is an error."""
        stale = [table for table in wanted if not table.is_fresh()]
        await self.refresh(stale)
        for table in stale:
            if table.failure:
                raise AnalyticsError(table.failure.code, table.failure.message)

    async def reread(self, table: Table, options: dict[str, JsonValue]) -> None:
        """Load with other options, which are remembered if they work."""
        await self._load(table, options)

    async def close(self) -> None:
        for load in self._loads:
            load.cancel()
        await asyncio.gather(*self._loads, return_exceptions=True)

    def _discover(self) -> list[Source]:
        if self._root is None:
            return []
        if not self._root.is_dir():
            raise AnalyticsError(Code.NOT_FOUND, f"The workspace {self._root} is gone.")
        uploaded = [replace(one, path=UPLOADED + one.path) for one in discover(self.uploads)]
        return discover(self._root) + uploaded

    async def _list(self, sources: list[Source]) -> dict[str, Listing]:
        paths = {source.path for source in sources}
        async with self._owner.connection() as connection:
            listings = await tables.listings(connection, self._workspace_id)
            for listing in listings.values():
                if listing.source_id and listing.path not in paths:
                    await tables.unload(connection, self._workspace_id, listing)
            if paths <= listings.keys():
                return listings
            await tables.enlist(connection, self._workspace_id, sources)
            return await tables.listings(connection, self._workspace_id)

    def _start_all(self, stale: list[Table]) -> list[asyncio.Task[None]]:
        # The largest start first, so that the small ones fill the time beside them.
        for table in sorted(stale, key=lambda table: table.size_bytes, reverse=True):
            if not table.load and not (table.failure and table.failed_stamp == table.stamp()):
                table.load = asyncio.create_task(self._attempt(table))
                self._loads.add(table.load)
                table.load.add_done_callback(self._loads.discard)
        return [table.load for table in stale if table.load]

    async def _wait(self, stale: list[Table], loads: list[asyncio.Task[None]]) -> None:
        while loads and (await asyncio.wait(loads, timeout=_PROGRESS_SECONDS))[1]:
            await progress.report({table.name: table.fraction_read for table in stale})
        for load in loads:
            load.result()

    async def _attempt(self, table: Table) -> None:
        stamp = table.stamp()
        try:
            await self._load(table, None)
        except AnalyticsError as error:
            # A bad file stays bad until it changes; an outage does not.
            table.failure = AnalyticsError(error.code, error.message)
            table.failed_stamp = None if error.code == Code.UNAVAILABLE else stamp
        finally:
            table.load = None

    async def _load(self, table: Table, options: dict[str, JsonValue] | None) -> None:
        def watch(reading: Reading) -> None:
            table.reading = reading

        try:
            async with self._places, self._owner.connection() as connection:
                table.listing = await loading.load(
                    connection, self._workspace_id, table.source, options, watch
                )
                table.failure = None
        finally:
            table.reading = None
