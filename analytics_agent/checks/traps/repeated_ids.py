"""Counting rows counts a thing more than once where its id repeats in the table."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import Aggregate, aggregates
from analytics_agent.checks.query.blocks import Block, Term, columns_of
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.grain import grain_of, holds
from analytics_agent.checks.query.lineage import Origin, origin, traced
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_NEARLY_UNIQUE = 0.95


def repeated_ids(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Count):
        column = None if found.distinct or found.window else _counted(block, found)
        if not column or not column.repeats or column.identifies is None:
            continue
        distinct, thing = column.profile.distinct or 0, column.identifies[-1:]
        # `count(order_id) AS payments` says that it counts the table's rows.
        if thing != names.counted(found.alias) == names.entity(column.table):
            continue
        # In its own table, an id that repeats a lot is a line number.
        named = names.counted(found.alias) == thing not in ((), names.entity(column.table))
        if not named and (distinct < _NEARLY_UNIQUE * column.filled or column.ref.source.optional):
            continue
        grain = grain_of(block)
        # Within a group of one id, or with one row for each id, the count means something else.
        if holds(column.path[0], grain.settled(keys=block.group)):
            continue
        if not grain.loose(grain.settled(keys=[*block.group, column.path[0].term.node])):
            continue
        counted = found.argument if found.case else None
        once = f"count(DISTINCT {sql(counted or column.path[0].term.node)})"
        yield Suspicion(
            "WRONG_GRAIN",
            f"{shown(found.call)} counts rows, and {column.label} repeats: {column.filled:,} "
            f"rows hold {distinct:,} values.",
            f"Use count(DISTINCT {column.name}).",
            changes("With DISTINCT", replace(found.call, once), by=0.001),
            sure=not block.group and not found.conditions and not is_narrowed(block),
        )


def _counted(block: Block, found: Aggregate) -> Origin | None:
    """The column that is counted, or for `count(*) AS orders` the one that the name points to."""
    if found.value and not found.counts_rows:
        return origin(Term(block, found.value))
    noun = names.counted(found.alias)
    refs = columns_of(*block.sources) if noun else []
    columns = [column for ref in refs if (column := traced(ref))]
    named = [column for column in columns if (column.identifies or ())[-1:] == noun]
    return named[0] if named and all(column.repeats for column in named) else None
