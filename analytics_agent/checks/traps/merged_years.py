"""Grouping by the month alone adds years together, and some months occur in more of them."""

from collections.abc import Iterator

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import totals
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import coverage
from analytics_agent.checks.query.periods import admitted, conditions_of, grouped_periods
from analytics_agent.checks.query.rewrites import keep_days
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def merged_years(block: Block) -> Iterator[Suspicion]:
    added = totals(block) if block.group else []
    for period in grouped_periods(block, block.group) if added else ():
        column = period.column
        own = [Term(block, condition) for condition in added[0].conditions]
        covered = coverage(column.profile) if period.cyclic else None
        allowed = covered and admitted(column, own + conditions_of(block.query.blocks.values()))
        if not covered or not allowed or not (had := allowed & covered.full):
            continue
        months = [month for month in range(1, 13) if calendar.every(month) & had]
        years = [round((calendar.every(month) & had).bit_count() / 30.4) for month in months]
        if max(years) > max(min(years), 1):
            end = calendar.shifted(calendar.last_day(had), 1, "day")
            last_year = calendar.between(calendar.shifted(end, -1, "year"), end)
            yield Suspicion(
                "PARTIAL_PERIOD",
                f"The {period.unit}s of different years are added together, and {column.label} "
                f"({calendar.stretch(had)}) covers some in {max(years)} years, others in "
                f"{min(years)}.",
                "Group by the year too, or keep whole years.",
                changes(f"Over {calendar.stretch(last_year)}", keep_days(column, last_year)),
                sure=max(years) <= 5,
            )
