"""A column's profile from PostgreSQL's statistics or, where it has none, from the first rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from psycopg import sql

from analytics_agent.catalog.probes import attempt
from analytics_agent.catalog.records import (
    MAX_VALUE_CHARACTERS,
    MAX_VALUES,
    ColumnProfile,
    TableProfile,
)
from analytics_agent.database.pool import Connection

_SAMPLE_CELLS = 50_000
_SAMPLE_ROWS = 2_000
_SAMPLE_SECONDS = 2.0
_BOOLEANS = {"t": "true", "f": "false"}


class Statistics(NamedTuple):
    null_share: float
    distinct: int | None
    common: Mapping[str, float]
    """The most frequent values, with their shares of the rows."""
    bounds: Sequence[str]
    """Other values, the least and the greatest among them."""


def estimated(column: ColumnProfile, found: Statistics, row_count: int) -> ColumnProfile:
    spelt = _BOOLEANS if column.type == "boolean" else {}
    short = {spelt.get(v, v): s for v, s in found.common.items() if len(v) <= MAX_VALUE_CHARACTERS}
    fields: dict[str, object] = {
        "nulls": round(found.null_share * row_count),
        "distinct": found.distinct,
    }
    if len(short) == found.distinct and len(short) <= MAX_VALUES:
        fields["values"] = {value: max(1, round(s * row_count)) for value, s in short.items()}
    elif column.family == "text":
        fields["common"] = tuple(short)[:MAX_VALUES]
    seen = [value for value in (*short, *found.bounds[:1], *found.bounds[-1:]) if value != "NaN"]
    if seen and column.family in ("number", "time"):
        ordered = sorted(seen, key=Decimal if column.family == "number" else str)
        fields |= {"min": ordered[0], "max": ordered[-1]}
    return column.model_copy(update=fields)


async def sampled(
    connection: Connection, table: sql.Identifier, profile: TableProfile
) -> TableProfile:
    """With what its first rows show, unless they take long to come, as a view's can."""
    limit = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(len(profile.columns), 1))
    cells = (
        sql.SQL("pg_catalog.left({}::text, {})").format(
            sql.Identifier(c.name), MAX_VALUE_CHARACTERS + 1
        )
        for c in profile.columns
    )
    statement = sql.SQL("SELECT {} FROM {} LIMIT {}").format(
        sql.SQL(", ").join(cells), table, limit
    )
    if not (rows := await attempt(connection, statement, _SAMPLE_SECONDS)):
        return profile
    whole = len(rows) < limit
    row_count = len(rows) if whole else profile.row_count
    columns = []
    for column, values in zip(profile.columns, zip(*rows, strict=True), strict=True):
        counts = Counter(value for value in values if value is not None)
        shares = {value: count / len(rows) for value, count in counts.most_common()}
        # While values still turn up only once, more are to come.
        distinct = len(counts) if whole or 1 not in counts.values() else None
        found = Statistics(1 - counts.total() / len(rows), distinct, shares, [])
        columns.append(estimated(column, found, row_count or len(rows)))
    return profile.model_copy(update={"row_count": row_count, "columns": tuple(columns)})
