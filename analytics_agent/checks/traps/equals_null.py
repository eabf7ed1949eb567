"""A comparison with NULL is never true, and neither is one of NULL with an empty text."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.nulls import missing, tests_for_null
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import bare, choices, shown, sql, string
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def equals_null(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.EQ, exp.NEQ, exp.In):
        subject, values = choices(node) or (node, [])
        if any(isinstance(bare(value), exp.Null) for value in values) and block.refs(subject):
            others = [sql(value) for value in values if not isinstance(bare(value), exp.Null)]
            test = f"{sql(subject)} IS NULL"
            test += f" OR {sql(subject)} IN ({', '.join(others)})" if others else ""
            meant = f"NOT ({test})" if isinstance(node, exp.NEQ) else f"({test})"
            yield Suspicion(
                "NULL_LOGIC",
                f"{shown(node)} compares with NULL, which is neither true nor false for any row.",
                "Use IS NULL or IS NOT NULL.",
                changes("With IS", replace(node, meant)),
                sure=True,
            )
        elif isinstance(node, exp.EQ) and [string(value) for value in values] == [""]:
            yield from _empty_text(Term(block, subject), node)


def _empty_text(subject: Term, test: exp.Expr) -> Iterator[Suspicion]:
    for column in missing(subject, besides=test)[:1]:
        if not tests_for_null(subject.block, column):
            yield Suspicion(
                "NULL_LOGIC",
                f"{shown(test)} does not find the rows where {column.label} is NULL.",
                "Add OR … IS NULL.",
                changes("With them", replace(test, f"coalesce({sql(subject.node)}, '') = ''")),
            )
