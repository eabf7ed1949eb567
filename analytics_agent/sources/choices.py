"""From the evidence of all columns to each one's type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from analytics_agent.sources.columns import Candidate, Cells, Column
from analytics_agent.sources.labels import tidy
from analytics_agent.sources.notices import listed, quoted
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.spellings.spelling import Spelling

_TWO_READINGS = {
    "number": "kept as text, because a number like 1,234 or 1.234 has two readings. "
    'Set `decimal` to "." or ",".',
    "date": "kept as text, because the dates can be read day first or month first. "
    'Set `date_order` to "dmy" or "mdy".',
}
_TEXT_MARKERS = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "?", "\\N", "#N/A"}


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


def choose(columns: Sequence[Column], separator: str | None, options: ReadOptions) -> list[Choice]:
    """The separator is None for a sheet, whose own numbers have a decimal point."""
    fitting = [_fitting(column, options) for column in columns]
    # Where only one reading fits a column, it speaks for the doubtful ones.
    votes = {
        found[0].spelling.variant
        for found in fitting
        if len(found) == 1 and found[0].traits["marks"] & set(".,/")
    }
    return [
        _choose(column, _settle(found, votes, separator), options)
        for column, found in zip(columns, fitting, strict=True)
    ]


def _fitting(column: Column, options: ReadOptions) -> list[Candidate]:
    if not column.valued:
        return column.candidates[:1] if column.forced else []
    told = {"number": options.decimal, "date": options.date_order}
    allowed = [
        candidate
        for candidate in column.candidates
        if told.get(candidate.spelling.family) in (None, candidate.spelling.variant)
        # An option has no say where its choice changes nothing, as in 2020-04-03.
        or not candidate.traits["marks"] & set(".,/")
    ]
    fewest = min((each.misfits.count for each in allowed), default=0) if column.forced else 0
    return [candidate for candidate in allowed if candidate.misfits.count == fewest]


def _settle(rivals: list[Candidate], votes: set[str], separator: str | None) -> list[Candidate]:
    """Of two spellings that both fit, the one that the rest of the file speaks for."""
    if len(rivals) < 2:
        return rivals
    marks = rivals[0].traits["marks"] & set(".,/")
    if not marks:
        return rivals[:1]
    decimals, orders = votes & {".", ","}, votes & {"dmy", "mdy"}
    if separator is None:
        decimals = {"."}
    elif separator == "," or (separator != ";" and marks == {"."} and not decimals):
        decimals |= {"."}
    # No country writes both a decimal comma, or dotted dates among semicolons, and the month first.
    if not orders and (decimals == {","} or (separator == ";" and marks == {"."})):
        orders = {"dmy"}
    return [each for each in rivals if each.spelling.variant in decimals | orders] or rivals


def _choose(column: Column, fitting: list[Candidate], options: ReadOptions) -> Choice:
    if len(fitting) != 1:
        why = [_TWO_READINGS[fitting[0].spelling.family]] if fitting else _near_miss(column)
        return _text(column, why, options)
    found = fitting[0]
    typing = found.spelling.typing(found.traits, options)
    if typing.type is None:
        return _text(column, list(typing.remarks), options)
    remarks = list(typing.remarks)
    if column.markers:
        markers = listed([quoted(marker) for marker in sorted(column.markers)])
        remarks.append(f"read {markers} as NULL. To change that, set `missing`.")
    if found.misfits:
        remarks.append(f"read as NULL, not being a {found.spelling.family}: {found.misfits}.")
    return Choice(found.spelling, typing.type, remarks=tuple(remarks))


def _text(column: Column, remarks: list[str], options: ReadOptions) -> Choice:
    tidied = column.labels.need_tidying()
    if tidied:
        remarks.append("stray spaces and accent forms were evened out, unless `trim` is false.")
    if options.missing is None and (markers := column.labels.seen & _TEXT_MARKERS):
        shown = listed([quoted(marker) for marker in sorted(markers)])
        remarks.append(f"kept {shown} as text. If it means NULL, set `missing`.")
    if not column.filled and column.header:
        remarks.append("has no values.")
    return Choice(tidied=tidied, remarks=tuple(remarks))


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
