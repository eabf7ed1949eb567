"""The rows of data: all below the header but blank rows, repeated headers, totals and footers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import BLANK, Grid, filled, flags, summary
from analytics_agent.sources.layout.head import Layout
from analytics_agent.sources.layout.tail import Tail
from analytics_agent.sources.layout.totals import named_as_totals, subtotals
from analytics_agent.sources.limits import bad_file
from analytics_agent.sources.notices import EXAMPLES, Notices, Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.kinds import kinds
from analytics_agent.sources.values.spellings import FAMILIES

_TAIL_ROWS = 40
_MAX_WAITING_GRIDS = 4  # With very long rows, fewer than _TAIL_ROWS are held back.
_ROW_NAMES = " If each row starts with its name, as R writes it, set `row_names` to true."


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
        self._before = Grid.of([], self._width)

    def grids(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """At least one, which may be empty. The last rows wait until it is known that they are."""
        waiting: list[Grid] = []
        for grid in filter(len, map(self._with_content, grids)):
            waiting.append(grid)
            while len(waiting) > _MAX_WAITING_GRIDS or sum(map(len, waiting[1:])) >= _TAIL_ROWS:
                yield self._checked(waiting.pop(0))
        last = sum(waiting, Grid.of([], self._width))
        yield self._checked(last if self._options.last_line else self._without_tail(last))

    def report(self, notices: Notices) -> None:
        texts = {
            "second": "Another table may start on {}. Choose one with `first_line` or `last_line`.",
            "tail": "Left out as totals or footers: {}. To keep them, set `last_line`.",
            "subtotal": "Left out as subtotals: {}. To keep them, set `last_line`.",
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
        empty_lines = np.array(grid.empty_lines, np.int64)
        # A slice drops the header without copying the rows below it.
        grid = grid.slice(int(np.searchsorted(grid.lines, self._layout.body_line)))
        grid = grid.where(self._is_chosen(grid.lines))
        leads = pc.utf8_trim(grid.columns[self._first], BLANK).fill_null("")
        blank = _rows_equal_to(grid, [""] * (self._width + 1), pc.equal(leads, ""))
        repeated = np.zeros(len(grid), np.bool_)
        if sum(map(bool, header := self._layout.header_row)) > 1 and self._first < len(header):
            repeated = _rows_equal_to(grid, header, pc.equal(leads, header[self._first]))
        blank_lines = np.union1d(grid.lines[blank], empty_lines[self._is_chosen(empty_lines)])
        if len(blank_lines):
            self._found["blank"].add(blank_lines)
            self._after_blank = set(np.setdiff1d(blank_lines + 1, blank_lines, True).tolist())
        self._found["header"].add(grid.lines[repeated])
        return grid.where(~(blank | repeated))

    def _is_chosen(self, lines: npt.NDArray[np.int64]) -> npt.NDArray[np.bool_]:
        within = (lines >= self._layout.body_line) & (lines <= (self._options.last_line or np.inf))
        return within & ~np.isin(lines, self._options.skip_lines)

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
        return self._without_subtotals(grid)

    def _without_subtotals(self, grid: Grid) -> Grid:
        # A group may have begun in the grid before.
        before, self._before = self._before, grid
        named = named_as_totals(grid, self._layout)
        if not named.any():
            return grid
        lines = (
            () if self._options.last_line else subtotals(before + grid, self._layout, self._options)
        )
        proven = np.isin(grid.lines, lines)
        labels = grid.columns[self._layout.columns_of("text")[0]]
        for kind, rows in (("subtotal", proven), ("total", named & ~proven)):
            at = np.flatnonzero(rows)
            self._found[kind].add(grid.lines[at], labels.take(at[:EXAMPLES]).to_pylist())
        return grid.where(~proven)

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
