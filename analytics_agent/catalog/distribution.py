"""How one column's values are spread. The statements are recorded, so they can be cited."""

import math
from collections import Counter
from decimal import Decimal

from psycopg import sql

from analytics_agent.catalog.records import ColumnProfile
from analytics_agent.gateway.results import Cell
from analytics_agent.ledger.reader import Reader
from analytics_agent.records import Record

_TOP_VALUES = 20
_ALL_VALUES = 100
_VALUE_CHARACTERS = 60
_MAX_PERIODS = 240
_BINS = 12
_QUANTILES = {
    "p01": 0.01,
    "p05": 0.05,
    "p25": 0.25,
    "median": 0.5,
    "p75": 0.75,
    "p95": 0.95,
    "p99": 0.99,
}

_FREQUENT = """
SELECT CASE WHEN length(value::text) > {length} THEN left(value::text, {length}) || '…'
            ELSE value::text END AS value, row_count, distinct_values
FROM (
    SELECT {column} AS value, count(*) AS row_count, count(*) OVER () AS distinct_values
    FROM {table} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}
) AS frequent ORDER BY row_count DESC, frequent.value
"""

_SPREAD = """
SELECT mean, stddev, {named_quantiles} FROM (
    SELECT avg({column}::numeric)::float8 AS mean, stddev({column}::numeric)::float8 AS stddev,
           percentile_disc(ARRAY[{fractions}]) WITHIN GROUP (ORDER BY {column}) AS quantiles
    FROM {table} WHERE {column} > '-Infinity'::numeric AND {column} < 'Infinity'::numeric
) AS spread
"""

_HISTOGRAM = """
SELECT width_bucket({column}::numeric, ARRAY[{edges}]::numeric[]) AS bin, count(*) AS row_count
FROM {table} WHERE {column}::numeric <> 'NaN' GROUP BY 1 ORDER BY 1
"""


class Distribution(Record):
    distinct: int
    values: list[tuple[Cell, int]]
    """With their rows, most frequent first; all of them if there are `distinct` many."""
    statistics: dict[str, Cell] | None = None
    """Of a number's finite values."""
    histogram: dict[str, int] | None = None
    months: dict[str, int] | None = None
    years: dict[str, int] | None = None
    """In place of more than twenty years of months."""
    execution_ids: list[str]


async def distribution_of(
    reader: Reader, table: sql.Composable, column: ColumnProfile
) -> Distribution:
    execution_ids = []

    async def run(template: str, **parts: object) -> tuple[list[str], list[list[Cell]]]:
        statement = sql.SQL(template).format(
            table=table, column=sql.Identifier(column.name), **parts
        )
        execution = await reader.query(statement.as_string().strip(), warnings=False)
        execution_ids.append(execution.id)
        result = await reader.result(execution)
        return result.columns, result.rows

    limit = _ALL_VALUES if column.values and len(column.values) <= _ALL_VALUES else _TOP_VALUES
    _, frequent = await run(_FREQUENT, length=_VALUE_CHARACTERS, limit=limit)
    fields: dict[str, object] = {
        "distinct": frequent[0][2] if frequent else 0,
        "values": [row[:2] for row in frequent],
    }
    if column.family == "number" and frequent:
        names, [row] = await run(_SPREAD, **_quantile_parts())
        fields["statistics"] = statistics = dict(zip(names, row, strict=True))
        if limit == _TOP_VALUES and (edges := _edges(statistics["p01"], statistics["p99"])):
            _, bins = await run(_HISTOGRAM, edges=sql.SQL(", ").join(map(sql.Literal, edges)))
            fields["histogram"] = {_bin_label(edges, int(n or 0)): rows for n, rows in bins}
    return Distribution.model_validate(
        fields | _periods(column.months or {}) | {"execution_ids": execution_ids}
    )


def _quantile_parts() -> dict[str, sql.Composable]:
    named = (
        sql.SQL("quantiles[{}] AS {}").format(position, sql.Identifier(name))
        for position, name in enumerate(_QUANTILES, 1)
    )
    fractions = map(sql.Literal, _QUANTILES.values())
    return {
        "named_quantiles": sql.SQL(", ").join(named),
        "fractions": sql.SQL(", ").join(fractions),
    }


def _edges(low_cell: Cell, high_cell: Cell) -> list[Decimal]:
    """Round numbers across the bulk of the values, so that outliers do not flatten it."""
    if low_cell == high_cell:
        return []
    low, high = Decimal(str(low_cell)), Decimal(str(high_cell))
    rough = (high - low) / _BINS
    width = next(w for n in (1, 2, 5, 10) if (w := Decimal(n).scaleb(rough.adjusted())) >= rough)
    return [n * width for n in range(math.floor(low / width), math.floor(high / width) + 2)]


def _bin_label(edges: list[Decimal], number: int) -> str:
    if number == 0:
        return f"< {edges[0]:f}"
    if number == len(edges):
        return f">= {edges[-1]:f}"
    return f"[{edges[number - 1]:f}, {edges[number]:f})"


def _periods(months: dict[str, int]) -> dict[str, object]:
    if len(months) <= _MAX_PERIODS:
        return {"months": months or None}
    years: Counter[str] = Counter()
    for month, rows in months.items():
        years[month[:-3]] += rows
    return {"years": years if len(years) <= 2 * _MAX_PERIODS else None}
