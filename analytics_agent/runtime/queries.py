"""The reply to a query."""

from typing import Any

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.previews import LONG_CELLS, MAX_PREVIEW_ROWS
from analytics_agent.ledger.records import Finding
from analytics_agent.records import Record
from analytics_agent.runtime.session import DEFAULT_ROWS, Session


class QueryReply(Record):
    execution_id: str
    columns: list[str]
    types: list[str]
    rows: list[list[Any]]
    row_count: int
    truncated: bool
    artifact_id: str | None = None
    more: str | None = None
    """How to get what was cut."""
    warnings: tuple[Finding, ...] = ()


async def query_data(session: Session, sql: str, max_rows: int = DEFAULT_ROWS) -> QueryReply:
    if max_rows < 0:
        raise AnalyticsError(Code.BAD_ARGUMENT, "`max_rows` cannot be negative.")
    execution = await session.query(sql, max_rows=min(max_rows, MAX_PREVIEW_ROWS))
    result = execution.result
    assert result is not None
    more = None
    if result.truncated:
        more = f"Aggregate, or page with get_artifact(offset={len(result.rows)})."
        if len(result.rows) == result.row_count:
            more = LONG_CELLS
    return QueryReply.model_construct(
        execution_id=execution.id,
        **dict(result),
        artifact_id=execution.result_artifact_id,
        more=more,
        warnings=tuple(execution.warnings),
    )
