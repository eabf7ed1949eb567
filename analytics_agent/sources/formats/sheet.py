"""One sheet of a workbook as grids of text, to be typed like any CSV file."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import chain, islice
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError

from analytics_agent.sources.files import sha256
from analytics_agent.sources.formats.workbook import check_sheet, sheet_names
from analytics_agent.sources.grid import HEAD_ROWS, Grid, Row
from analytics_agent.sources.limits import bad_file
from analytics_agent.sources.notices import Notices
from analytics_agent.sources.options import ReadOptions

_CELLS_IN_A_GRID = 300_000


class Sheet:
    separator = ""
    starts_rows_with_quotes = False

    def __init__(
        self, name: str | None, file: BinaryIO, options: ReadOptions, notices: Notices
    ) -> None:
        name = name or next(iter(sheet_names(file)), None)
        if name is None:
            raise bad_file("it has no visible sheet with any cells.")
        if unsaved := check_sheet(file, name):
            notices.add(
                f"{unsaved:,} formulas have no saved value and were read as NULL. "
                "Open the workbook in a spreadsheet program and save it."
            )
        self._file, self._options, self._notices = file, options, notices
        try:
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            self._sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        except CalamineError as error:
            raise bad_file(f"the workbook is damaged ({str(error)[:200]}).") from None
        self.trim = bool(options.trim)
        self.fraction_read = 0.0
        self.real_numbers: set[int] = set()
        self._rows = self._read_rows()
        self.head = list(islice(self._rows, HEAD_ROWS))

    def fingerprint(self) -> str:
        return sha256(self._file)

    def grids(self, width: int) -> Iterator[Grid]:
        rows = chain(self.head, self._rows)
        while some := list(islice(rows, _CELLS_IN_A_GRID // width)):
            self.fraction_read = some[-1].line / (self._sheet.total_height + 1)
            yield Grid.of(some, width)

    def _read_rows(self) -> Iterator[Row]:
        top, left = self._sheet.start or (0, 0)
        # A cell merged downwards shows its value on every row that it spans.
        spans: dict[int, list[tuple[int, int]]] = {}
        for (first, column), (last, _) in self._sheet.merged_cell_ranges:
            if last > first and 0 <= column - left < self._sheet.width:
                spans.setdefault(first + 1, []).append((column - left, last + 1))
        merged: dict[int, tuple[str, int]] = {}
        mark = self._options.decimal or "."
        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for line, values in enumerate(rows, 1):
            cells = [v if isinstance(v, str) else _text(v, mark) for v in values]
            self.real_numbers.update(
                at for at, v in enumerate(values) if type(v) is float and v % 1
            )
            merged = {at: span for at, span in merged.items() if span[1] >= line}
            if merged and any(cells):
                self._notices.add("Merged cells were repeated on each row that they span.")
                for at, (text, _) in merged.items():
                    cells[at] = cells[at] or text
            merged |= {at: (cells[at], last) for at, last in spans.get(line, ())}
            if line >= (self._options.first_line or top):
                yield Row(line, cells)


def _text(value: object, decimal_mark: str) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        # Excel works to 15 digits; the rest, as in 0.30000000000000004, is noise that it hides.
        text = f"{value:.15g}"
        if "e-" in text and abs(value) > 1e-10:
            text = f"{Decimal(text):f}"
        return text.replace(".", decimal_mark)
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
