"""The counts that a table too large for the profiler's budget still lacks."""

from psycopg import sql

from analytics_agent.catalog.naming import read_names
from analytics_agent.catalog.probes import PROBE_SECONDS, attempt, listed
from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.database.pool import Connection

_MAX_COUNTED_COLUMNS = 8


def uncounted_columns(profile: TableProfile) -> list[ColumnProfile]:
    """Those that may be keys or parents of joins, whose distinct values are not yet counted."""
    return [
        column
        for column, name in zip(profile.columns, read_names(profile), strict=True)
        if column.distinct is None and column.family is not None
        if name.is_id or name.words == ("name",)
    ]


async def with_missing_counts(
    connection: Connection, table: sql.Identifier, profile: TableProfile
) -> TableProfile:
    """A count that runs out of time stays unknown."""

    async def count_distinct(columns: tuple[str, ...]) -> int | None:
        statement = sql.SQL("SELECT count(*) FROM (SELECT DISTINCT {} FROM {}) AS different")
        rows = await attempt(connection, statement.format(listed(columns), table), PROBE_SECONDS)
        return rows[0][0] if rows else None

    for column in uncounted_columns(profile)[:_MAX_COUNTED_COLUMNS]:
        if (count := await count_distinct((column.name,))) is not None:
            profile = profile.with_distinct({column.name: count - bool(column.nulls)})
    if profile.duplicate_rows is None:
        count = await count_distinct(tuple(column.name for column in profile.columns))
        duplicates = None if count is None else profile.row_count - count
        profile = profile.model_copy(update={"duplicate_rows": duplicates})
    return profile
