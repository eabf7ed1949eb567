"""`<>`, NOT IN and NOT LIKE exclude the rows that have no value as well."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.lineage import ancestry
from analytics_agent.checks.query.nulls import missing, tests_for_null
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import bare, choices, negated, number, shown, sql, string
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def excluded_nulls(block: Block) -> Iterator[Suspicion]:
    own = [condition for found in aggregates(block) for condition in found.conditions]
    for node in filter(negated, block.where + own):
        test = bare(node.this) if isinstance(node, exp.Not) else node
        subject, values = choices(test) or (test.this, [test.expression or exp.Null()])
        # `<> ''` and `<> 0` ask for a value, which NULL is not either.
        if not all(string(value) or number(value) for value in values):
            continue
        for column in missing(Term(block, subject), besides=node):
            if not tests_for_null(block, column):
                nulls = column.nulls
                yield Suspicion(
                    "NULL_LOGIC",
                    f"{shown(node)} also excludes the rows where {column.label} is NULL, "
                    f"{nulls:,} in the table.",
                    f"To keep them, add OR {column.name} IS NULL.",
                    changes("With them", replace(node, f"({sql(node)}) IS NOT FALSE"), by=0.001),
                    sure=nulls >= 0.01 * column.table.row_count
                    and not is_narrowed(block, besides=node)
                    and not any(column.ref in ancestry(Term(block, key)) for key in block.group),
                )
