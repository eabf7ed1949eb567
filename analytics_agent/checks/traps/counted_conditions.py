"""`count` counts what is not NULL, so it counts false and 0 too."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind, kind
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import branches, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def counted_conditions(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Count, exp.Avg):
        if (argument := found.argument) is None:
            continue
        value = definition(Term(block, argument))
        results = branches(value.node) if isinstance(value.node, exp.Case) else []
        if isinstance(found.call, exp.Avg):
            if len(results) == 2 and number(results[0]) and isinstance(results[1], exp.Null):
                fact = f"{shown(found.call)} skips the rows that fail the test, so it is constant."
                probe = changes("With ELSE 0", replace(argument, f"coalesce({sql(argument)}, 0)"))
                yield Suspicion("NULL_LOGIC", fact, "Add ELSE 0.", probe, sure=True)
            continue
        # A bare flag is counted to see how many rows have it, and `… OR NULL` is an old idiom.
        test = kind(value) is Kind.BOOLEAN and isinstance(
            argument, exp.Predicate | exp.And | exp.Not
        )
        zero = len(results) == 2 and number(results[1]) == 0 and isinstance(argument, exp.Case)
        if (test and not found.distinct) or zero:
            nothing = "false" if test else "0"
            yield Suspicion(
                "LIKELY_SLIP",
                f"{shown(found.call)} also counts {nothing}, since only NULL is skipped.",
                "Use count(…) FILTER (WHERE …).",
                changes(
                    "Counting matches", replace(argument, f"nullif({sql(argument)}, {nothing})")
                ),
                sure=True,
            )
