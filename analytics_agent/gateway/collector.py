"""Takes a result's rows once: the first become the preview, and past it all go to a file."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.cells import rows_of
from analytics_agent.gateway.previews import PREVIEW_BYTES, preview
from analytics_agent.gateway.results import Result
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from analytics_agent.gateway.spills import Writer

_ROW_GROUP_BYTES = 4 * 2**20


class Collector:
    def __init__(
        self, columns: list[str], types: list[str], max_rows: int, spill: Path, settings: Settings
    ) -> None:
        self._columns, self._types, self._max_rows = columns, types, max_rows
        self._spill, self._settings = spill, settings
        self._first: list[memoryview] = []
        self._unwritten = bytearray()
        self._writer: Writer | None = None
        self._writing: asyncio.Future[None] | None = None
        self._rows = self._bytes = 0
        self.longest_row_bytes = 0

    async def add(self, lines: list[memoryview]) -> None:
        self._count(lines)
        wanted = lines[: self._max_rows - len(self._first)]
        if wanted and sum(map(len, self._first)) < PREVIEW_BYTES * 2:  # COPY may double a text
            self._first += wanted
        self._unwritten += b"".join(lines)
        if len(self._unwritten) >= _ROW_GROUP_BYTES:
            await self._write()

    async def finish(self) -> Result:
        rows = rows_of(b"".join(self._first), self._types)
        whole = Result.model_construct(
            columns=self._columns, types=self._types, rows=rows, row_count=self._rows
        )
        shown = preview(whole, self._max_rows)
        if shown.truncated:
            await self._write()
        return shown

    async def close(self) -> None:
        try:
            if self._writing:
                await self._writing
        finally:
            if self._writer:
                self._writer.close()

    def _count(self, lines: list[memoryview]) -> None:
        settings = self._settings
        self._rows += len(lines)
        self._bytes += sum(map(len, lines))
        # A batch ends at the row that fills it, so a row larger than a batch is its last.
        self.longest_row_bytes = max(self.longest_row_bytes, len(lines[-1]))
        if self.longest_row_bytes > settings.max_row_mb * 2**20:
            problem = f"A row holds more than {settings.max_row_mb} MB. Shorten it, as with left()."
        elif self._rows > settings.max_result_rows:
            problem = f"The result passes {settings.max_result_rows:,} rows. Aggregate or filter."
        elif self._bytes > settings.max_result_mb * 2**20:
            problem = f"The result passes {settings.max_result_mb} MB. Aggregate or filter."
        else:
            return
        for line in lines:  # the traceback would keep them until the next garbage collection
            line.release()
        raise AnalyticsError(Code.TOO_LARGE, problem)

    async def _write(self) -> None:
        """One row group is encoded in a thread while the next arrives."""
        if self._writing:
            await asyncio.shield(self._writing)
        lines, self._unwritten = bytes(self._unwritten), bytearray()
        if lines and self._columns:
            self._writing = asyncio.ensure_future(asyncio.to_thread(self._encode, lines))

    def _encode(self, lines: bytes) -> None:
        from analytics_agent.gateway.spills import Writer

        self._writer = self._writer or Writer(self._spill, self._columns, self._types)
        self._writer.write(lines)
