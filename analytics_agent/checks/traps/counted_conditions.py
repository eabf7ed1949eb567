"""`count` counts what is not NULL, so it counts false and 0 too."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import branches, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def counted_conditions(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Count):
        # A bare flag is counted to see how many rows have it, and `… OR NULL` is an old idiom.
        argument = found.argument
        if isinstance(argument, exp.Predicate | exp.And | exp.Not) and not found.distinct:
            nothing = "false"
        elif argument and found.case and number(branches(found.case)[-1]) == 0:
            nothing = "0"
        else:
            continue
        yield Suspicion(
            "LIKELY_SLIP",
            f"{shown(found.call)} also counts {nothing}, since only NULL is skipped.",
            "Use count(…) FILTER (WHERE …).",
            changes("Counting matches", replace(argument, f"nullif({sql(argument)}, {nothing})")),
            sure=True,
        )
