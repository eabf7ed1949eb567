"""The part of a result that a report shows, with its numbers set for reading."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

from analytics_agent.gateway.results import NUMBER_TYPES, Cell, Result
from analytics_agent.reports.column_names import heading, is_label, is_year
from analytics_agent.reports.wording import shortened

TABLE_ROWS = 50
_TABLE_COLUMNS = 12
_PROOF_ROWS, _PROOF_COLUMNS = 8, 7
_CELL_CHARACTERS = 200
_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,60})?")
_LONG_FRACTION = re.compile(r"(\.0*[1-9]\d{5})\d{3,}$")
_EXACT = Context(prec=100, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class Column:
    name: str
    is_number: bool

    @property
    def heading(self) -> str:
        return heading(self.name)


@dataclass(frozen=True)
class Excerpt:
    columns: list[Column]
    rows: dict[int, list[str]]
    """By their index in the whole result."""
    left_out: str


def table_of(result: Result) -> Excerpt:
    """For the text: the first rows, each column rounded to the same decimals."""
    rows = range(min(len(result.rows), TABLE_ROWS))
    return _excerpt(result, rows, range(min(len(result.columns), _TABLE_COLUMNS)), exact=False)


def proof_of(result: Result, cited: Collection[tuple[int, str]]) -> Excerpt:
    """For the appendix: the cited cells unrounded, and their neighbours as room allows."""
    rows = {row for row, _ in cited if row < len(result.rows)}
    names = {name for _, name in cited}
    columns = {at for at, name in enumerate(result.columns) if name in names} | {0}
    return _excerpt(
        result,
        _filled(rows, len(result.rows), _PROOF_ROWS),
        _filled(columns & set(range(len(result.columns))), len(result.columns), _PROOF_COLUMNS),
        exact=True,
    )


def _filled(wanted: set[int], total: int, room: int) -> list[int]:
    others = [at for at in range(min(total, room)) if at not in wanted]
    return sorted([*wanted, *others[: max(room - len(wanted), 0)]])


def _excerpt(result: Result, rows: Collection[int], at: Collection[int], exact: bool) -> Excerpt:
    names = result.columns
    columns = [Column(names[i], _is_amount(names[i], result.types[i])) for i in at]
    cells = [
        _written([result.rows[row][i] for row in rows], column.is_number, exact)
        for i, column in zip(at, columns, strict=True)
    ]
    parts = [(len(rows), result.row_count, "rows"), (len(at), len(names), "columns")]
    return Excerpt(
        columns,
        {row: [column[n] for column in cells] for n, row in enumerate(rows)},
        ", ".join(f"{some:,} of {total:,} {what}" for some, total, what in parts if some < total),
    )


def _is_amount(name: str, type_name: str) -> bool:
    return type_name in NUMBER_TYPES and not (is_label(name) or is_year(name))


def _written(cells: list[Cell], is_number: bool, exact: bool) -> list[str]:
    texts = [_text(cell) for cell in cells]
    if not is_number:
        # Months from date_trunc are midnights, and their time says nothing.
        midnights = all(re.fullmatch(r"[\d-]{10} 00:00:00|—", text) for text in texts)
        return [text[:10] for text in texts] if midnights else texts
    numbers = {text: Decimal(text) for text in texts if _PLAIN_NUMBER.fullmatch(text)}
    if not exact and numbers:
        step = Decimal(1).scaleb(-_decimals(numbers.values()))
        numbers = {text: _EXACT.quantize(number, step) for text, number in numbers.items()}
    written = (f"{numbers[text]:,f}" if text in numbers else text for text in texts)
    return [_LONG_FRACTION.sub(r"\1…", text) for text in written]


def _decimals(numbers: Collection[Decimal]) -> int:
    """Two, or what the smallest needs to show two digits; never more than the data has."""
    smallest = min((number.adjusted() for number in numbers if number), default=0)
    return min(max(2, 1 - smallest), max(-int(number.as_tuple().exponent) for number in numbers))


def _text(cell: Cell) -> str:
    if cell is None:
        return "—"
    return str(cell).lower() if isinstance(cell, bool) else shortened(str(cell), _CELL_CHARACTERS)
