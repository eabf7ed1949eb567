"""Draws a stored result, and keeps the pictures and their spec."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import pyarrow as pa

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import Execution, new_id
from analytics_agent.records import Record
from analytics_agent.reports.charts.choice import choose
from analytics_agent.reports.charts.columns import columns_of
from analytics_agent.reports.charts.intervals import with_intervals_as_numbers
from analytics_agent.reports.charts.renderer import Renderer
from analytics_agent.reports.charts.specs import completed
from analytics_agent.runtime.session import Session


class ChartReply(Record):
    artifact_id: str
    """The PNG. The SVG and the spec have the same execution, and the same name up to the dot."""
    svg_artifact_id: str
    spec_artifact_id: str
    execution_id: str
    row_count: int


async def create_chart(
    session: Session, execution_id: str, spec: dict[str, Any] | None = None
) -> ChartReply:
    execution = await session.get(Execution, execution_id)
    table = await asyncio.to_thread(with_intervals_as_numbers, await session.table(execution))
    if not table.num_rows:
        raise AnalyticsError(Code.BAD_ARGUMENT, f"{execution.id} has no rows to draw.")
    spec = await asyncio.to_thread(_spec_for, table, spec or {})
    pictures = await (await session.services.shared(_open_renderer)).render(spec, table)
    name, source = new_id("chart"), json.dumps(spec, ensure_ascii=False).encode(errors="replace")
    png, svg, kept = [
        await session.keep(pictures.png, "chart", f"{name}.png", "image/png", execution.id),
        await session.keep(pictures.svg, "file", f"{name}.svg", "image/svg+xml", execution.id),
        await session.keep(source, "file", f"{name}.vl.json", "application/json", execution.id),
    ]
    return ChartReply(
        artifact_id=png.id,
        svg_artifact_id=svg.id,
        spec_artifact_id=kept.id,
        execution_id=execution.id,
        row_count=table.num_rows,
    )


def _spec_for(table: pa.Table, given: dict[str, Any]) -> dict[str, Any]:
    spec = completed(given, columns_of(table))
    return choose(table) | spec if spec.keys() <= {"title"} else spec


@asynccontextmanager
async def _open_renderer() -> AsyncIterator[Renderer]:
    async with aclosing(Renderer()) as renderer:
        yield renderer
