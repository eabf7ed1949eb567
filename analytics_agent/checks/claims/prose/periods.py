"""Years, quarters, months, days, weekdays and hours, as sentences and cells write them."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TypeAlias

# The parts that a text states, by name; "November" has no year.
Period: TypeAlias = dict[str, int]
PARTS = ("year", "half", "quarter", "month", "day", "weekday", "hour")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMED = {
    name[:3]: number
    for names in (_MONTHS, _WEEKDAYS, "first second third fourth")
    for number, name in enumerate(names.split(), 1)
}


def _names(names: str) -> str:
    return "|".join(f"{name[:3]}(?:{name[3:]})?" for name in names.title().split())


_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:(?:,? | of |-|/){_YEAR}|(?: ?['’])(?P<short_year>\d\d))"
_MONTH = rf"(?P<month>(?-i:Sept|{_names(_MONTHS)})|{_MONTHS.replace(' may', '').replace(' ', '|')})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_NTH = r"first|second|third|fourth|[1-4](?:st|nd|rd|th)"
_PATTERNS = [
    re.compile(rf"(?<![\w$€£¥.])(?<!\d,){pattern}(?![\w%]|[.,]\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])(?:[-/](?P<day>[0-3]\d)"
        r"(?:[ T](?P<hour>\d\d):[\d:.]+(?:Z|[+-][\d:]+)?)?)?",
        rf"(?P<month>0[1-9]|1[0-2])/{_YEAR}",
        rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
        rf"{_YEAR}[- ]?H(?P<half>[12])",
        rf"Q(?P<quarter>[1-4]){_OF_YEAR}?",
        rf"H(?P<half>[12]){_OF_YEAR}?",
        rf"(?P<quarter>{_NTH})[- ]quarter{_OF_YEAR}?",
        rf"(?P<half>first|second)[- ]half{_OF_YEAR}?",
        rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}?",
        rf"{_MONTH}\.? {_DAY}{_OF_YEAR}?",
        rf"{_MONTH}(?:\.?{_OF_YEAR})?",
        r"(?<!Black )(?<!Cyber )"
        rf"(?P<weekday>(?-i:{_names(_WEEKDAYS)})|{_WEEKDAYS.replace(' ', '|')})s?",
        r"(?P<hour>[01]?\d)(?::00)? ?(?P<noon>[ap])\.?m",
        r"(?P<hour>[0-2]?\d):00",
        rf"(?:FY ?)?{_YEAR}",
    )
]
# Every pattern needs one of these, so most sentences are spared them all.
_ANY = re.compile(
    rf"(?:19|20)\d\d|[qh][1-4]|:00|\d ?[ap]\.?m|quarter|half|\b(?:{'|'.join(_NAMED)})",
    re.IGNORECASE,
)


def find_periods(text: str) -> Iterator[tuple[int, int, Period]]:
    for pattern in _PATTERNS if _ANY.search(text) else ():
        for match in pattern.finditer(text):
            yield match.start(), match.end(), _period(match)
            text = f"{text[: match.start()]}{'§' * len(match[0])}{text[match.end() :]}"


def read_period(cell: str) -> Period | None:
    """The period that a cell is, if it is nothing else."""
    text = cell.strip().title()
    return next((_period(m) for pattern in _PATTERNS if (m := pattern.fullmatch(text))), None)


def _period(match: re.Match[str]) -> Period:
    found = {part: text.lower() for part, text in match.groupdict().items() if text}
    noon = found.pop("noon", None)
    period = {
        part: _NAMED.get(text[:3]) or int(text.rstrip("stndrh")) for part, text in found.items()
    }
    if "short_year" in period:
        period["year"] = 2000 + period.pop("short_year")
    if noon:
        period["hour"] = period["hour"] % 12 + 12 * (noon == "p")
    return period


def order(period: Period) -> tuple[int, ...]:
    return tuple(period.get(part, 0) for part in PARTS)


def months(period: Period) -> range:
    """The months of the year that a period touches."""
    for part, length in (("month", 1), ("quarter", 3), ("half", 6)):
        if part in period:
            return range((period[part] - 1) * length + 1, period[part] * length + 1)
    return range(1, 13)


def extent(period: Period) -> tuple[date, date] | None:
    """A period's first day and the day after its last, if it lies in the calendar."""
    span = months(period)
    try:
        start = date(period["year"], span.start, period.get("day", 1))
    except (KeyError, ValueError):
        return None
    if "day" in period:
        return start, start + timedelta(1)
    return start, date(start.year + span[-1] // 12, span[-1] % 12 + 1, 1)
