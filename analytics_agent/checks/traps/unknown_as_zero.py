"""`avg(coalesce(x, 0))` takes a value that nobody knows for zero, which drags the mean down."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import missing
from analytics_agent.checks.query.lineage import definition, origin
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import core, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def unknown_as_zero(block: Block) -> Iterator[Suspicion]:
    for mean in aggregates(block, exp.Avg):
        inner, filled = definition(Term(block, mean.argument or exp.Null()), core)
        if not isinstance(filled, exp.Coalesce) or list(map(number, filled.expressions)) != [0]:
            continue
        value = Term(inner, filled.this)
        column = origin(value)
        # Where a count or a total has no match, it really is zero.
        if missing(value) or (column and any(ref.source.optional for ref in column.path)):
            yield Suspicion(
                "NULL_LOGIC",
                f"{shown(mean.call)} takes a missing {shown(value.node)} for zero.",
                "Drop the coalesce, unless missing does mean zero.",
                changes("Without those rows", replace(filled, f"({sql(value.node)})"), by=0.005),
            )
