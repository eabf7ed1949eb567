"""Turns a spec and a table into pictures, through one worker that is kept for the next chart."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pydantic_core import to_json

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.reports.charts.columns import rows_of
from analytics_agent.reports.charts.limits import MAX_DATA_MB, MAX_ROWS, MAX_SECONDS

_FEWER = "Aggregate or filter in SQL first."


@dataclass(frozen=True)
class Pictures:
    svg: bytes
    png: bytes


class Renderer:
    def __init__(self, timeout_seconds: float = MAX_SECONDS) -> None:
        self._timeout_seconds = timeout_seconds
        self._worker: Process | None = None
        self._turn = asyncio.Lock()

    async def render(self, spec: dict[str, Any], table: pa.Table) -> Pictures:
        request = await asyncio.to_thread(_request, spec, table)
        async with self._turn:
            try:
                async with asyncio.timeout(self._timeout_seconds):
                    return await self._ask(request)
            except TimeoutError:
                message = f"The chart took more than {self._timeout_seconds:g} s to draw. {_FEWER}"
                raise AnalyticsError(Code.TIMEOUT, message) from None
            except (asyncio.IncompleteReadError, ConnectionError):
                message = f"The renderer stopped, most likely for lack of memory. {_FEWER}"
                raise AnalyticsError(Code.TOO_LARGE, message) from None

    async def aclose(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate()

    async def _ask(self, request: bytes) -> Pictures:
        if self._worker is None or self._worker.returncode is not None:
            self._worker = await asyncio.create_subprocess_exec(
                # -P keeps the current folder, which may be a workspace, off the import path.
                *(sys.executable, "-P", "-m", f"{__package__}.worker"),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env={"TZ": "UTC"},
            )
        requests, replies = self._worker.stdin, self._worker.stdout
        assert requests and replies
        try:
            requests.write(request)
            await requests.drain()
            reply = json.loads(await replies.readuntil())
            pictures = [await replies.readexactly(size) for size in reply.get("sizes", ())]
        except BaseException:
            await self.aclose()
            raise
        if "error" in reply:
            raise AnalyticsError(Code.BAD_ARGUMENT, f"The chart cannot be drawn: {reply['error']}")
        return Pictures(*pictures)


def _request(spec: dict[str, Any], table: pa.Table) -> bytes:
    table = table.select(_mentioned(spec, table.column_names) or table.column_names[:1])
    names_bytes = sum(len(name) + 4 for name in table.column_names) * table.num_rows
    if table.num_rows > MAX_ROWS or table.nbytes + names_bytes > MAX_DATA_MB << 20:
        message = f"A chart may draw {MAX_ROWS:,} rows and {MAX_DATA_MB} MB. {_FEWER}"
        raise AnalyticsError(Code.TOO_LARGE, message)
    return to_json(spec | {"data": {"values": rows_of(table)}}) + b"\n"


def _mentioned(spec: dict[str, Any], names: list[str]) -> list[str]:
    """Columns that the spec cannot be using stay behind; an odd name may be escaped in it."""
    text = json.dumps(spec)
    return [name for name in names if name in text or not (name.isascii() and name.isidentifier())]
