"""Running a query, and showing, charting and downloading any execution's result."""

import asyncio
import tempfile
from collections.abc import Coroutine, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError, Code, unavailable_disk
from analytics_agent.gateway.results import Cell, Result
from analytics_agent.ledger.records import Artifact, Execution, SourceVersion
from analytics_agent.records import Record
from analytics_agent.reports.tables import without_formulas, write_csv
from analytics_agent.runtime.artifacts import row_batches
from analytics_agent.runtime.proof.trail import sources_of
from analytics_agent.runtime.session import Session
from analytics_agent.web.page import Page, ThePage

T = TypeVar("T")

_PAGE_ROWS = 200
_CELL_CHARACTERS = 2_000
_BYTES = "application/octet-stream"
_DOWNLOAD = {"Content-Disposition": "attachment"}

router = APIRouter()


class Lineage(Record):
    execution: Execution
    sources: list[SourceVersion]
    artifacts: list[Artifact]


@router.post("/queries")
async def query(
    page: ThePage, request: Request, sql: Annotated[str, Body(embed=True)]
) -> Execution:
    session = await page.session("sql")
    return await _while_wanted(request, session.query(sql, max_rows=_PAGE_ROWS))


@router.get("/executions/{execution_id}")
async def lineage(page: ThePage, execution_id: str) -> Lineage:
    session, execution = await _found(page, execution_id)
    return Lineage(
        execution=execution,
        sources=await sources_of(session.workspace, [execution]),
        artifacts=await session.ledger.find(Artifact, execution_id=execution.id),
    )


@router.get("/executions/{execution_id}/rows")
async def rows(
    page: ThePage,
    execution_id: str,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
    sort: Annotated[int | None, Query(ge=0)] = None,
    descending: bool = False,
) -> list[list[Any]]:
    """A page of the whole result, as it came or in the order of the column at `sort`."""
    session, execution = await _found(page, execution_id)
    whole = await session.whole(execution)
    if sort is not None and execution.result and sort >= len(execution.result.columns):
        raise AnalyticsError(Code.BAD_ARGUMENT, f"The result has no column {sort}.")
    found = await asyncio.to_thread(_rows, whole, offset, sort, descending)
    return [[_shortened(cell) for cell in row] for row in found]


@router.get("/executions/{execution_id}/csv")
async def csv(page: ThePage, execution_id: str) -> StreamingResponse:
    session, execution = await _found(page, execution_id)
    whole = await session.whole(execution)
    assert execution.result
    chunks = _csv(execution.result.columns, whole)
    return StreamingResponse(chunks, media_type="text/csv", headers=_DOWNLOAD)


@router.post("/executions/{execution_id}/chart")
async def chart(page: ThePage, execution_id: str) -> dict[str, Any]:
    """Drawn in the page's own session: looking at another's trail must not add to it."""
    session = await page.session("sql")
    with unavailable_disk():
        return dict(await runtime.create_chart(session, execution_id))


@router.get("/artifacts/{artifact_id}")
async def artifact(page: ThePage, artifact_id: str) -> Response:
    """Always as plain bytes to save, so that HTML or SVG can never run in the page's origin."""
    workspace = await page.workspace()
    found = await workspace.services.ledger.get(Artifact, workspace.id, artifact_id)
    path = await workspace.services.artifacts.path(found)
    if found.media_type == "text/csv":
        content = await asyncio.to_thread(lambda: without_formulas(path.read_bytes()))
        return Response(content, media_type=_BYTES, headers=_DOWNLOAD)
    return FileResponse(path, media_type=_BYTES, headers=_DOWNLOAD)


async def _found(page: Page, execution_id: str) -> tuple[Session, Execution]:
    workspace = await page.workspace()
    execution = await workspace.services.ledger.get(Execution, workspace.id, execution_id)
    return await (await page.access.open()).session(execution.session_id), execution


async def _while_wanted(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Cancels the work when its client hangs up, which is how the page stops a query."""
    task, hang_up = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        hang_up.cancel()
        if task.cancel():
            await asyncio.wait([task])
    if task.cancelled():
        raise ClientDisconnect
    return task.result()


def _rows(
    whole: Result | Path, offset: int, sort: int | None, descending: bool
) -> list[list[Cell]]:
    from analytics_agent.gateway import spills

    if sort is not None:
        return spills.ordered(whole, sort, descending, offset, _PAGE_ROWS)
    if isinstance(whole, Result):
        return whole.rows[offset : offset + _PAGE_ROWS]
    return spills.read(whole, offset, _PAGE_ROWS).rows


def _shortened(cell: Cell) -> Cell:
    long = isinstance(cell, str) and len(cell) > _CELL_CHARACTERS
    return f"{str(cell)[:_CELL_CHARACTERS]}…" if long else cell


def _csv(columns: list[str], whole: Result | Path) -> Iterator[str]:
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # without it, Excel reads UTF-8 as another encoding
        write_csv(file, columns, row_batches(whole))
        file.seek(0)
        yield from iter(lambda: file.read(2**18), "")
