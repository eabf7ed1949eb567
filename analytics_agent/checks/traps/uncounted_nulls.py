"""`count(column)` skips the rows where the column is NULL, though its name promises all."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.nulls import missing
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import shown
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def uncounted_nulls(block: Block) -> Iterator[Suspicion]:
    counts = aggregates(block, exp.Count)
    # Beside `count(*)`, it is there to show how many have a value.
    for found in counts if not any(found.counts_rows for found in counts) else ():
        if found.distinct or not isinstance(found.argument, exp.Column):
            continue
        for column in missing(Term(block, found.argument)):
            thing = names.entity(column.table)
            if names.subjects(found.alias) == thing and not column.path[0].source.optional:
                yield Suspicion(
                    "NULL_LOGIC",
                    f"{shown(found.call)} skips the rows where {column.label} is NULL, "
                    f"{column.nulls:,} in the table.",
                    "Use count(*) to count them all.",
                    changes("With count(*)", replace(found.call, "count(*)"), by=0.001),
                )
