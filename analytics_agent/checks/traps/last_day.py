"""A date without a time means midnight, so a range that ends on it loses that day."""

from collections.abc import Iterator
from datetime import date, timedelta

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import extent
from analytics_agent.checks.query.kinds import TIMES, Kind
from analytics_agent.checks.query.lineage import Origin, candidates
from analytics_agent.checks.query.periods import date_text
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import (
    COMPARISONS,
    Comparison,
    bare,
    comparisons,
    shown,
    sql,
)
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def last_day(block: Block) -> Iterator[Suspicion]:
    for node in block.find(*COMPARISONS, exp.In):
        listed = [Comparison(node.this, "=", value) for value in node.expressions[:1]]
        for subject, operator, value in comparisons(node) or listed:
            for column in candidates(Term(block, _uncut(subject))):
                if column.kind in TIMES and (day := _day(Term(block, value))):
                    yield from _judge(Term(block, node), column, subject, operator, value, day)
                    break


def _uncut(node: exp.Expr) -> exp.Expr:
    """Without a cast to date."""
    cut = isinstance(node, exp.Date) or (isinstance(node, exp.Cast) and node.to.is_type("date"))
    return bare(node.this) if cut else node


def _day(term: Term) -> date | None:
    text = date_text(term) or ""
    instant = calendar.parsed(text) if len(text) <= 10 else None
    return instant.date() if instant and instant.year < 9999 else None


def _judge(
    test: Term, column: Origin, subject: exp.Expr, operator: str, value: exp.Expr, day: date
) -> Iterator[Suspicion]:
    node = test.node
    timed = column.kind is Kind.TIMESTAMP and not column.profile.always_midnight
    timed = timed and _uncut(subject) is subject
    following = day + timedelta(1)
    by_day = changes("By whole days", replace(subject, f"CAST({sql(subject)} AS date)"))
    low = _day(test.at(node.args["low"])) if isinstance(node, exp.Between) else None
    # From the first of one month to the first of another is meant to stop short of the latter.
    exclusive = operator == "<=" and day.day == 1 and low is not None and low.day == 1 and low < day
    if timed and operator in ("<=", "=") and not exclusive:
        days = extent(column.profile) or calendar.ALWAYS
        yield Suspicion(
            "TIME_BOUNDARY",
            f"{column.label} has times of day, and '{day}' means midnight, so {shown(node)} "
            "misses the rest of that day.",
            f"Use < '{following}'." if operator == "<=" else "Cast the column to date.",
            by_day,
            sure=column.has_times
            and (operator == "=" or day.day != 1)
            and bool(days & calendar.period(day, "day")),
        )
    elif timed and operator == ">" and following.day == 1:
        fact = f"'{day}' means midnight, so {shown(node)} takes in that day too."
        yield Suspicion("TIME_BOUNDARY", fact, f"Use >= '{following}'.", by_day)
    elif operator == "<" and following.day == 1:
        fact = f"{shown(node)} stops before the last day of the month."
        probe = changes("With that day", replace(value, f"'{following}'"))
        yield Suspicion("TIME_BOUNDARY", fact, f"Use < '{following}'.", probe)
    elif exclusive and not timed and not _is_monthly(column):
        fact = f"BETWEEN includes its end, so {shown(node)} takes in a day of the next month."
        probe = changes("Without that day", replace(value, f"'{day - timedelta(1)}'"))
        yield Suspicion("TIME_BOUNDARY", fact, f"Use < '{day}'.", probe)


def _is_monthly(column: Origin) -> bool:
    """Whether the first of a month stands for the month."""
    ends = (calendar.parsed(end) for end in (column.profile.min, column.profile.max))
    return all(end and end.day == 1 for end in ends)
