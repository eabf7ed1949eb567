"""In a mean, a CASE needs ELSE 0 to give a share, and must not have it to choose rows."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.rewrites import assign, replace
from analytics_agent.checks.query.syntax import branches, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def conditional_mean(block: Block) -> Iterator[Suspicion]:
    for mean in aggregates(block, exp.Avg):
        if not (case := mean.case):
            continue
        value, otherwise = branches(case)
        if number(value) and number(otherwise) is None:
            fact = f"{shown(mean.call)} skips the rows that fail the test, so it is constant."
            probe = changes("With ELSE 0", replace(case, f"coalesce({sql(case)}, 0)"))
            yield Suspicion("NULL_LOGIC", fact, "Add ELSE 0.", probe, sure=True)
        elif mean.measures and number(otherwise) == 0:
            fact = f"{shown(mean.call)} takes in a zero for each row that fails the test."
            probe = changes("Without ELSE 0", assign(case, "default", None))
            yield Suspicion("NULL_LOGIC", fact, "For the mean of the others, use FILTER.", probe)
