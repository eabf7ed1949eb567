"""From the evidence of all columns to each one's type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.notices import Notices, listed, quoted
from analytics_agent.sources.values.cells import Cells
from analytics_agent.sources.values.columns import Candidate, Column
from analytics_agent.sources.values.labels import tidy
from analytics_agent.sources.values.spellings.short_dates import DAY_COLUMN
from analytics_agent.sources.values.spellings.spelling import Spelling

_TWO_READINGS = {
    "number": "kept as text, because a number like 1,234 or 1.234 has two readings. "
    'Set `decimal` to "." or ",".',
    "date": "kept as text, because the dates can be read day first or month first. "
    'Set `date_order` to "dmy" or "mdy".',
}
_CODE_NAME = re.compile(r"(^|_)(version|release|section|code|icd\d*)$")
_ID_NAME = re.compile(r"(^|_)(id|ean|upc|gtin|isbn|sku|barcode|phone|iban|account|tracking)\d*$")
_GROUPED_CODE_NAME = re.compile(r"(^|_)(ip|ip_address|phone|tel|telefono?|rut|cpf|code|version)$")
_AMOUNT_NAME = re.compile(
    r"amount|price|cost|total|value|revenue|sales|balance|fee|rate|weight|score|betrag|preis|valor"
)
_DURATION_NAME = re.compile(r"duration|length|runtime|elapsed|pace$")
_POINT_CURRENCIES = {"$", "£", "¥", "₹", "USD", "GBP"}
# How databases write NULL. Unlike `NA`, it means that in every column if it does in one.
_DATABASE_NULLS = frozenset({"NULL", "\\N"})


@dataclass(frozen=True)
class Choice:
    spelling: Spelling | None = None
    type: pa.DataType = field(default_factory=pa.string)
    tidied: bool = False
    nulls: frozenset[str] = frozenset()
    """The cells of a text column that mean NULL."""
    remarks: tuple[str, ...] = field(default=(), compare=False)

    def convert(self, cells: Cells) -> pa.Array:
        if self.spelling is not None:
            if self.spelling not in cells.readings:
                return pa.nulls(len(cells.text), self.type)
            return cells.per_row(cells.readings[self.spelling].cast(self.type))
        if not self.tidied and not self.nulls:
            return cells.text
        values = cells.values
        if self.nulls:
            values = pc.if_else(pc.is_in(values, pa.array(self.nulls)), None, values)
        if self.tidied:
            labels = [label and (tidy(label) or None) for label in values.to_pylist()]
            values = pa.array(labels, pa.string())
        return cells.per_row(values)


def choose(columns: Sequence[Column], separator: str) -> list[Choice]:
    fitting = [_fitting(column) for column in columns]
    # Where only one reading fits a column, it speaks for the doubtful ones.
    votes = {found[0].spelling.variant for found in fitting if len(found) == 1 and _marks(found[0])}
    choices = [
        _choose(column, found, votes, separator)
        for column, found in zip(columns, fitting, strict=True)
    ]
    pairs = list(zip(columns, choices, strict=True))
    nulls = {"\\N"}.union(*(column.markers for column, choice in pairs if choice.spelling))
    return [
        choice
        if choice.spelling
        else replace(choice, nulls=_DATABASE_NULLS & nulls & column.labels.markers)
        for column, choice in pairs
    ]


def report(columns: Sequence[Column], choices: Sequence[Choice], notices: Notices) -> None:
    """Why a column stayed text matters most, so that comes first."""
    pairs = zip(columns, choices, strict=False)
    for column, choice in sorted(pairs, key=lambda pair: pair[1].spelling is not None):
        remarks = list(choice.remarks)
        if not choice.spelling:
            remarks += column.labels.remarks(column.filled)
            if kept := column.labels.markers - choice.nulls:
                remarks.append(f"kept {_shown(kept)} as text. If it means NULL, set `missing`.")
        if nulls := column.markers if choice.spelling else choice.nulls:
            remarks.append(f"read {_shown(nulls)} as NULL. To change that, set `missing`.")
        for remark in remarks:
            notices.add(remark, column.name)


def _shown(markers: Iterable[str]) -> str:
    return listed([quoted(marker) for marker in sorted(markers)])


def _marks(candidate: Candidate) -> set[str]:
    """The marks that a rival spelling would read otherwise; 1 200 and 2020-04-03 have none."""
    return candidate.traits["marks"] & set(".,/")


def _fitting(column: Column) -> list[Candidate]:
    if not column.valued:
        return column.candidates[:1] if column.forced else []
    decimal = column.options.decimal or ("." if column.has_real_numbers else None)
    told = {"number": decimal, "date": column.options.date_order}
    allowed = [
        candidate
        for candidate in column.candidates
        if told.get(candidate.spelling.family) in (None, candidate.spelling.variant)
        or not _marks(candidate)
    ]
    fewest = min((each.misfits.count for each in allowed), default=0) if column.forced else 0
    return [candidate for candidate in allowed if candidate.misfits.count == fewest]


def _settle(rivals: list[Candidate], votes: set[str], separator: str) -> list[Candidate]:
    """Of two spellings that both fit, the one that the rest of the file speaks for."""
    marks = _marks(rivals[0])
    if not marks:
        return rivals[:1]
    decimals, orders = votes & {".", ","}, votes & {"dmy", "mdy"}
    if _speaks_for_point(rivals[0], separator, outvoted=bool(decimals)):
        decimals |= {"."}
    # No country puts the month first and also has a decimal comma, or semicolons and dotted dates.
    if not orders and (decimals == {","} or (separator == ";" and marks == {"."})):
        orders = {"dmy"}
    return [each for each in rivals if each.spelling.variant in decimals | orders] or rivals


def _speaks_for_point(candidate: Candidate, separator: str, outvoted: bool) -> bool:
    """Whether a column of numbers like 1.234 or 1,234 is taken to have decimal points."""
    traits, units = candidate.traits, candidate.traits["unit"] - {"", "%"}
    if _marks(candidate) != {"."}:
        return separator == "," or (bool(units & _POINT_CURRENCIES) and not outvoted)
    # Whoever writes 1.200 for 1.2 also writes 990.000, so a bare 990 hints at thousands.
    if traits["scale"] == {0, 3} and (units or "padded" in traits["form"] or separator != ","):
        return False
    return separator == "," or (separator != ";" and not outvoted)


def _choose(column: Column, fitting: list[Candidate], votes: set[str], separator: str) -> Choice:
    if not fitting:
        return _text(column, _near_miss(column))
    found, *rivals = _settle(fitting, votes, separator) if len(fitting) > 1 else fitting
    family = found.spelling.family
    if rivals:
        return _text(column, [_TWO_READINGS[family]])
    typing = found.spelling.typing(found.traits, column.options)
    if typing.type is None:
        return _text(column, typing.remarks)
    if why := _why_codes(column, found):
        return _text(column, [why])
    remarks = {
        f"read as NULL, not being a {family}: {found.misfits}.": found.misfits,
        "the point was read as the decimal mark. If it is not, set `decimal`.": (
            len(fitting) > 1
            and _marks(found) == {found.spelling.variant} == {"."}
            and separator != ","
        ),
        '1.1 and 1.10 were read as one number. If they are codes, set its `types` to "text".': (
            _has_twins(column, found)
        ),
        "may hold spreadsheet day numbers; `date '1899-12-30' + n::int` gives their dates.": (
            found.traits["before_point"] == {5} and re.search(DAY_COLUMN, column.name)
        ),
    }
    holding = (remark for remark, holds in remarks.items() if holds)
    return Choice(found.spelling, typing.type, remarks=(*typing.remarks, *holding))


def _has_twins(column: Column, found: Candidate) -> bool:
    """Whether it holds both 1.1 and 1.10, and nothing says that they are amounts."""
    if column.forced or any(found.traits["unit"]) or _AMOUNT_NAME.search(column.name):
        return False
    return any(f"{first}0" in found.traits["firsts"] for first in found.traits["firsts"])


def _why_codes(column: Column, found: Candidate) -> str | None:
    """Why cells that all read as numbers or dates are none."""
    traits = found.traits
    if column.forced:
        return None
    if (_CODE_NAME.search(column.name) and len(traits["scale"]) > 1) or (
        _has_twins(column, found) and not traits["hundredths"] and max(traits["scale"]) == 2
    ):
        return 'kept as text, so that 1.1 and 1.10 stay apart. If not, set its `types` to "number".'
    grouped = traits["marks"] - {found.spelling.variant, ","} or traits["assumed"]
    if _GROUPED_CODE_NAME.search(column.name) and grouped:
        return "kept as text, because it is named like a code. If it is none, set its `types`."
    is_short_time = found.spelling.family == "time" and "seconds" not in traits["form"]
    if is_short_time and _DURATION_NAME.search(column.name):
        return "kept as text, because 03:45 may be hours and minutes, or minutes and seconds."
    if _ID_NAME.search(column.name) and "rounded" in traits["form"]:
        return "kept as text: codes like 4.00638E+12 lost digits in a spreadsheet. Export it again."
    return None


def _text(column: Column, why: Sequence[str]) -> Choice:
    empty = ["has no values."] if column.header and not column.filled else []
    return Choice(tidied=column.labels.need_tidying(), remarks=(*why, *empty))


def _near_miss(column: Column) -> list[str]:
    if not column.valued or not column.candidates:
        return []
    nearest = min(column.candidates, key=lambda candidate: candidate.misfits.count)
    family, misfits = nearest.spelling.family, nearest.misfits
    if not misfits:
        return [f"kept as text, because it does not fit the options given for a {family}."]
    if all(re.fullmatch(r"0\d+", text) for _, text in misfits.examples):
        line, code = misfits.examples[0]
        return [f"kept as text, because codes such as `{code}` (line {line}) have leading zeros."]
    advice = f' To read those as NULL, set its `types` to "{family}".'
    return [
        f"kept as text, because some cells are no {family}: {misfits}."
        + (advice if family in _TWO_READINGS else "")
    ]
