"""The totals and notes that follow a table's last row."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from analytics_agent.sources.grid import BLANK, Grid, Row, filled
from analytics_agent.sources.layout.head import Layout
from analytics_agent.sources.layout.totals import ROUNDING, TOTAL_WORDS, amounts, named_as_totals
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.kinds import kinds
from analytics_agent.sources.values.spellings import FAMILIES, numbers

_TOTAL = re.compile(rf"(?i)(?:^|\W)(?:{TOTAL_WORDS})(?:\W|$)")
_JUST_TOTAL = re.compile(rf"(?i)(grand )?(?:{TOTAL_WORDS})( g[eé]n[eé]ral| geral)?:?")
_ALL = re.compile(r"(?i)(all|overall|alle|zusammen|ensemble|todos)\b")
_STATISTIC = re.compile(
    r"(?i)(average|avg|mean|median|min|minimum|max|maximum|count|all|overall):?"
)
_NOTE = re.compile(
    r"(?i)(sources?|notes?|footnotes?|quelle|fuente|fonte|stand|last updated?|copyright)\b *[:(©]"
    r"|(generated|exported|printed|downloaded|data extracted|report generated)( on| by| at|:| \d)"
    r"|©|\*+ ?\w|\(c\)|___|# |```|end of |\(?\d+ (rows?|records?)\b"
)


@dataclass(frozen=True)
class Tail:
    layout: Layout
    options: ReadOptions
    after_blank: set[int]
    """The lines that follow an empty one."""
    read_again: Callable[[], Iterable[Grid]]
    last_rows: list[Row]

    def rows(self) -> list[Row]:
        """Only a run of odd rows at the very end is in question, and never the table's first."""
        rows, start = self.last_rows, len(self.last_rows)
        while (
            start and rows[start - 1].line > self.layout.body_line and self._is_odd(rows[start - 1])
        ):
            start -= 1
        for at in range(start, len(rows)):
            # An average counts as part of the total that follows it.
            total = next(
                (row for row in rows[at:] if not _STATISTIC.fullmatch(_label(row))), rows[at]
            )
            if self._is_note(rows[at]) or self._is_total(total, rows[at].line):
                return rows[at:]
        return []

    def _is_odd(self, row: Row) -> bool:
        cells, label, typed = filled(row), _label(row), self.layout.columns_of(*FAMILIES)
        return bool(
            _TOTAL.search(label)
            or _ALL.match(label)
            or _STATISTIC.fullmatch(label)
            or _NOTE.match(label)
            or len(cells) == 1 < len(self.layout.headers)
            or (typed and not any(self._kind(row, at) in FAMILIES for at in typed))
            or self._leaves_out(row, [0])
        )

    def _is_note(self, row: Row) -> bool:
        label, lone = _label(row), len(filled(row)) == 1
        set_apart = row.line in self.after_blank
        if len(self.layout.headers) == 1:
            return label == "```" or bool(_NOTE.match(label) and self._starts_out_of_place(row))
        if _NOTE.match(label) and (lone or set_apart or self._starts_out_of_place(row)):
            return True
        if any(self._kind(row, at) in FAMILIES for at in filled(row)):
            return False
        if lone and any(len(filled(each)) == 1 for each in self._rows_above(row)):
            return False
        is_sentence = len(label.split()) > 2
        if set_apart:
            return lone or (is_sentence and bool(self.layout.columns_of(*FAMILIES)))
        return self._starts_out_of_place(row) and (is_sentence or (lone and " " in label))

    def _is_total(self, row: Row, end_line: int) -> bool:
        """A company may be called Total, so the label alone is not enough."""
        label = _label(row)
        labelled = bool(_TOTAL.search(label))
        if (labelled or _STATISTIC.fullmatch(label)) and self._starts_out_of_place(row):
            return True
        if _JUST_TOTAL.fullmatch(label) and (
            label.lower().startswith("grand")
            or self._leaves_out(row, self.layout.columns_of("text", "date"))
        ):
            return True
        columns = [at for at in self.layout.columns_of("number") if at in filled(row)]
        has_words = any(self._kind(row, at) == "text" for at in filled(row))
        unlabelled = self._leaves_out(row, [0]) and not has_words
        if not columns or not (labelled or unlabelled or _ALL.match(label)):
            return False
        # Printed totals are rounded, and stand beside averages and shares.
        sums = sum(self._are_sums(row, columns, end_line, tolerance=ROUNDING if labelled else 1e-9))
        return sums >= (1 if _JUST_TOTAL.fullmatch(label) else len(columns) / 2)

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return kinds([cell for row in self.last_rows for cell in row.cells], self.options)

    def _kind(self, row: Row, column: int) -> str:
        return self._kinds[row.cells[column]]

    def _rows_above(self, row: Row) -> list[Row]:
        return [each for each in self.layout.body if each.line < row.line]

    def _leaves_out(self, row: Row, columns: Iterable[int]) -> bool:
        """Whether one of the columns is empty here, though it is filled in all the first rows."""
        empty = set(columns) - set(filled(row))
        return bool(empty.intersection(*map(filled, self._rows_above(row))) if empty else False)

    def _starts_out_of_place(self, row: Row) -> bool:
        """With words, where the table has numbers or dates."""
        at = filled(row)[0]
        return at in self.layout.columns_of(*FAMILIES) and self._kind(row, at) == "text"

    def _are_sums(
        self, row: Row, columns: list[int], end_line: int, tolerance: float
    ) -> list[bool]:
        """Which of the row's numbers are the sums of those above. It takes a second read."""
        # By column, with and without subtotals, under each decimal mark.
        sums, count = np.zeros((len(columns), 2, len(numbers.SPELLINGS))), 0
        for grid in self.read_again():
            grid = grid.where((grid.lines >= self.layout.body_line) & (grid.lines < end_line))
            details = grid.where(~named_as_totals(grid, self.layout))
            sums += [[self._sum(each.columns[at]) for each in (grid, details)] for at in columns]
            count += len(grid)
        own = np.array([[self._sum(pa.array([row.cells[at]]))] for at in columns])
        equal = np.isclose(own, sums, rtol=tolerance, atol=0) & (own != 0)
        # Below one row, or two small numbers, a sum may well be chance.
        by_chance = count < 3 and len(columns) < 3 and not abs(own).max() > 100 * count > 100
        proves = not by_chance or _JUST_TOTAL.fullmatch(_label(row))
        return [bool(proves and each.any()) for each in equal]

    def _sum(self, cells: pa.Array) -> list[float]:
        return list(amounts(cells, self.options).sum(axis=1))


def _label(row: Row) -> str:
    return row.cells[filled(row)[0]].strip(BLANK)
