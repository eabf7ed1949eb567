"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import pairwise

from analytics_agent.sources.grid import BLANK, HEAD_ROWS, Opened, Row, filled, summary
from analytics_agent.sources.layout.header import FirstRows, header_names
from analytics_agent.sources.layout.row_names import has_row_names
from analytics_agent.sources.layout.titles import count_titles
from analytics_agent.sources.limits import bad_file, check_columns
from analytics_agent.sources.notices import Notices, Tally
from analytics_agent.sources.options import ReadOptions


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    """As written; empty for a column that has none."""
    header_row: list[str]
    """The cells by which a repeat of the header is known."""
    body_line: int
    """No row of data starts before this line."""
    kinds: list[str]
    """What most of each column's first cells are: `number`, `date`, `text`, `missing`, ..."""
    body: list[Row]
    """The first rows of data."""

    def columns_of(self, *kinds: str) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind in kinds]


def find_layout(opened: Opened, options: ReadOptions, notices: Notices) -> Layout:
    head = [
        row
        for row in opened.head
        if row.line <= (options.last_line or row.line) and row.line not in options.skip_lines
    ]
    rows = [row for row in head if filled(row)]
    if not rows and len(head) == HEAD_ROWS:
        raise bad_file(f"its first {HEAD_ROWS} rows are empty. Set `first_line`.")
    if not rows:
        is_cut = options.first_line or options.last_line
        raise bad_file(f"it has no header and no rows{' on the lines chosen' if is_cut else ''}.")
    after_blank = {b.line for a, b in pairwise(head) if not filled(a)}
    rows = _without_rule(rows, notices)
    start = 0 if options.first_line else count_titles(rows, after_blank, options)
    sample = FirstRows(rows[start:], options)
    count = options.header_rows
    if count is None:
        count = sample.count_header_rows(notices)
    header_rows, body = rows[start : start + count], rows[start + count :]
    if titles := [row for row in rows[:start] if not re.match("(?i)sep=", row.cells[0])]:
        left_out = Tally()
        left_out.add([row.line for row in titles], map(summary, titles))
        notices.add(f"Left out above the table: {left_out}. To change that, set `first_line`.")
    row_names = options.row_names
    if row_names is None and count == 1:
        row_names = has_row_names(rows[start], body, sample.column_kinds(count), opened)
    if row_names:
        header_rows = [Row(row.line, ["row_name", *row.cells]) for row in header_rows]
        notices.add("Each row starts with its name, as R writes it. If not, set `row_names`.")
    width = max(len(row.cells) for row in header_rows or body)
    headers = header_names(header_rows, width)
    check_columns(width - (not headers[-1]))
    return Layout(
        headers,
        [cell.strip(BLANK) for cell in header_rows[0].cells] if header_rows else [],
        body[0].line if body else rows[-1].line + 1,
        (sample.column_kinds(count) + ["missing"] * width)[:width],
        body,
    )


def _without_rule(rows: list[Row], notices: Notices) -> list[Row]:
    """Database consoles draw a line of dashes under the header."""
    if len(rows) < 3 or not re.fullmatch(r"[-=+:, ]*(---|===)[-=+:, ]*", summary(rows[1])[:500]):
        return rows
    notices.add(f"Left out the dashes on line {rows[1].line}.")
    return [rows[0], *rows[2:]]
