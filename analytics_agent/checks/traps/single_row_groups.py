"""An id that is new for every row groups nothing: no customer ever comes back."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates, is_aggregated, partition
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.grain import Grain
from analytics_agent.checks.query.lineage import Origin, origin
from analytics_agent.checks.query.rewrites import identifier, over_rows, table_named
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_MIN_ROWS = 50


def single_row_groups(block: Block) -> Iterator[Suspicion]:
    # A count of a column can be 0 or 1, and a test for duplicates hopes to find nothing.
    counts = [found for found in aggregates(block, exp.Count) if not found.window]
    if block.group and counts and not any(source.optional for source in block.sources):
        yield from _grouping(block, "GROUP BY", block.group)
    for window in block.find(exp.Window) if not is_aggregated(block) else ():
        yield from _grouping(block, "PARTITION BY", partition(block, window))
    for found in aggregates(block, exp.Count):
        column = origin(Term(block, found.argument)) if found.distinct and found.argument else None
        if column and column.repeats is False and (lasting := _lasting_id(block, column)):
            yield _counting(column, *lasting)


def _grouping(block: Block, clause: str, keys: list[exp.Expr]) -> Iterator[Suspicion]:
    for key in keys:
        column = origin(Term(block, key))
        if not column or column.repeats is not False or column.table.row_count < _MIN_ROWS:
            continue
        grain = Grain(block)
        if not names.is_identifier(column.ref.name) or grain.loose(grain.settled(keys=[key])):
            continue
        lasting = _lasting_id(block, column)
        if lasting or column.table.key != (column.ref.name,):
            yield Suspicion(
                "WRONG_GRAIN",
                f"{column.label} is different in every row, so {clause} makes groups of one.",
                f"Use {'.'.join(lasting)}, which repeats."
                if lasting
                else "Use an id that repeats.",
                measures(
                    partial(over_rows, block, f"count(*), count(DISTINCT {sql(key)})"),
                    lambda row: f"{row[0]:,} rows make {row[1]:,} groups.",
                ),
                sure=lasting is not None,
            )


def _counting(column: Origin, table: str, lasting: str) -> Suspicion:
    return Suspicion(
        "WRONG_GRAIN",
        f"{column.label} is different in every row, so counting it counts rows.",
        f"Count {table}.{lasting}, which repeats.",
        measures(
            lambda: (
                f"SELECT count(*), count(DISTINCT {identifier(lasting)}) FROM {table_named(table)}"
            ),
            lambda row: f"{row[0]:,} of them belong to {row[1]:,} values of {lasting}.",
        ),
        sure=True,
    )


def _lasting_id(block: Block, column: Origin) -> tuple[str, str] | None:
    """The table and name of another id of the same thing that does repeat."""
    catalog, own = block.query.catalog, (column.table.table, (column.ref.name,))
    parents = [join.parent for join in catalog.joins if (join.child, join.child_columns) == own]
    thing = names.identified(column.ref.name)
    for name in (own[0], *parents) if thing else ():
        table = catalog.tables.get(name)
        for other in table.columns if table and table.exact else ():
            repeats = table and 0 < (other.distinct or 0) < table.row_count - (other.nulls or 0)
            if (
                repeats
                and names.identified(other.name) == thing
                and other.name != column.ref.name
                and names.words(other.name)[0] == names.words(column.ref.name)[0]
            ):
                return name, other.name
    return None
