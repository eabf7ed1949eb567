"""Counting back from `max(date)` starts at a stray row, long after the data really ends."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import coverage, extent
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.lineage import Origin, origin, value_of
from analytics_agent.checks.query.periods import moment
from analytics_agent.checks.query.rewrites import keep_days
from analytics_agent.checks.query.syntax import uncast
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_NOTABLE = 0.25


def stray_last_date(block: Block) -> Iterator[Suspicion]:
    if not any(other.find(exp.Max) for other in block.query.blocks.values()):
        return
    for node in block.find(exp.Sub):
        yield from _judge(Term(block, node.this), partial(_back_from, Term(block, node.expression)))
    for test in block.find(exp.EQ, exp.GTE):
        period = value_of(Term(block, test.expression))
        if isinstance(period.node, exp.TimestampTrunc):
            start = partial(calendar.start_of, unit=period.node.text("unit").lower())
            yield from _judge(period.at(period.node.this), start)


def _judge(anchor: Term, start_before: Callable[[date], date | None]) -> Iterator[Suspicion]:
    column = _latest_of(anchor)
    covered, days = (coverage(column.profile), extent(column.profile)) if column else (None, 0)
    if not column or not covered or not days:
        return
    last, end = calendar.last_day(days), calendar.last_day(covered.full)
    start = start_before(last)
    if start and (last - end).days > _NOTABLE * (last - start).days >= 0:
        yield Suspicion(
            "PARTIAL_PERIOD",
            f"The time is counted back from {last}, the latest {column.label}, but after {end} "
            "there are only stray rows.",
            f"Count back from {end}.",
            changes(f"From {end}", keep_days(column, covered.full), by=0.01),
            sure=not is_narrowed(column.path[0].source.block),
        )


def _latest_of(term: Term) -> Origin | None:
    """The column whose overall maximum an expression is."""
    block, node = value_of(term)
    overall = isinstance(node, exp.Max) and not block.group
    return origin(Term(block, uncast(node.this))) if overall else None


def _back_from(span: Term, day: date) -> date | None:
    start = exp.Sub(this=exp.Literal.string(day.isoformat()), expression=span.node.copy())
    return moment(span.at(start))
