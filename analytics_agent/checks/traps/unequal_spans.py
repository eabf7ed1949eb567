"""Totals of two periods are compared although the data covers more of one than of the other."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import aggregates, totals
from analytics_agent.checks.query.blocks import Block, Query, Term
from analytics_agent.checks.query.calendar import Days
from analytics_agent.checks.query.coverage import coverage
from analytics_agent.checks.query.filters import is_cut
from analytics_agent.checks.query.lineage import Origin, levels
from analytics_agent.checks.query.periods import (
    admitted,
    conditions_of,
    dates_in,
    grouped_periods,
    labelled_days,
)
from analytics_agent.checks.query.rewrites import count_days, keep_days
from analytics_agent.checks.traps.suspicion import Probe, Suspicion, changes, measures

_WHOLE = 0.9
_MAX_SPANS = 30


class Span(NamedTuple):
    """The days over which one total is taken."""

    column: Origin
    asked: Days
    had: Days


def unequal_spans(block: Block) -> Iterator[Suspicion]:
    if block is not block.query.arms[0]:
        return
    spans = list({(s.column.label, s.asked): s for s in _spans(block.query)}.values())[:_MAX_SPANS]
    for pair in combinations(spans, 2):
        short, long = sorted(pair, key=lambda span: span.had.bit_count())
        if _are_compared(short, long) and short.had.bit_count() < _WHOLE * long.had.bit_count():
            yield _comparing(short, long)
            return
    for span in spans:
        period = calendar.is_bounded(span.asked) and span.asked.bit_count() <= 366
        if period and span.had.bit_count() < _WHOLE * span.asked.bit_count():
            yield Suspicion(
                "PARTIAL_PERIOD",
                f"The total is over {calendar.stretch(span.asked)}, but {span.column.label} has "
                f"{_coverage(span)}.",
                "Do not present it as the whole period's.",
                _covered_rows(span),
            )


def _spans(query: Query) -> Iterator[Span]:
    for block in query.blocks.values():
        added = [found for found in aggregates(block) if found.is_additive and not found.window]
        shared = conditions_of(levels(block)) if added else []
        periods = grouped_periods(block, block.group) if added else []
        listed = {period.column.ref for period in periods if not period.cyclic}
        labelled = list(_labelled(block)) if added else []
        for found in added:
            conditions = [*(Term(block, own) for own in found.conditions), *shared]
            for column, days in labelled + [(c, calendar.ALWAYS) for c in dates_in(conditions)]:
                covered = None if column.ref in listed else coverage(column.profile)
                asked = days & (admitted(column, conditions) or 0) if covered else 0
                if covered and asked and asked != calendar.ALWAYS and asked & covered.present:
                    yield Span(column, asked, asked & covered.full)


def _labelled(block: Block) -> Iterator[tuple[Origin, Days]]:
    """The periods that a CASE groups totals by, as far as the statement lets them through."""
    for key in block.group:
        for column, days in labelled_days(Term(block, key)):
            if totals(block) and not is_cut(block):
                allowed = admitted(column, conditions_of(block.query.blocks.values()))
                yield column, days & (allowed or 0)


def _are_compared(a: Span, b: Span) -> bool:
    """Periods of one length, or from the same day of two years, are there to be compared."""
    if a.column.label != b.column.label or a.asked & b.asked:
        return False
    starts = [calendar.first_day(span.asked) for span in (a, b)]
    lengths = sorted(span.asked.bit_count() for span in (a, b))
    anniversary = starts[0].timetuple()[1:3] == starts[1].timetuple()[1:3]
    yearly = anniversary and b.asked.bit_count() <= 366 and min(starts) > calendar.FIRST
    return yearly or (lengths[0] >= _WHOLE * lengths[1] and calendar.is_bounded(b.asked))


def _comparing(short: Span, long: Span) -> Suspicion:
    months, probe = set(calendar.whole_months(short.had)), _covered_rows(short)
    if set() < months < set(calendar.whole_months(long.had)):
        fair = sum(map(calendar.every, months))
        edits = [keep_days(span.column, fair) for span in (short, long)]
        probe = changes("Over the same months of both", *edits)
    return Suspicion(
        "PARTIAL_PERIOD",
        f"The periods are unequal: from {calendar.first_day(short.asked)}, {short.column.label} "
        f"has {_coverage(short)}, against {long.had.bit_count()} days from "
        f"{calendar.first_day(long.had)}.",
        "Compare the same days of both.",
        probe,
        sure=True,
    )


def _coverage(span: Span) -> str:
    if not span.had:
        return "only stray rows"
    return f"{span.had.bit_count()} days of rows ({calendar.stretch(span.had)})"


def _covered_rows(span: Span) -> Probe:
    return measures(
        partial(count_days, span.column, span.had, span.asked),
        lambda row: f"{row[0]:,} of the period's {row[1]:,} rows lie in its covered days.",
    )
