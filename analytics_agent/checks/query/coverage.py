"""The days that a date column really covers, which its earliest and latest value overstate."""

from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from analytics_agent.catalog.records import ColumnProfile
from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.calendar import Days

_THIN_SHARE = 0.1
_MIN_MONTHLY_ROWS = 5
_MIN_MONTHS_PRESENT = 0.8


class Coverage(NamedTuple):
    full: Days
    """From where the rows begin in earnest to where they stop."""
    present: Days
    """The months that have any row, from the earliest value to the latest."""


def extent(column: ColumnProfile) -> Days | None:
    """From the earliest value to the latest."""
    first, last = calendar.parsed(column.min), calendar.parsed(column.max)
    if not first or not last or not calendar.FIRST < first.date() <= last.date() < calendar.LAST:
        return None
    return calendar.between(first.date(), last.date() + timedelta(1))


def coverage(column: ColumnProfile) -> Coverage | None:
    """None unless the column is a steady series: dates of birth or of surveys cover nothing."""
    days = extent(column)
    if (
        not days
        or not column.months
        or (usual := median(column.months.values())) < _MIN_MONTHLY_ROWS
    ):
        return None
    rows = {date.fromisoformat(f"{month}-01"): count for month, count in column.months.items()}
    dense = sorted(month for month, count in rows.items() if count >= _THIN_SHARE * usual)
    full = calendar.between(dense[0], calendar.shifted(dense[-1], 1, "month"))
    if len(dense) < max(2, _MIN_MONTHS_PRESENT * full.bit_count() / 30.5):
        return None
    for edge, neighbour in ((dense[0], dense[1]), (dense[-1], dense[-2])):
        beyond = calendar.period(edge, "month") & ~days
        # A few days without rows are chance; a month that is short of days and of rows was cut.
        expected = beyond.bit_count() * rows[neighbour] / 30
        if beyond.bit_count() > 3 and expected >= 10 and rows[edge] < 0.88 * rows[neighbour]:
            full &= ~beyond
    return Coverage(full, days & sum(calendar.period(month, "month") for month in rows))
