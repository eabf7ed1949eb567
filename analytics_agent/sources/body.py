"""The rows of data: all below the header but blank rows, repeated headers, totals and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.columns import kinds
from analytics_agent.sources.grid import Grid, Row, flags
from analytics_agent.sources.layout import BLANK, Layout, filled, summary
from analytics_agent.sources.limits import bad_file
from analytics_agent.sources.notices import EXAMPLES, Notices, Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.spellings import numbers

_TAIL_ROWS = 40
_TOTAL_WORDS = (
    "(?:sub-?)?tota(?:ls?|le|ux|al)|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|somme|suma|soma"
    "|razem|итого|всего|合计|总计|合計"
)
_TOTAL = re.compile(rf"(?i)(?:^|\W)(?:{_TOTAL_WORDS})(?:\W|$)")
_SUBTOTAL = rf"(?i)(?:^|\s)(?:{_TOTAL_WORDS}):?\s*$"
_STATISTIC = re.compile(
    r"(?i)(average|avg|mean|median|min|minimum|max|maximum|count|all|overall):?"
)
_NOTE = re.compile(
    r"(?i)(sources?|notes?|footnotes?|quelle|fuente|fonte|stand|last updated?|copyright)\b *[:(©]"
    r"|(generated|exported|printed|downloaded|data extracted|report generated)( on| by| at|:| \d)"
    r"|©|\*+ ?\w|# |```|end of |\(?\d+ (rows?|records?)\b"
)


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
        used = [at for at, kind in enumerate(layout.kinds) if kind != "missing"]
        self._first = used[0] if used else 0
        self._labels = [at for at in used if layout.kinds[at] == "text"][:1]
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
        blank = _rows_equal_to(grid, [""] * (self._width + 1), self._first)
        repeated = np.zeros(len(grid), np.bool_)
        if sum(map(bool, self._layout.header_row)) > 1:
            repeated = _rows_equal_to(grid, self._layout.header_row, self._first)
        if blank.any():
            self._found["blank"].add(grid.lines[blank].tolist())
            self._after_blank = set((grid.lines[blank][-100 * _TAIL_ROWS :] + 1).tolist())
        self._found["header"].add(grid.lines[repeated].tolist())
        return grid.where(~(blank | repeated))

    def _checked(self, grid: Grid) -> Grid:
        beyond = grid.columns[-1]
        if beyond.null_count < len(grid):
            too_long = flags(pc.not_equal(pc.utf8_trim(beyond, BLANK), ""))
            if too_long.any():
                first = too_long.argmax()
                raise bad_file(
                    f"this row has {grid.widths[first]} cells, and the table has {self._width} "
                    "columns. Quote any cell that holds the separator; or set `separator`, "
                    "`first_line`, `last_line` or `skip_lines`.",
                    int(grid.lines[first]),
                )
        self._found["short"].add(grid.lines[grid.widths < (self._named or self._width)].tolist())
        self._found["long"].add(grid.lines[grid.widths > self._usual].tolist())
        for label in self._labels:
            at = np.flatnonzero(_subtotals(grid.columns[label]))
            texts = grid.columns[label].take(at[:EXAMPLES]).to_pylist()
            self._found["total"].add(grid.lines[at].tolist(), texts)
        return grid

    def _without_tail(self, grid: Grid) -> Grid:
        start = max(0, len(grid) - _TAIL_ROWS)
        rows = grid.slice(start).rows()
        # Only the run of odd rows at the very end is in question, and never the table's first row.
        first_line = self._layout.body[0].line if self._layout.body else 0
        odd = len(rows)
        while odd and rows[odd - 1].line > first_line and self._is_odd(rows[odd - 1]):
            odd -= 1
        for at in range(odd, len(rows)):
            if self._is_note(rows[at]) or self._is_total(rows[at]):
                rest = rows[at:]
                self._found["tail"].add([row.line for row in rest], map(summary, rest))
                return grid.slice(0, start + at)
        return grid

    def _is_odd(self, row: Row) -> bool:
        cells, label = filled(row), _label(row)
        return bool(
            (len(cells) == 1 and self._width > 1)
            or _TOTAL.search(label)
            or _STATISTIC.fullmatch(label)
            or _NOTE.match(label)
            or (self._first not in cells and self._first_is_always_filled(row))
        )

    def _first_is_always_filled(self, but: Row) -> bool:
        return all(self._first in filled(row) for row in self._layout.body if row.line < but.line)

    def _is_note(self, row: Row) -> bool:
        cells, label = filled(row), _label(row)
        if _NOTE.match(label):
            if self._width == 1:
                return self._misfits(row) or label == "```"
            return len(cells) == 1 or self._misfits(row) or row.line in self._after_blank
        if len(cells) > 1 or self._width == 1:
            return False
        if row.line in self._after_blank and not re.fullmatch(r"[\d\W]+", label):
            return True
        return self._misfits(row) and " " in label

    def _misfits(self, row: Row) -> bool:
        """Whether the row starts with words where the table has numbers or dates."""
        at, label = filled(row)[0], _label(row)
        return (
            at < self._width
            and self._layout.kinds[at] not in ("text", "missing")
            and kinds([label], self._options)[label] == "text"
        )

    def _is_total(self, row: Row) -> bool:
        """A company may be called Total, so the label alone is not enough."""
        label = _label(row)
        labelled = bool(_TOTAL.search(label))
        if (labelled or _STATISTIC.fullmatch(label)) and self._misfits(row):
            return True
        columns = [at for at in filled(row) if self._layout.kinds[at : at + 1] == ["number"]]
        if not columns or not (labelled or columns == filled(row)):
            return False
        matches = self._equal_sums(row, columns, tolerance=0.001 if labelled else 1e-9)
        return matches > 0 if labelled else matches == len(columns)

    def _equal_sums(self, row: Row, columns: list[int], tolerance: float) -> int:
        """How many of the row's numbers are sums of those above. It takes a second read."""
        sums: defaultdict[tuple[int, bool], npt.NDArray[np.float64]] = defaultdict(
            lambda: np.zeros(len(numbers.SPELLINGS))
        )
        count = 0
        for grid in self._read_again():
            grid = grid.where((grid.lines >= self._layout.body_line) & (grid.lines < row.line))
            count += len(grid)
            details = grid
            for label in self._labels:
                details = grid.where(~_subtotals(grid.columns[label]))
            for at in columns:
                sums[at, True] += self._sum(grid.columns[at])
                sums[at, False] += self._sum(details.columns[at])
        matches = 0
        for at in columns:
            own = self._sum(pa.array([row.cells[at]]))
            close = np.isclose(own, [sums[at, True], sums[at, False]], rtol=tolerance, atol=0)
            matches += bool((close & (own != 0)).any())
        return matches if count > 1 or _TOTAL.fullmatch(_label(row)) else 0

    def _sum(self, cells: pa.Array) -> npt.NDArray[np.float64]:
        """Under each decimal mark."""
        cells = pc.utf8_trim_whitespace(cells)
        readings = (each.read(cells, defaultdict(set), self._options) for each in numbers.SPELLINGS)
        return np.array([pc.sum(each.cast(pa.float64())).as_py() or 0.0 for each in readings])


def _label(row: Row) -> str:
    return row.cells[filled(row)[0]].strip(BLANK)


def _subtotals(labels: pa.Array) -> npt.NDArray[np.bool_]:
    encoded = labels.dictionary_encode()
    matches = pc.match_substring_regex(encoded.dictionary, _SUBTOTAL)
    if not matches.true_count:
        return np.zeros(len(labels), np.bool_)
    return flags(matches.take(encoded.indices))


def _rows_equal_to(grid: Grid, cells: list[str], first: int) -> npt.NDArray[np.bool_]:
    """Spaces aside. The first column rules out nearly every row, so the others cost nothing."""
    found = np.zeros(len(grid), np.bool_)
    at = None
    for column in sorted(range(len(cells)), key=lambda column: column != first):
        text = grid.columns[column] if at is None else grid.columns[column].take(at)
        equal = flags(pc.equal(pc.utf8_trim(text, BLANK).fill_null(""), cells[column]))
        at = np.flatnonzero(equal) if at is None else at[equal]
        if not len(at):
            break
    found[at] = True
    return found
