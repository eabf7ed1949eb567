"""A total over a period that the data only partly covers looks like a fall."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import Aggregate, aggregates, totals
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.calendar import Days
from analytics_agent.checks.query.coverage import Coverage, coverage
from analytics_agent.checks.query.filters import filters, is_cut
from analytics_agent.checks.query.lineage import users
from analytics_agent.checks.query.periods import Bucket, admitted, conditions_of, grouped_periods
from analytics_agent.checks.query.rewrites import keep_days
from analytics_agent.checks.traps.suspicion import Suspicion, changes
from analytics_agent.gateway.results import Result

_WHOLE = 0.9
_NAMED = 4


def partial_periods(block: Block) -> Iterator[Suspicion]:
    for period in grouped_periods(block, block.group) if totals(block) else ():
        covered = coverage(period.column.profile) if period.unit != "day" else None
        if covered and not period.cyclic and not _is_added_up(block):
            allowed = admitted(period.column, conditions_of(block.query.blocks.values()))
            if allowed and allowed & covered.present:
                yield from _judge(block, period, covered, allowed)


def _is_added_up(block: Block) -> bool:
    """Whether the periods only go into one grand total, to which a short one does no harm."""
    readers = users(block)
    return bool(readers) and all(
        not reader.group
        and not filters(reader)
        and aggregates(reader)
        and aggregates(reader) == [f for f in aggregates(reader, exp.Sum) if _is_plain(f)]
        for reader in readers
    )


def _is_plain(found: Aggregate) -> bool:
    return not found.window and not found.conditions


def _judge(block: Block, period: Bucket, covered: Coverage, allowed: Days) -> Iterator[Suspicion]:
    unit, column = period.unit, period.column
    seen = allowed & covered.present
    days = {s: own for s in calendar.starts(seen, unit) if (own := calendar.period(s, unit)) & seen}
    # Hardly any range of dates begins and ends with a week, and nobody is misled by that.
    counted = covered.full if unit == "week" else allowed & covered.full
    had = {start: own & counted for start, own in days.items()}
    shares = {start: had[start].bit_count() / own.bit_count() for start, own in days.items()}
    short = [start for start, share in shares.items() if share < _WHOLE * max(shares.values())]
    if not short:
        return
    longest = had[max(short, key=shares.__getitem__)]
    if unit == "year" and (months := calendar.whole_months(longest)):
        how = "Over the same months of each year"
        fair = covered.full & sum(map(calendar.every, months))
    else:
        how, fair = "Without them", sum(own for start, own in days.items() if start not in short)
    listed = ", ".join(calendar.label(start, unit) for start in short)
    if len(short) > _NAMED:
        listed = f"{len(short)} {unit}s, the last {calendar.label(short[-1], unit)},"
    yield Suspicion(
        "PARTIAL_PERIOD",
        f"{listed} {'is' if len(short) == 1 else 'are'} incomplete: nearly all rows counted by "
        f"{column.label} lie within {calendar.stretch(allowed & covered.full)}.",
        "Compare the same months of each year."
        if unit == "year"
        else "Leave incomplete periods out of a trend.",
        changes(how, keep_days(column, fair)),
        sure=partial(_matters, block, unit, short, max(days)),
    )


def _matters(block: Block, unit: str, short: list[date], last: date, result: Result) -> bool:
    """A short year always misleads; of months or weeks, a short one that the result ends on."""
    if is_cut(block):
        return False
    if unit in ("year", "quarter"):
        return True
    shown = (cell for row in result.rows for cell in row if isinstance(cell, str))
    ending = tuple(calendar.label(start, unit) for start in short if (last - start).days < 62)
    return any(cell.startswith(ending) for cell in shown)
