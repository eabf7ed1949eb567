"""A CSV file as grids of text."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import mode
from typing import BinaryIO

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.formats.dialect import (
    Dialect,
    OpenQuote,
    detect_dialect,
    unclosed_quote,
)
from analytics_agent.sources.formats.text import HashedFile, LongLine, Unreadable, blocks
from analytics_agent.sources.grid import HEAD_ROWS, Grid, Row, flags
from analytics_agent.sources.limits import MAX_ROW_BYTES, bad_file, check_columns, too_large
from analytics_agent.sources.notices import Notices, Tally
from analytics_agent.sources.options import ReadOptions

_LF, _CR = 10, 13
_CELLS_IN_A_GRID = 1_000_000
_TOO_LONG = f"the row is longer than {MAX_ROW_BYTES >> 20} MB"


class DelimitedFile:
    def __init__(self, file: BinaryIO, options: ReadOptions, notices: Notices) -> None:
        self._file = HashedFile(file)
        self._options, self._notices = options, notices
        self._line = 1
        self._mended, self._swallowing = Tally(), Tally()
        self._blocks = self._from_first_line()
        self._unparsed = b""
        for block in islice(self._blocks, 2):  # A last line with no line end comes on its own.
            self._unparsed += block
        self._dialect = detect_dialect(_first_lines(self._unparsed, HEAD_ROWS), options, notices)
        self._unparsed = self._dialect.unescape(self._unparsed)
        self.head = self._head()
        self.trim = self._dialect.trim
        self.separator = self._dialect.separator
        lines = _first_lines(self._unparsed, HEAD_ROWS).splitlines()
        self.starts_rows_with_quotes = all(line.startswith(b'"') for line in lines if line)
        self.real_numbers: set[int] = set()

    @property
    def fraction_read(self) -> float:
        return self._file.read_bytes / max(1, self._file.size_bytes)

    def fingerprint(self) -> str:
        while self._file.read(1 << 20):  # `last_line` may have stopped the reading early.
            pass
        return self._file.digest.hexdigest()

    def grids(self, width: int) -> Iterator[Grid]:
        usual = mode([len(row.cells) for row in self.head if row.cells][-20:])
        last_line, in_quote = self._options.last_line, False
        for fresh in chain([b""], self._blocks):
            self._unparsed += self._dialect.unescape(fresh)
            still_open = in_quote and self._dialect.quote.encode() not in fresh
            if still_open and len(self._unparsed) <= MAX_ROW_BYTES:
                continue
            block, self._unparsed, in_quote = self._unparsed, b"", False
            if last_line:
                block = self._up_to(last_line, block)
            regular = self._regular(block, usual, width) if usual <= width + 1 else None
            try:
                for grid in [regular] if regular else self._irregular(block, width):
                    self._note_swallowed_rows(grid, usual)
                    yield grid
            except OpenQuote as open_quote:
                self._line, self._unparsed, in_quote = open_quote.line, open_quote.rest, True
                if len(self._unparsed) > MAX_ROW_BYTES:
                    break
            if last_line and self._line > last_line:
                return self._report()
        if len(self._unparsed) > MAX_ROW_BYTES:
            raise too_large(f"line {self._line}: {_TOO_LONG}, or a quote is never closed.")
        if self._unparsed:
            raise unclosed_quote(self._line)
        return self._report()

    def _from_first_line(self) -> Iterator[bytes]:
        skipping = (self._options.first_line or 1) - 1
        try:
            found = blocks(self._file, self._options.encoding, self._notices)
            for block in chain([next(found, b"").removeprefix(codecs.BOM_UTF8)], found):
                if skipping:
                    skipped = _first_lines(block, skipping)
                    block, count = block[len(skipped) :], len(skipped.splitlines())
                    self._line, skipping = self._line + count, skipping - count
                if block:
                    yield block
        except Unreadable as error:
            raise bad_file(str(error), self._next_line()) from None
        except LongLine:
            raise too_large(f"line {self._next_line()}: {_TOO_LONG}.") from None

    def _next_line(self) -> int:
        return self._line + len(_line_ends(self._unparsed))

    def _head(self) -> list[Row]:
        head = _first_lines(self._unparsed, 20 * HEAD_ROWS)
        rows: list[Row] = []
        try:
            for row in islice(self._dialect.rows(head, self._line, Tally()), HEAD_ROWS):
                rows.append(row)
        except (OpenQuote, AnalyticsError):  # `grids` will say so, if it has to go that far.
            if not any(any(row.cells) for row in rows):
                raise unclosed_quote(self._line + len(rows)) from None
        check_columns(max((len(row.cells) for row in rows), default=0) - 1)
        return rows

    def _up_to(self, last_line: int, block: bytes) -> bytes:
        """The block without the rows that start after the line."""
        wanted = _first_lines(block, last_line - self._line + 1)
        if len(wanted) < len(block):
            with suppress(OpenQuote):
                list(self._dialect.rows(wanted, self._line, Tally()))
                return wanted
        return block

    def _regular(self, block: bytes, usual: int, width: int) -> Grid | None:
        """Arrow is ten times faster, but only right on even rows with well-placed quotes."""
        data = np.frombuffer(block, np.uint8)
        line_ends = _line_ends(block)
        quotes = _positions(block, self._dialect.quote.encode())
        if not _well_quoted(data, quotes, self._dialect) or block.startswith(codecs.BOM_UTF8):
            return None
        last_lines = np.flatnonzero(np.searchsorted(quotes, line_ends) % 2 == 0)
        if len(last_lines) * usual > len(block):  # Arrow would fill every empty line with cells.
            return None
        names = [str(at) for at in range(usual)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(block) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._dialect.separator,
                    quote_char=self._dialect.quote or False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != len(last_lines):
            return None
        lines = self._line + np.concatenate(([0], last_lines[:-1] + 1))
        self._line += len(line_ends)
        columns = list(table.combine_chunks().to_batches()[0].columns)
        columns += [pa.nulls(len(lines), pa.string())] * (width + 1 - usual)
        return Grid(columns, lines, np.full(len(lines), usual))

    def _irregular(self, block: bytes, width: int) -> Iterator[Grid]:
        rows: list[Row] = []
        cell_count = 0
        try:
            for row in self._dialect.rows(block, self._line, self._mended):
                rows.append(row)
                cell_count += width if row.cells else 2
                if cell_count > _CELLS_IN_A_GRID:
                    yield Grid.of(rows, width)
                    rows, cell_count = [], 0
        except OpenQuote:
            yield Grid.of(rows, width)
            raise
        self._line += len(_line_ends(block))
        yield Grid.of(rows, width)

    def _note_swallowed_rows(self, grid: Grid, usual: int) -> None:
        """Two stray quotes make a valid cell of the rows between them."""
        spanning = np.diff(grid.lines, append=self._line) > 1
        if usual < 2 or not spanning.any():
            return
        grid, separator = grid.where(spanning), self._dialect.separator
        for column in grid.columns:
            breaks = pc.count_substring(column, "\n")
            separators = pc.count_substring(column, separator)
            if not self.trim:  # In prose, a space follows the comma.
                separators = pc.subtract(separators, pc.count_substring(column, f"{separator} "))
            like_rows = pc.equal(separators, pc.multiply(breaks, usual - 1))
            self._swallowing.add(
                grid.lines[flags(like_rows) & flags(pc.greater(breaks, 0))].tolist()
            )

    def _report(self) -> None:
        if self._mended:
            self._notices.add(f"Quotes that do not wrap their cell were kept on {self._mended}.")
        if self._swallowing:
            self._notices.add(
                f"A quoted cell runs over lines that look like rows, from {self._swallowing}. "
                'If they are rows, set `quote` to "".'
            )


def _positions(block: bytes, byte: bytes) -> npt.NDArray[np.int64]:
    if not byte or byte not in block:
        return np.empty(0, np.int64)
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord(byte))


def _line_ends(block: bytes) -> npt.NDArray[np.int64]:
    ends, returns = _positions(block, b"\n"), _positions(block, b"\r")
    alone = returns[np.frombuffer(block, np.uint8).take(returns + 1, mode="clip") != _LF]
    return np.union1d(ends, alone) if len(alone) else ends


def _first_lines(block: bytes, count: int) -> bytes:
    for part in (block[: count * 256], block):  # Most lines are short.
        if count < len(ends := _line_ends(part)):
            return block[: ends[count - 1] + 1]
    return block


def _well_quoted(
    data: npt.NDArray[np.uint8], quotes: npt.NDArray[np.int64], dialect: Dialect
) -> bool:
    """Whether every quote opens a cell, closes one, or doubles its neighbour."""
    edge = np.zeros(256, np.bool_)
    edge[[_LF, _CR, ord(dialect.separator), ord(dialect.quote or "\n")]] = True
    # A block ends with a line end, so the byte "before" its first is an edge too.
    return len(quotes) % 2 == 0 and bool(
        edge[data[quotes[::2] - 1]].all() and edge[data[quotes[1::2] + 1]].all()
    )
