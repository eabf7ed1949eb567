"""A time of day is later than midnight, so what happens on the due day counts as late."""

import re
from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind, kind
from analytics_agent.checks.query.lineage import definition, origin, origins
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import (
    COMPARISONS,
    bare,
    comparisons,
    number,
    shown,
    sql,
    string,
)
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def time_against_date(block: Block) -> Iterator[Suspicion]:
    for node in block.find(*COMPARISONS):
        for (inner, timed), operator, dated in _sides(block, node):
            column = origin(Term(inner, timed)) if operator in (">", "<=", "=") else None
            if not column or column.kind is not Kind.TIMESTAMP:
                continue
            if not column.profile.always_midnight and _is_date(Term(inner, dated)):
                yield Suspicion(
                    "TIME_BOUNDARY",
                    f"{column.label} has times of day and {shown(dated)} is always midnight, so "
                    "anything on that very day counts as after it.",
                    f"Compare {column.name}::date.",
                    changes("By whole days", replace(timed, f"CAST({sql(timed)} AS date)")),
                    sure=column.has_times,
                )


def _sides(block: Block, node: exp.Expr) -> Iterator[tuple[Term, str, exp.Expr]]:
    """What a predicate compares; `a - b > 0` compares a with b."""
    for left, operator, right in comparisons(node):
        gap = definition(Term(block, left), _length) if _is_zero(right) else None
        if gap and isinstance(gap.node, exp.Sub):
            yield gap.at(bare(gap.node.this)), operator, bare(gap.node.expression)
        else:
            yield Term(block, left), operator, right


def _length(node: exp.Expr) -> exp.Expr:
    """Without `extract(epoch …)` or a change of unit."""
    node = bare(node)
    if isinstance(node, exp.Div) and number(node.expression):
        return _length(node.this)
    in_seconds = isinstance(node, exp.Extract) and node.name.lower() == "epoch"
    return bare(node.expression) if in_seconds else node


def _is_zero(node: exp.Expr) -> bool:
    text = string(node.this if isinstance(node, exp.Interval) else node) or ""
    return number(node) == 0 or bool(re.fullmatch(r"0( [a-z]+)?", text))


def _is_date(term: Term) -> bool:
    if column := origin(term):
        return bool(column.profile.always_midnight) or kind(term) is Kind.DATE
    return (
        bool(origins(term))
        and isinstance(definition(term).node, exp.Cast | exp.Date)
        and kind(term) is Kind.DATE
    )
