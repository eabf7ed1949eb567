"""The rows of data: all below the header but blank rows, repeated headers, totals and footers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import BLANK, Grid, filled, flags, summary
from analytics_agent.sources.layout.head import Layout
from analytics_agent.sources.layout.tail import Tail, subtotals
from analytics_agent.sources.limits import bad_file
from analytics_agent.sources.notices import EXAMPLES, Notices, Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.columns import kinds
from analytics_agent.sources.values.spellings import FAMILIES

_TAIL_ROWS = 40
_ROW_NAMES = " If rows start with row names, as R writes them, start the header with a separator."


class Body:
    def __init__(
        self,
        layout: Layout,
        options: ReadOptions,
        read_again: Callable[[], Iterable[Grid]],
    ) -> None:
        self._layout, self._options, self._read_again = layout, options, read_again
        self._width = len(layout.headers)
        self._named = max((at + 1 for at, name in enumerate(layout.headers) if name), default=0)
        widths = Counter(len(row.cells) for row in layout.body).most_common(1)
        self._usual = max(self._width, widths[0][0] if widths else 0)
        self._first = (layout.columns_of("text", *FAMILIES) or [0])[0]
        self._found: defaultdict[str, Tally] = defaultdict(Tally)
        self._after_blank: set[int] = set()

    def grids(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """At least one, which may be empty. The last rows wait until it is known that they are."""
        waiting = Grid.of([], self._width)
        for grid in map(self._with_content, grids):
            if len(waiting) and len(grid) >= _TAIL_ROWS:
                yield self._checked(waiting)
                waiting = grid
            else:
                waiting = waiting + grid
        yield self._checked(waiting if self._options.last_line else self._without_tail(waiting))

    def report(self, notices: Notices) -> None:
        texts = {
            "second": "Another table may start on {}. Choose one with `first_line` or `last_line`.",
            "tail": "Left out as totals or footers: {}. To keep them, set `last_line`.",
            "header": "Left out repeats of the header on {}.",
            "blank": "Left out empty rows on {}.",
            "total": "Kept rows that may be totals, which a sum would count twice: {}. "
            "Filter them out, or set `skip_lines`.",
            "short": "Cells missing from the end of {} were read as NULL.",
            "long": "Extra separators end {}; check that no cell has slipped to the right.",
        }
        for kind, text in texts.items():
            if self._found[kind]:
                notices.add(text.format(self._found[kind]))

    def _with_content(self, grid: Grid) -> Grid:
        grid = grid.slice(int(np.searchsorted(grid.lines, self._layout.body_line)))
        if self._options.last_line:
            grid = grid.slice(0, int(np.searchsorted(grid.lines, self._options.last_line, "right")))
        if self._options.skip_lines:
            grid = grid.where(~np.isin(grid.lines, self._options.skip_lines))
        leads = pc.utf8_trim(grid.columns[self._first], BLANK).fill_null("")
        blank = _rows_equal_to(grid, [""] * (self._width + 1), pc.equal(leads, ""))
        repeated = np.zeros(len(grid), np.bool_)
        if sum(map(bool, header := self._layout.header_row)) > 1 and self._first < len(header):
            repeated = _rows_equal_to(grid, header, pc.equal(leads, header[self._first]))
        if blank.any():
            self._found["blank"].add(grid.lines[blank])
            self._after_blank = set((grid.lines[blank & ~np.append(blank[1:], False)] + 1).tolist())
        self._found["header"].add(grid.lines[repeated])
        return grid.where(~(blank | repeated))

    def _checked(self, grid: Grid) -> Grid:
        beyond = grid.columns[-1]
        if beyond.null_count < len(grid):
            too_long = flags(pc.not_equal(pc.utf8_trim(beyond, BLANK), ""))
            if too_long.any():
                first = too_long.argmax()
                row_names = too_long.all() and set(grid.widths) == {self._width + 1}
                raise bad_file(
                    f"this row has {grid.widths[first]} cells, and the table has {self._width} "
                    "columns. Quote any cell that holds the separator; or set `separator`, "
                    "`first_line`, `last_line` or `skip_lines`." + _ROW_NAMES * bool(row_names),
                    int(grid.lines[first]),
                )
        self._found["short"].add(grid.lines[grid.widths < (self._named or self._width)])
        self._found["long"].add(grid.lines[grid.widths > self._usual])
        if self._after_blank and not self._found["second"]:
            self._find_second_table(grid)
        for label in self._layout.columns_of("text")[:1]:
            at = np.flatnonzero(subtotals(grid.columns[label]))
            texts = grid.columns[label].take(at[:EXAMPLES]).to_pylist()
            self._found["total"].add(grid.lines[at], texts)
        return grid

    def _find_second_table(self, grid: Grid) -> None:
        """It starts after an empty row, with words in every cell, unlike the first row of data."""
        rows = grid.where(np.isin(grid.lines, list(self._after_blank))).slice(0, 100).rows()
        rows = [*self._layout.body[:1], *rows]
        kind = kinds([cell for row in rows for cell in row.cells], self._options)
        wordy = [all(kind[row.cells[at]] == "text" for at in filled(row)) for row in rows]
        if rows and not wordy[0]:
            named = (row for row, words in zip(rows, wordy, strict=True) if words)
            self._found["second"].add([row.line for row in named if len(filled(row)) > 1])

    def _without_tail(self, grid: Grid) -> Grid:
        rows = grid.slice(max(0, len(grid) - _TAIL_ROWS)).rows()
        tail = Tail(self._layout, self._options, self._after_blank, self._read_again, rows).rows()
        self._found["tail"].add([row.line for row in tail], map(summary, tail))
        return grid.slice(0, len(grid) - len(tail))


def _rows_equal_to(grid: Grid, cells: list[str], possible: pa.Array) -> npt.NDArray[np.bool_]:
    """Spaces aside. Few rows are possible, so this costs next to nothing."""
    found = flags(possible)
    for column, cell in zip(grid.columns, cells, strict=False):
        if found.any():
            text = pc.utf8_trim(column.take(np.flatnonzero(found)), BLANK).fill_null("")
            found[found] = flags(pc.equal(text, cell))
    return found
