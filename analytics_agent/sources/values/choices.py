"""From the evidence of all columns to each one's type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from analytics_agent.sources.notices import Notices, listed, quoted
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.cells import Cells
from analytics_agent.sources.values.columns import Candidate, Column
from analytics_agent.sources.values.labels import tidy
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
_DATE_NAME = re.compile(r"(^|_)(date|day|datum|fecha)$|^date_")


@dataclass(frozen=True)
class Choice:
    spelling: Spelling | None = None
    type: pa.DataType = field(default_factory=pa.string)
    tidied: bool = False
    remarks: tuple[str, ...] = field(default=(), compare=False)

    def convert(self, cells: Cells) -> pa.Array:
        if self.spelling is not None:
            if self.spelling not in cells.readings:
                return pa.nulls(len(cells.text), self.type)
            return cells.per_row(cells.readings[self.spelling].cast(self.type))
        if self.tidied:
            labels = [label and (tidy(label) or None) for label in cells.values.to_pylist()]
            return cells.per_row(pa.array(labels, pa.string()))
        return cells.text


def choose(columns: Sequence[Column], separator: str, options: ReadOptions) -> list[Choice]:
    fitting = [_fitting(column, options) for column in columns]
    # Where only one reading fits a column, it speaks for the doubtful ones.
    votes = {found[0].spelling.variant for found in fitting if len(found) == 1 and _marks(found[0])}
    return [
        _choose(column, found, votes, separator, options)
        for column, found in zip(columns, fitting, strict=True)
    ]


def report(columns: Sequence[Column], choices: Sequence[Choice], notices: Notices) -> None:
    """Why a column stayed text matters most, so that comes first."""
    pairs = zip(columns, choices, strict=False)
    for column, choice in sorted(pairs, key=lambda pair: pair[1].spelling is not None):
        about_text = () if choice.spelling else column.labels.remarks(column.filled)
        for remark in (*choice.remarks, *about_text):
            notices.add(remark, column.name)


def _marks(candidate: Candidate) -> set[str]:
    """The marks that a rival spelling would read otherwise; 1 200 and 2020-04-03 have none."""
    return candidate.traits["marks"] & set(".,/")


def _fitting(column: Column, options: ReadOptions) -> list[Candidate]:
    if not column.valued:
        return column.candidates[:1] if column.forced else []
    decimal = options.decimal or ("." if column.has_real_numbers else None)
    told = {"number": decimal, "date": options.date_order}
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
    if separator == "," or (separator != ";" and marks == {"."} and not decimals):
        decimals |= {"."}
    # No country puts the month first and also has a decimal comma, or semicolons and dotted dates.
    if not orders and (decimals == {","} or (separator == ";" and marks == {"."})):
        orders = {"dmy"}
    return [each for each in rivals if each.spelling.variant in decimals | orders] or rivals


def _choose(
    column: Column, fitting: list[Candidate], votes: set[str], separator: str, options: ReadOptions
) -> Choice:
    if not fitting:
        return _text(column, _near_miss(column))
    found, *rivals = _settle(fitting, votes, separator) if len(fitting) > 1 else fitting
    family = found.spelling.family
    if rivals:
        return _text(column, [_TWO_READINGS[family]])
    typing = found.spelling.typing(found.traits, options)
    if typing.type is None:
        return _text(column, typing.remarks)
    if why := _why_codes(column, found):
        return _text(column, [why])
    markers = listed([quoted(marker) for marker in sorted(column.markers)])
    remarks = {
        f"read as NULL, not being a {family}: {found.misfits}.": found.misfits,
        f"read {markers} as NULL. To change that, set `missing`.": markers,
        "the point was read as the decimal mark. If it is not, set `decimal`.": (
            len(fitting) > 1
            and _marks(found) == {found.spelling.variant} == {"."}
            and separator != ","
        ),
        '1.1 and 1.10 were read as one number. If they are codes, set its `types` to "text".': (
            _has_twins(column, found)
        ),
        "may hold spreadsheet day numbers; `date '1899-12-30' + n::int` gives their dates.": (
            found.traits["before_point"] == {5} and _DATE_NAME.search(column.name)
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
