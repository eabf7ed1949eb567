"""A time of day is later than midnight, so what happens on the due day counts as late."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind, kind, kind_named
from analytics_agent.checks.query.lineage import definition, origin, origins
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import COMPARISONS, comparisons, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def time_against_date(block: Block) -> Iterator[Suspicion]:
    for node in block.find(*COMPARISONS):
        for timed, operator, dated in comparisons(node):
            column = origin(Term(block, timed)) if operator in (">", "<=", "=") else None
            if not column or kind_named(column.column.type) is not Kind.TIMESTAMP:
                continue
            if not column.column.always_midnight and _is_date(Term(block, dated)):
                yield Suspicion(
                    "TIME_BOUNDARY",
                    f"{column.label} has times of day and {shown(dated)} is always midnight, so "
                    "anything on that very day counts as after it.",
                    f"Compare {column.ref.name}::date.",
                    changes("By whole days", replace(timed, f"CAST({sql(timed)} AS date)")),
                    sure=column.has_times,
                )


def _is_date(term: Term) -> bool:
    if column := origin(term):
        return bool(column.column.always_midnight) or kind(term) is Kind.DATE
    return (
        bool(origins(term))
        and isinstance(definition(term).node, exp.Cast | exp.Date)
        and kind(term) is Kind.DATE
    )
