"""A time of day is later than midnight, so what happens on the due day counts as late."""

import re
from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import extent
from analytics_agent.checks.query.kinds import Kind, kind
from analytics_agent.checks.query.lineage import (
    Origin,
    candidates,
    definition,
    origin,
    origins,
    sources_of,
    value_of,
)
from analytics_agent.checks.query.periods import NOW, date_text, moment, steps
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
            columns = candidates(Term(inner, timed)) if operator in (">", "<=", "=") else []
            column = next(filter(_is_timed, columns), None)
            bound = Term(inner, dated)
            if column and (_is_date(bound) or (operator == "<=" and _is_last_day(bound, column))):
                yield Suspicion(
                    "TIME_BOUNDARY",
                    f"{column.label} has times of day and {shown(dated)} is always midnight, so "
                    "anything on that very day counts as after it.",
                    f"Cast {shown(timed)} to date.",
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


def _is_timed(column: Origin) -> bool:
    return column.kind is Kind.TIMESTAMP and not column.profile.always_midnight


def _is_date(term: Term) -> bool:
    if column := origin(term):
        return bool(column.profile.always_midnight) or kind(term) is Kind.DATE
    block, node = definition(term)
    if isinstance(node, exp.Coalesce):
        return all(_is_date(Term(block, part)) for part in node.iter_expressions())
    return isinstance(node, exp.Cast | exp.Date) and bool(origins(term)) and kind(term) is Kind.DATE


def _is_last_day(term: Term, column: Origin) -> bool:
    """The day before a period starts, as in `month + interval '1 month - 1 day'`."""
    start = value_of(term)
    moves: list[tuple[int, str]] = []
    while isinstance(shift := start.node, exp.Add | exp.Sub):
        if not (own := steps(shift)):
            return False
        start, moves = definition(start.at(shift.this)), own + moves
    # `current_date - 1` and `due - 1` end no period.
    if moves[-1:] != [(-1, "day")] or (
        len(moves) == 1 and isinstance(start.node, (exp.Column, *NOW))
    ):
        return False
    day, days = moment(term), extent(column.profile) or calendar.ALWAYS
    return _is_midnight(start) and (not day or bool(days & calendar.period(day, "day")))


def _is_midnight(term: Term) -> bool:
    if kind(term) is Kind.DATE or _is_date(term):
        return True
    block, node = value_of(term)
    ref = block.resolve(node)
    made = ref.source.node.this if ref else node
    if isinstance(made, exp.GenerateSeries):
        first = Term(block, made.args["start"])
        # A name that no table has is taken for the series' own.
        return not (ref and ref.source in sources_of(first)) and _is_midnight(first)
    if isinstance(node, exp.TimestampTrunc):
        return node.text("unit").lower() in (*calendar.MONTHS_IN, *calendar.DAYS_IN)
    return len(date_text(term) or "") == 10
