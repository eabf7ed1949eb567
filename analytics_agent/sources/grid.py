"""Rows of text cells, from a text file or a sheet alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple, Protocol, Self

import numpy as np
import numpy.typing as npt
import pyarrow as pa

HEAD_ROWS = 200
SPACES = " \t\r\n\u00a0\u202f\u2009\u200b\u200e\ufeff"
BLANK = f"{SPACES},;"
"""A cell of nothing but these is what a spreadsheet leaves behind, and no content."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell.strip(BLANK)]


def summary(row: Row) -> str:
    return ", ".join(row.cells[at].strip() for at in filled(row))


@dataclass(frozen=True)
class Grid:
    """Many rows, by column. An empty or absent cell is null."""

    columns: list[pa.Array]
    lines: npt.NDArray[np.int64]
    """The line on which each row starts."""
    widths: npt.NDArray[np.int64]
    """How many cells each row has in the file."""
    empty_lines: Sequence[int] = ()
    """Those among the rows as they were read. As rows, they would cost a cell in each column."""

    @classmethod
    def of(cls, rows: Sequence[Row], width: int) -> Self:
        """Cells beyond the width are joined in one more column."""
        empty_lines = [row.line for row in rows if not row.cells]
        rows = [row for row in rows if row.cells]
        cells = [
            row.cells
            if len(row.cells) <= width
            else [*row.cells[:width], "".join(row.cells[width:])]
            for row in rows
        ]
        columns = [
            pa.array([cell or None for cell in column], pa.string())
            for column in zip_longest(*cells)
        ]
        columns += [pa.nulls(len(rows), pa.string())] * (width + 1 - len(columns))
        lines = np.array([row.line for row in rows], np.int64)
        widths = np.array([len(row.cells) for row in rows], np.int64)
        return cls(columns, lines, widths, empty_lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __add__(self, other: "Grid") -> "Grid":
        if not len(self):
            return other
        columns = [pa.concat_arrays(pair) for pair in zip(self.columns, other.columns, strict=True)]
        return Grid(
            columns, np.append(self.lines, other.lines), np.append(self.widths, other.widths)
        )

    def where(self, keep: npt.NDArray[np.bool_]) -> "Grid":
        if keep.all():
            return self
        mask = pa.array(keep)
        return Grid([c.filter(mask) for c in self.columns], self.lines[keep], self.widths[keep])

    def slice(self, start: int, stop: int | None = None) -> "Grid":
        columns = [column[start:stop] for column in self.columns]
        return Grid(columns, self.lines[start:stop], self.widths[start:stop])

    def rows(self) -> list[Row]:
        cells = zip(*(column.to_pylist() for column in self.columns), strict=True)
        return [
            Row(int(line), [cell or "" for cell in row])
            for line, row in zip(self.lines, cells, strict=True)
        ]


class Opened(Protocol):
    """A text file or a sheet, opened for one reading."""

    head: list[Row]
    """Its first rows, from which the layout is found."""
    separator: str
    """Empty for a sheet."""
    trim: bool
    starts_rows_with_quotes: bool
    real_numbers: set[int]
    """The columns so far in which numbers are stored as numbers."""

    @property
    def fraction_read(self) -> float: ...
    def fingerprint(self) -> str: ...
    def grids(self, width: int) -> Iterator[Grid]: ...


def flags(mask: pa.Array) -> npt.NDArray[np.bool_]:
    """An Arrow mask for numpy; null is false."""
    return np.array(mask.fill_null(False) if mask.null_count else mask, np.bool_)


def may_hold(text: pa.Array, any_of: bytes) -> bool:
    """One sweep over a column's bytes, far faster than a look at each cell."""
    data = text.buffers()[2]
    raw = data.to_pybytes() if data else b""
    return any(byte in raw for byte in any_of)
