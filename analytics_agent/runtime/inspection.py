"""`inspect_source`: one table's profile and first rows, or one column's distribution."""

from typing import Any

from psycopg import sql
from pydantic import JsonValue

from analytics_agent.catalog.distribution import Distribution, distribution_of
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.probes import listed
from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.catalog.summaries import ColumnSummary, column_summary, shortened, size_bytes
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.explanations import nearest
from analytics_agent.ledger.records import SourceVersion
from analytics_agent.records import Record, within
from analytics_agent.runtime.session import Session

MAX_SAMPLE_ROWS = 100
_SAMPLE_SECONDS = 5.0
_MAX_VALUES = 30
_CELL_CHARACTERS = 200
_REPLY_BYTES = 38_000
_COLUMNS_BYTES = 18_000
_NOTICES_BYTES = 8_000


class Inspection(Record):
    source_id: str
    table: str
    path: str
    description: str = ""
    fingerprint: str | None
    row_count: int | None
    estimated: bool = False
    """Whether the counts, values, ranges and distribution rest on statistics or a sample."""
    duplicate_rows: int | None
    """Rows that repeat an earlier one in every column; null where they are not counted."""
    key: tuple[str, ...] = ()
    options: dict[str, JsonValue] | None = None
    notices: tuple[str, ...] = ()
    columns: tuple[ColumnSummary, ...] = ()
    sample: list[list[Any]] | None = None
    distribution: Distribution | None = None
    more: str | None = None
    """What was left out, and how to get it."""


async def inspect_source(
    session: Session,
    source: str,
    column: str | None = None,
    sample_rows: int = 5,
    options: dict[str, JsonValue] | None = None,
    offset: int = 0,
) -> Inspection:
    """`options` replace those given earlier; `offset` skips the first columns of a wide table."""
    if sample_rows < 0 or offset < 0:
        raise AnalyticsError(Code.BAD_ARGUMENT, "`sample_rows` and `offset` cannot be negative.")
    profile = await session.workspace.tables.profile(source, options)
    rows = session.workspace.tables.rows_to_describe(profile)
    version = await session.get(SourceVersion, profile.source_id)
    noted = notes_in(session.workspace.root).on(profile.table)
    wanted = profile.columns[offset:] if column is None else (_column(profile, column),)
    details = (_detail(one, noted.columns.get(one.name, ""), column is None) for one in wanted)
    columns = tuple(within(details, _COLUMNS_BYTES))
    notices = within(version.notices, _NOTICES_BYTES)
    reply = Inspection(
        source_id=version.id,
        table=profile.table,
        path=version.path,
        description=shortened(noted.description or profile.description),
        fingerprint=version.fingerprint,
        row_count=profile.known_rows,
        estimated=not profile.exact,
        duplicate_rows=profile.duplicate_rows,
        key=profile.key,
        options=version.options or None,
        notices=tuple(notices),
        columns=columns,
    )
    cuts = []
    if left := len(version.notices) - len(notices):
        cuts.append(f"{left} more notices are left out; settle these with `options` to see them.")
    if column is not None:
        shown: dict[str, object] = {"distribution": await distribution_of(session, rows, *wanted)}
    else:
        first = await _sample(session, rows, columns, min(sample_rows, MAX_SAMPLE_ROWS))
        sample = within(first, _REPLY_BYTES - size_bytes(reply))
        shown = {"sample": sample or None}
        if len(sample) < min(
            sample_rows, profile.row_count if profile.exact else profile.row_count or 1
        ):
            cuts.append("query_data gives more rows.")
        if len(columns) < len(wanted):
            end = offset + len(columns)
            cuts.append(f"Of {len(profile.columns)} columns, the next are at offset={end}.")
    return reply.model_copy(update=shown | {"more": " ".join(cuts) or None})


def _column(profile: TableProfile, wanted: str) -> ColumnProfile:
    """By its name, or by its header in the file."""
    named = {c.header: c for c in profile.columns} | {c.name: c for c in profile.columns}
    if wanted in named:
        return named[wanted]
    advice = nearest(wanted[:100], [column.name for column in profile.columns])
    advice = advice or "Leave `column` out to see them all."
    raise AnalyticsError(
        Code.NOT_FOUND, f"No column `{wanted[:100]}` in `{profile.table}`. {advice}"
    )


def _detail(column: ColumnProfile, description: str, with_values: bool) -> ColumnSummary:
    few = with_values and column.values and len(column.values) <= _MAX_VALUES
    return column_summary(column, description, 0).model_copy(
        update={"header": _cut(column.header), "values": column.values if few else None}
    )


async def _sample(
    session: Session, table: sql.Composable, columns: tuple[ColumnSummary, ...], rows: int
) -> list[list[Any]]:
    if not (rows and columns):
        return []
    statement = sql.SQL("SELECT {} FROM {} LIMIT {}").format(
        listed(tuple(column.name for column in columns)), table, rows
    )
    try:
        execution = await session.query(
            statement.as_string(), timeout_seconds=_SAMPLE_SECONDS, warnings=False
        )
    except AnalyticsError as error:
        if error.code in (Code.TIMEOUT, Code.TOO_LARGE):  # a heavy view, or huge cells
            return []
        raise
    return [[_cut(cell) for cell in row] for row in (await session.result(execution)).rows]


def _cut(cell: Any) -> Any:
    return shortened(cell, _CELL_CHARACTERS) if isinstance(cell, str) else cell
