"""A mean skips NULL but counts zero: a share needs its zeros, and an amount must not get any."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import Aggregate, aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.lineage import definition, origin
from analytics_agent.checks.query.nulls import missing
from analytics_agent.checks.query.rewrites import assign, replace
from analytics_agent.checks.query.syntax import branches, core, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def zeros_in_means(block: Block) -> Iterator[Suspicion]:
    for mean in aggregates(block, exp.Avg):
        inner, value = definition(Term(block, mean.argument or exp.Null()), core)
        if mean.case:
            yield from _by_case(mean, mean.case)
        elif isinstance(value, exp.Coalesce) and list(map(number, value.expressions)) == [0]:
            yield from _by_coalesce(mean, value, Term(inner, value.this))


def _by_case(mean: Aggregate, case: exp.Case) -> Iterator[Suspicion]:
    value, otherwise = branches(case)
    if number(value) and number(otherwise) is None:
        fact = f"{shown(mean.call)} skips the rows that fail the test, so it is constant."
        probe = changes("With ELSE 0", replace(case, f"coalesce({sql(case)}, 0)"))
        yield Suspicion("NULL_LOGIC", fact, "Add ELSE 0.", probe, sure=True)
    elif mean.measures and number(otherwise) == 0:
        fact = f"{shown(mean.call)} takes in a zero for each row that fails the test."
        probe = changes("Without ELSE 0", assign(case, "default", None))
        yield Suspicion("NULL_LOGIC", fact, "For the mean of the others, use FILTER.", probe)


def _by_coalesce(mean: Aggregate, filled: exp.Coalesce, value: Term) -> Iterator[Suspicion]:
    column = origin(value)
    # Where a count or a total has no match, it really is zero.
    if missing(value) or (column and any(ref.source.optional for ref in column.path)):
        yield Suspicion(
            "NULL_LOGIC",
            f"{shown(mean.call)} takes a missing {shown(value.node)} for zero.",
            "Drop the coalesce, unless missing does mean zero.",
            changes("Without those rows", replace(filled, f"({sql(value.node)})"), by=0.005),
        )
