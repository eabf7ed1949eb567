"""Sets of days, held as the bits of an integer so that AND, OR and NOT are Python's own."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import TypeAlias

Days: TypeAlias = int

FIRST, LAST = date(1900, 1, 1), date(2100, 1, 1)
ALWAYS: Days = (1 << (LAST - FIRST).days) - 1
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
DAYS_IN = {"week": 7, "day": 1}


def before(day: date) -> Days:
    return (1 << (min(max(day, FIRST), LAST) - FIRST).days) - 1


def between(start: date, end: date) -> Days:
    """From `start` up to, and without, `end`."""
    return before(end) & ~before(start)


def first_day(days: Days) -> date:
    return FIRST + timedelta((days & -days).bit_length() - 1)


def last_day(days: Days) -> date:
    return FIRST + timedelta(days.bit_length() - 1)


def is_bounded(days: Days) -> bool:
    return days != 0 and first_day(days).year > FIRST.year and last_day(days).year < LAST.year - 1


def stretch(days: Days) -> str:
    return f"{first_day(days)} to {last_day(days)}"


@cache
def every(month: int) -> Days:
    """One month of the calendar, in every year."""
    return sum(period(date(year, month, 1), "month") for year in range(FIRST.year, LAST.year))


def start_of(day: date, unit: str) -> date:
    if unit in MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
    return day - timedelta(day.weekday()) if unit == "week" else day


def shifted(day: date, count: int, unit: str) -> date:
    if unit in DAYS_IN:
        return day + timedelta(count * DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    return date(min(max(year, 1), 9998), month + 1, min(day.day, 28))


@lru_cache(maxsize=512)
def period(start: date, unit: str) -> Days:
    return between(start, shifted(start, 1, unit))


def starts(days: Days, unit: str) -> Iterator[date]:
    """The first day of each period from the earliest of some days to the latest."""
    start, last = start_of(first_day(days), unit), last_day(days)
    while days and start <= last:
        yield start
        start = shifted(start, 1, unit)


def whole_months(days: Days) -> list[int]:
    """The months of the year that lie wholly within some days."""
    return [start.month for start in starts(days, "month") if not period(start, "month") & ~days]


def label(start: date, unit: str) -> str:
    if unit == "quarter":
        return f"{start.year} Q{(start.month + 2) // 3}"
    return start.isoformat()[: {"year": 4, "month": 7}.get(unit, 10)]


def parsed(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat((text or "").strip().replace("/", "-"))
    except ValueError:
        return None
