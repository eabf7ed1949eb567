"""Dates in any order of day, month and year, with or without a time and an offset; and times."""

from functools import partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import flags
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings.spelling import (
    Spelling,
    Traits,
    Typing,
    is_empty,
    matching,
)

# English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_NAMES = (
    "jan january januar jän janv janvier ene enero janeiro gen gennaio januari",
    "feb february februar fév févr février febrero fev fevereiro febbraio februari",
    "mar march mär mrz märz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo maio mag maggio mei",
    "jun june juni juin junio junho giu giugno",
    "jul july juli juil juillet julio julho lug luglio",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set setembro settembre",
    "oct october okt oktober octobre octubre out outubro ott ottobre",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dezembro dicembre",
)
_MONTHS = {
    name: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in (*names.split(), str(month), f"{month:02}")
}

_NAME = r"[a-zA-Zäçéû]{3,10}"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
# With dots and a short year, `1.2.10` is a version.
_YEAR_LAST = rf"\d\d?/\d\d?/{_YEAR}|\d\d?-\d\d?-{_YEAR}|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d"
_DATES = {
    "ymd": rf"\d{{4}}(?:-\d\d?-|/\d\d?/|\. ?\d\d?\. ?|[-/ ]{_NAME}[-/ ]|年\d\d?月)\d\d?[日.]?",
    "dmy": rf"{_YEAR_LAST}|{_DAY}(?:[-/ ]| de )?{_NAME}\.?,?(?:[-/ ]| de )?{_YEAR}",
    "mdy": rf"{_YEAR_LAST}|{_NAME}\.?(?:[-/]| +){_DAY}(?:, ?|[-/ ]){_YEAR}",
}
_SHORT_YEAR_FIRST = r"\d\d[-/.]\d\d?[-/.]\d\d?"
_PARTS = {
    "y": r"(?P<year>\d{4}|\d\d)",
    "m": rf"(?P<month>\d\d?|{_NAME})",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th|日|\.)?",
}
_TIME = (
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    "[ \u202f]?(?P<half>[aApP]\\.?[mM]\\.?)?"
)
_OFFSET = r"[-+](?P<zone_hours>[01]\d|\d\b):?(?P<zone_minutes>[0-5]\d)?"
# Hours from UTC. CST, BST and IST each name several zones.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11}
_ZONE = rf" ?(?P<zone>{'|'.join(_ZONES)}|(?:UTC|GMT)?{_OFFSET})"
_THEN_TIME = rf"(?:(?:[T:]|,? +|,? at ){_TIME}(?:{_ZONE})?)?"
_ISO = {
    "day": r"\d{4}-\d\d-\d\d",
    "local": r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?",
    "zoned": r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[-+]\d\d:\d\d)",
}

Integers = npt.NDArray[np.int64]


def read(order: str, cells: pa.Array, traits: Traits, options: ReadOptions) -> pa.Array:
    if order == "ymd" and (moments := _read_iso(cells, traits)) is not None:
        return moments
    date = _DATES[order]
    if order == options.date_order == "ymd":
        date += f"|{_SHORT_YEAR_FIRST}"
    # A time with points needs its seconds, for `10.50` may be an amount.
    cells = matching(cells, rf"{_WEEKDAY}(?:{date})(?:[T:, ]+(?:at )?\d\d?(?::|\.\d\d\.).*)?")
    if is_empty(cells):
        return cells.cast(pa.timestamp("us"))
    pattern = "(?: de |[-/., 年月]*)".join(_PARTS[part] for part in order)
    parts = pc.extract_regex(cells, f"^{_WEEKDAY}{pattern}{_THEN_TIME}$")
    days, is_date = _days(parts, options.first_year)
    microseconds, is_time = _microseconds(parts, traits)
    fits = is_date & is_time & flags(parts.is_valid())
    zone = _integers(parts, "zone_hours") * 60 + _integers(parts, "zone_minutes")
    zone[flags(pc.match_substring(parts.field("zone"), "-"))] *= -1
    zone += 60 * _looked_up(parts.field("zone"), _ZONES)
    forms = np.where(_given(parts, "zone"), 2, _given(parts, "hour"))[fits]
    traits["form"].update(tuple(_ISO)[form] for form in np.unique(forms))
    if (_integers(parts, "year")[fits] < 100).any():
        traits["assumed"].add("century")
    named = flags(pc.utf8_is_alpha(parts.field("month")))
    if order != "ymd" and (fits & ~named).any():
        traits["assumed"].add("order")
        for part in ("day", "year"):
            traits[part].update(np.unique(_integers(parts, part)[fits]).tolist())
        if (fits & (_months(parts) != _integers(parts, "day"))).any():
            traits["marks"].add(
                "." if pc.match_substring_regex(cells, r"^\d+\.").true_count else "/"
            )
    moments = (days * 1440 - zone) * 60_000_000 + microseconds
    return pa.array(moments, pa.timestamp("us"), mask=~fits)


def _read_iso(cells: pa.Array, traits: Traits) -> pa.Array | None:
    """Most files hold nothing else, and Arrow reads it twenty times faster."""
    first = cells.drop_null()[0].as_py()
    form = "day" if len(first) <= 10 else "zoned" if set(first[19:]) & set("Z+-") else "local"
    if matching(cells, _ISO[form]) is not cells or pc.starts_with(cells, "0000").true_count:
        return None
    try:
        moments = cells.cast(pa.timestamp("us", "UTC" if form == "zoned" else None))
    except pa.ArrowInvalid:
        return None
    traits["form"].add(form)
    return moments.cast(pa.timestamp("us"))


def _read_time(cells: pa.Array, traits: Traits, options: ReadOptions) -> pa.Array:
    # `3:45` may be minutes and seconds, or a ratio; `12:30.45` is a lap time.
    cells = matching(cells, r"\d\d:\d\d(?:[^.].*)?|\d:\d\d[^\d.].*")
    if is_empty(cells):
        return cells.cast(pa.int64()).cast(pa.time64("us"))
    parts = pc.extract_regex(cells, f"^{_TIME}$")
    microseconds, is_time = _microseconds(parts, traits)
    if _given(parts, "second").any():
        traits["form"].add("seconds")
    return pa.array(microseconds, pa.time64("us"), mask=~(is_time & flags(parts.is_valid())))


def _given(parts: pa.StructArray, name: str) -> npt.NDArray[np.bool_]:
    return flags(pc.not_equal(parts.field(name), ""))


def _integers(parts: pa.StructArray, name: str) -> Integers:
    return np.array(pc.ascii_lpad(parts.field(name), 1, "0").cast(pa.int64()).fill_null(0))


def _months(parts: pa.StructArray) -> Integers:
    return _looked_up(pc.utf8_lower(parts.field("month")), _MONTHS)


def _looked_up(names: pa.Array, numbers: dict[str, int]) -> Integers:
    """0 for a name that is not there."""
    at = pc.index_in(names, pa.array(list(numbers)))
    return np.array(pa.array(list(numbers.values())).take(at).fill_null(0))


def _days(parts: pa.StructArray, first_year: int) -> tuple[Integers, npt.NDArray[np.bool_]]:
    """Days since 1970, and whether the calendar has that date."""
    year, month, day = _integers(parts, "year"), _months(parts), _integers(parts, "day")
    short = flags(pc.equal(pc.binary_length(parts.field("year")), 2))
    year = np.where(short, first_year + (year - first_year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (dates.astype("datetime64[M]") == months) & (month > 0) & (year > 0)
    return dates.astype(np.int64), exists


def _microseconds(parts: pa.StructArray, traits: Traits) -> tuple[Integers, npt.NDArray[np.bool_]]:
    """Since midnight, and whether a clock shows that time."""
    hour, minute, second = (_integers(parts, name) for name in ("hour", "minute", "second"))
    has_half = _given(parts, "half")
    exists = (hour <= np.where(has_half, 12, 23)) & (minute < 60) & (second < 60)
    afternoon = flags(pc.starts_with(parts.field("half"), "p", ignore_case=True))
    hour = np.where(has_half, hour % 12 + 12 * afternoon, hour)
    fraction = pc.ascii_rpad(parts.field("fraction"), 9, "0").cast(pa.int64()).fill_null(0)
    nanoseconds = np.array(fraction)
    if (nanoseconds % 1000).any():
        traits["assumed"].add("microseconds")
    return ((hour * 60 + minute) * 60 + second) * 1_000_000 + nanoseconds // 1000, exists


def typing(order: str, traits: Traits, options: ReadOptions) -> Typing:
    forms = traits["form"]
    if "zoned" in forms and len(forms) > 1:
        return Typing(None, ("kept as text, because only some of its times have an offset.",))
    if order == "dmy" and not options.date_order and _may_start_with_year(traits):
        doubt = 'kept as text, because the year may come first. Set `date_order` to "ymd" or "dmy".'
        return Typing(None, (doubt,))
    remarks = {
        "order": f"dates were read {'day' if order == 'dmy' else 'month'} first. "
        "If they are not, set `date_order`.",
        "century": f"two-digit years were read as {options.first_year} to "
        f"{options.first_year + 99}. To change that, set `first_year`.",
        "microseconds": "times were cut to microseconds, the finest that PostgreSQL holds.",
    }
    assumed = traits["assumed"] - ({"order"} if options.date_order else set())
    arrow_type = pa.timestamp("us", "UTC" if "zoned" in forms else None)
    if order == "time":
        arrow_type = pa.time64("us")
    elif forms <= {"day"}:
        arrow_type = pa.date32()
    return Typing(arrow_type, tuple(text for name, text in remarks.items() if name in assumed))


def _may_start_with_year(traits: Traits) -> bool:
    """Read day first, 24-01-05 and 24-01-17 are the same day in years far apart."""
    days, years = traits["day"], traits["year"]
    return len(days) < len(years) and days <= set(range(10, 30)) and years <= set(range(1, 32))


SPELLINGS = (
    *(Spelling("date", order, partial(read, order), partial(typing, order)) for order in _DATES),
    Spelling("time", "", _read_time, partial(typing, "time")),
)
