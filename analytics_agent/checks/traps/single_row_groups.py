"""An id that is new for every row groups nothing: no customer ever comes back."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates, is_aggregated, partition
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.lineage import Origin, origin
from analytics_agent.checks.query.rewrites import identifier, over_rows, table_named
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_MIN_ROWS = 50


def single_row_groups(block: Block) -> Iterator[Suspicion]:
    counts = [found for found in aggregates(block, exp.Count) if not found.window]
    # Over an outer join, a group of one row still counts 0 or 1.
    if counts and not any(source.optional for source in block.sources):
        distinct = [found.argument for found in counts if found.distinct and found.argument]
        yield from _grouping(block, "GROUP BY", block.group, distinct)
    for window in block.find(exp.Window) if not is_aggregated(block) else ():
        yield from _grouping(block, "PARTITION BY", partition(block, window), [])
    for found in counts:
        column = _unique_id(block, found.argument) if found.distinct and found.argument else None
        lasting = _lasting_id(block.query.catalog, column) if column else None
        # Beside a count of the other id, it is there to show the difference.
        if (
            column
            and lasting
            and not any(name.name == lasting[1] for name in block.find(exp.Column))
        ):
            yield _counting(column, *lasting)


def _unique_id(block: Block, node: exp.Expr) -> Origin | None:
    column = origin(Term(block, node))
    if column and column.repeats is False and column.table.row_count >= _MIN_ROWS:
        return column if column.identifies is not None else None
    return None


def _grouping(
    block: Block, clause: str, keys: list[exp.Expr], counted: list[exp.Expr]
) -> Iterator[Suspicion]:
    for key in keys:
        if not (column := _unique_id(block, key)):
            continue
        grain, lasting = grain_of(block), _lasting_id(block.query.catalog, column)
        # Grouping a table by its own key is a test for duplicates, which hopes to find none.
        tests = not lasting and column.table.key == (column.name,)
        # Further joins may add rows to a group, but no more of what is counted DISTINCT.
        ones = [node for node in counted if lasting and grain.settles([key], [node])]
        if tests or (not ones and grain.loose(grain.settled(keys=[key]))):
            continue
        members = f"DISTINCT {sql(ones[0])}" if ones else "*"
        yield Suspicion(
            "WRONG_GRAIN",
            f"{column.label} is different in every row, so {clause} makes groups of one.",
            f"Use {'.'.join(lasting) + ', which' if lasting else 'an id that'} repeats.",
            measures(
                partial(over_rows, block, f"count({members}), count(DISTINCT {sql(key)})"),
                lambda row: f"{row[0]:,} rows make {row[1]:,} groups.",
            ),
            sure=lasting is not None,
        )


def _counting(column: Origin, table: str, lasting: str) -> Suspicion:
    question = f"SELECT count(*), count(DISTINCT {identifier(lasting)}) FROM {table_named(table)}"
    return Suspicion(
        "WRONG_GRAIN",
        f"{column.label} is different in every row, so counting it counts rows.",
        f"Count {table}.{lasting}, which repeats.",
        measures(
            lambda: question,
            lambda row: f"That gives {row[0]:,} for {row[1]:,} values of {lasting}.",
        ),
        sure=True,
    )


def _lasting_id(catalog: Catalog, column: Origin) -> tuple[str, str] | None:
    """The table and name of another id of the same thing that does repeat."""
    own = (column.table.table, (column.name,))
    parents = [join.parent for join in catalog.joins if (join.child, join.child_columns) == own]
    for table in filter(None, map(catalog.tables.get, (own[0], *parents))):
        for other in table.columns if table.measured and column.identifies else ():
            alike = names.identified(table, other.name) == column.identifies
            if (
                alike
                and other.name != column.name
                and other.distinct
                and not table.is_unique(other)
            ):
                return table.table, other.name
    return None
