import re
from collections.abc import AsyncIterator, Iterator, Sequence
from math import prod

from psycopg import sql

from analytics_agent.catalog.records import TableProfile
from analytics_agent.checks.query.aggregates import WEIGHED, aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Query
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.records import Issue

_DISCLOSED = re.compile(r"duplicat|repeated|identical", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(^|_)(id|key|uuid)$")
_CHANCE_ROWS = 30
_REPEATED_KEYS = """
SELECT count(*) AS repeated_keys, coalesce(sum(copies - 1), 0)::bigint AS extra_rows
FROM (SELECT count(*) AS copies FROM {table} GROUP BY {key} HAVING count(*) > 1) repeats"""


async def duplicates(analysis: Analysis) -> AsyncIterator[Issue]:
    """No figure counts a copied row twice, and the keys that should be unique are."""
    disclosed = any(map(_DISCLOSED.search, analysis.sentences))
    weighed = {
        table.table: (table, execution)
        for execution, query in analysis.queries()
        for table in _weighed(query, passes_rows_on=execution.id not in analysis.grounds.executions)
    }
    for name, (table, execution) in weighed.items():
        if table.key or table.duplicate_rows == 0 or name in analysis.duplicate_keys:
            continue
        if table.duplicate_rows is None:
            yield Issue(
                code="DUPLICATE_ROWS",
                severity="undecided",
                source_id=analysis.source_of(name),
                message=f"It is unknown whether `{name}` repeats rows. "
                "Name its key in `duplicate_keys`.",
            )
        elif not _by_chance(table):
            advice = " Read it with SELECT DISTINCT, or say in the text why the duplicates stay."
            yield Issue(
                code="DUPLICATE_ROWS",
                severity="note" if disclosed else "warning",
                source_id=analysis.source_of(name),
                execution_id=execution.id,
                message=f"{table.duplicate_rows:,} of the {table.row_count:,} rows of `{name}` "
                f"are copies of another row, and are counted.{'' if disclosed else advice}",
            )
    for name, key in analysis.duplicate_keys.items():
        if issue := await _repeated_keys(analysis, name, key):
            yield issue
    analysis.require_profiles()


def _weighed(query: Query, passes_rows_on: bool) -> Iterator[TableProfile]:
    """The tables in which a copied row would change the result."""
    for block in query.blocks.values():
        if is_aggregated(block):
            counts = any(not found.distinct for found in aggregates(block, *WEIGHED))
        else:
            outer = (other for other in query.blocks.values() if aggregates(other, *WEIGHED))
            counts = not block.select.args.get("distinct") and (passes_rows_on or any(outer))
        yield from (source.table for source in block.sources if counts and source.table)


def _by_chance(table: TableProfile) -> bool:
    """Rows of a few coarse columns and no id, as in a survey, are alike without being copies."""
    rows = table.row_count
    if rows < _CHANCE_ROWS or any(_IDENTIFIER.search(column.name) for column in table.columns):
        return False
    possible = prod(column.distinct or rows for column in table.columns)
    return possible <= rows * rows // (table.duplicate_rows or 1) * 10


async def _repeated_keys(analysis: Analysis, table: str, key: Sequence[str]) -> Issue | None:
    statement = sql.SQL(_REPEATED_KEYS).format(
        table=sql.Identifier(*table.split(".")), key=sql.SQL(", ").join(map(sql.Identifier, key))
    )
    probe = await analysis.reader.query(statement.as_string().strip(), warnings=False)
    ((keys, extra),) = (await analysis.reader.result(probe)).rows
    if not keys:
        return None
    return Issue(
        code="DUPLICATE_KEYS",
        severity="warning",
        execution_id=probe.id,
        source_id=next(iter(probe.source_ids), None),
        message=f"({', '.join(key)}) is not unique in `{table}`: {keys:,} of its values repeat, "
        f"in {extra:,} extra rows. Keep one row for each before you count or join.",
    )
