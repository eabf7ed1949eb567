"""A row that an export holds twice, id and all, is counted twice."""

from collections.abc import Iterator

from analytics_agent.catalog.records import TableProfile
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import WEIGHED, aggregates
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.rewrites import identifier, replace
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def duplicated_rows(block: Block) -> Iterator[Suspicion]:
    for source in block.sources:
        table = source.table
        if not table or not table.duplicate_rows or not (key := _key_but_for_copies(table)):
            continue
        weighed = [found.distinct for found in aggregates(block, *WEIGHED)]
        # Counting by the id, or beside a distinct count, is how one looks for the copies.
        looking = any(weighed) or any(ref.name == key for k in block.group for ref in block.refs(k))
        if weighed and not looking:
            once = f"(SELECT DISTINCT * FROM {sql(source.node)}) {identifier(source.alias)}"
            yield Suspicion(
                "WRONG_GRAIN",
                f"{table.duplicate_rows:,} of the {table.row_count:,} rows of {table.table} are "
                f"exact copies, {key} included, and are counted again.",
                f"Read from (SELECT DISTINCT * FROM {table.table}).",
                changes("Without the copies", replace(source.node, once)),
                sure=True,
            )


def _key_but_for_copies(table: TableProfile) -> str | None:
    different = table.row_count - (table.duplicate_rows or 0)
    for column in table.columns if table.exact else ():
        thing = names.identified(table, column.name)
        if column.distinct == different and (thing or ())[-1:] == names.entity(table):
            return column.name
    return None
