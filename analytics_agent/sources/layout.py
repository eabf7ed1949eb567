"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from analytics_agent.sources.columns import kinds, usual_kind
from analytics_agent.sources.grid import Row
from analytics_agent.sources.limits import bad_file, check_columns
from analytics_agent.sources.notices import Notices, Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.spellings.spelling import SPACES

BLANK = f"{SPACES},;"
"""A cell of nothing but these is what a spreadsheet leaves behind, and no content."""

_SAMPLE_ROWS = 30
_MAX_HEADER_ROWS = 4
_YEAR = re.compile(r"(1[89]|2[01])\d\d")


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


def filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell.strip(BLANK)]


def summary(row: Row) -> str:
    return ", ".join(row.cells[at].strip() for at in filled(row))


def find_layout(head: list[Row], options: ReadOptions, notices: Notices) -> Layout:
    head = [row for row in head if row.line <= (options.last_line or row.line)]
    rows = [row for row in head if filled(row)]
    if not rows:
        within = " between `first_line` and `last_line`" * bool(
            options.first_line or options.last_line
        )
        raise bad_file(f"it has no header and no rows{within}.")
    after_blank = {b.line for a, b in pairwise(head) if not filled(a)}
    rows = _without_rule(rows, notices)
    start = 0 if options.first_line else _count_titles(rows, after_blank, options)
    sample = _Sample(rows[start : start + _SAMPLE_ROWS], options)
    count = options.header_rows
    if count is None:
        count = sample.count_header_rows(notices)
    header_rows, body = rows[start : start + count], rows[start + count :]
    if titles := [row for row in rows[:start] if not re.match("(?i)sep=", row.cells[0])]:
        left_out = Tally()
        left_out.add([row.line for row in titles], map(summary, titles))
        notices.add(f"Left out above the table: {left_out}. To change that, set `first_line`.")
    width = max(len(row.cells) for row in header_rows or body)
    headers = _headers(header_rows, width)
    check_columns(width - (not headers[-1]))
    return Layout(
        headers,
        [cell.strip(BLANK) for cell in header_rows[0].cells] if header_rows else [],
        body[0].line if body else rows[-1].line + 1,
        sample.column_kinds(count, width),
        body,
    )


def _without_rule(rows: list[Row], notices: Notices) -> list[Row]:
    """Database consoles draw a line of dashes under the header."""
    if len(rows) < 3 or not all(
        re.fullmatch("[-=+:]{2,}|", cell.strip()) for cell in rows[1].cells
    ):
        return rows
    if "---" not in summary(rows[1]).replace("=", "-"):
        return rows
    notices.add(f"Left out the dashes on line {rows[1].line}.")
    return [rows[0], *rows[2:]]


def _count_titles(rows: list[Row], after_blank: set[int], options: ReadOptions) -> int:
    """Titles and export details fill fewer cells than the table below them."""
    places = [filled(row) for row in rows]
    start = next((at for at, each in enumerate(places) if len(each) > 1), None)
    if start is None:
        return next((at for at in (1, 2, 3) if _is_title(rows[:at], after_blank, rows[at:])), 0)
    while start < len(rows) - 1 and rows[start].cells[0].startswith("# "):
        start += 1
    for at in range(start + 1, min(len(rows) - 1, _SAMPLE_ROWS * 2)):
        reach = max(each[-1] + 1 for each in places[at + 1 : at + _SAMPLE_ROWS])
        size = min(len(places[at]), reach)
        proof = _could_be_details(rows[start:at], places[start:at], rows[at], size, after_blank)
        if proof:
            below = _Sample(rows[at : at + _SAMPLE_ROWS], options)
            if below.names_every_column() and (proof == "layout" or below.has_typed_column()):
                return at
    # A header may look like a title or a comment: pandas' `,value`, or numpy's `# x,y`.
    if start and rows[start].line not in after_blank and places[start - 1] != [0]:
        width = len(rows[start - 1].cells)
        if width == len(rows[start].cells):
            below = _Sample(rows[start : start + _SAMPLE_ROWS], options)
            return start - (
                not below.names_every_column() or (width, places[start - 1]) == (2, [1])
            )
    return start


def _could_be_details(
    above: list[Row], places: list[list[int]], header: Row, size: int, after_blank: set[int]
) -> Literal["layout", "types", None]:
    """Whether rows such as `Account,123` stand above a header, and what that would rest on."""
    fullest = max(map(len, places))
    if size < fullest or size < 2:
        return None
    if header.line in after_blank and size > fullest:
        return "layout"
    are_pairs = size > 2 > max(each[-1] for each in places)
    if are_pairs and (size >= 2 * fullest or len(header.cells) > max(len(r.cells) for r in above)):
        return "layout" if len(above) > 1 else "types"
    are_labelled = all(
        row.cells[at[0]].rstrip().endswith(":") for row, at in zip(above, places, strict=True)
    )
    is_prose = len(above[-1].cells) == 1 and not any(
        re.search(r"\d", "".join(r.cells[1:])) for r in above[1:]
    )
    return "types" if are_labelled or is_prose else None


def _is_title(above: list[Row], after_blank: set[int], below: list[Row]) -> bool:
    """In a single column, only Excel's `sep=` line or a sentence set apart is a title."""
    if len(below) < 2:
        return False
    text = summary(above[-1])
    return text.lower().startswith("sep=") or (
        after_blank & {row.line for row in below} == {below[0].line}
        and len(text.split()) > 2
        and not re.search(r"\d", summary(below[0]))
    )


class _Sample:
    """The rows at the top of the table, and the kind of each cell."""

    def __init__(self, rows: list[Row], options: ReadOptions) -> None:
        self._width = max(len(row.cells) for row in rows)
        self._lines = [row.line for row in rows]
        self._rows = [
            [cell.strip(BLANK) for cell in row.cells] + [""] * (self._width - len(row.cells))
            for row in rows
        ]
        self._kind = kinds([cell for row in self._rows for cell in row], options)

    def column_kinds(self, first_row: int, width: int) -> list[str]:
        columns = [[row[at] for row in self._rows[first_row:]] for at in range(self._width)]
        return [*map(self._usual_kind, columns), *["missing"] * width][:width]

    def names_every_column(self) -> bool:
        return all(
            self._kind[cell] == "text" or _YEAR.match(cell) for cell in self._rows[0] if cell
        )

    def has_typed_column(self) -> bool:
        return bool(set(self.column_kinds(1, self._width)) - {"text", "missing"})

    def count_header_rows(self, notices: Notices) -> int:
        column_kinds = self.column_kinds(1, self._width)
        typed = {
            at: kind for at, kind in enumerate(column_kinds) if kind not in ("text", "missing")
        }
        first, line = self._rows[0], self._lines[0]
        advice = "To change that, set `header_rows`."
        alike = [first[at] for at, kind in typed.items() if self._kind[first[at]] == kind]
        if not self._is_header(typed, alike):
            notices.add(f"Line {line} looks like data, so columns are named by place. {advice}")
            return 0
        are_years = len(alike) > 1 and all(_YEAR.fullmatch(cell) for cell in alike)
        if (alike and not are_years) or (typed and not any(first[at] for at in typed)):
            notices.add(f"Line {line} was taken as the header, though it could be data. {advice}")
        count = 1
        while count < min(_MAX_HEADER_ROWS, len(self._rows) - 1) and self._continues(count):
            count += 1
        if count > 1:
            last = self._lines[count - 1]
            notices.add(f"Lines {line} to {last} were joined into one header. {advice}")
        return count

    def _usual_kind(self, cells: list[str]) -> str:
        return usual_kind(self._kind[cell] for cell in cells)

    def _is_header(self, typed: dict[int, str], alike: list[str]) -> bool:
        first, below = self._rows[0], self._rows[1:]
        if not below:
            return self.names_every_column()
        recurring = sum(
            any(row[at] == cell for row in below if row != first)
            for at, cell in enumerate(first)
            if cell and at not in typed
        )
        if not typed:
            return recurring < 2 or recurring * 2 < len(first)
        unlike = [at for at in typed if self._kind[first[at]] not in (typed[at], "missing")]
        if unlike and (len(unlike) >= len(alike) or not recurring):
            return True
        if not alike:
            return not recurring and any(first)
        return not recurring and self._is_series([at for at in typed if first[at] in alike])

    def _is_series(self, columns: list[int]) -> bool:
        """Years, or 1, 2, 3, across the top, with nothing like it in the rows below."""

        def is_series(row: list[str]) -> bool:
            cells = [row[at] for at in columns]
            if all(_YEAR.fullmatch(cell) for cell in cells):
                return len(set(cells)) == len(cells) or not all(row)
            return (
                cells[0] in "01"
                and cells == [str(int(cells[0] or 0) + n) for n in range(len(cells))]
                and (len(cells) >= 3 or (cells[0] == "0" and len(cells) == 2))
            )

        first, *below = self._rows
        if not is_series(first):
            return False
        years = [int(first[at]) for at in columns]
        in_order = len(years) > 1 and sorted(years) in (years, years[::-1])
        if in_order or not all(first):
            return sum(map(is_series, below)) * 2 <= len(below)
        # One year alone may be a price: it is a name only above numbers of quite another size.
        sizes = {len(re.split("[.,]", row[at])[0]) for row in below for at in columns}
        return len(first) > len(columns) and not sizes & {4}

    def _continues(self, at_row: int) -> bool:
        """Whether a row holds more names or units, and no value where the rows below have them."""
        above, row = self._rows[at_row - 1], self._rows[at_row]
        below = self.column_kinds(at_row + 1, self._width)
        typed = [at for at, kind in enumerate(below) if kind not in ("text", "missing")]
        named = [at for at in typed if row[at]]
        words = [at for at in named if self._kind[row[at]] != "missing"]
        gaps = any(not above[at] for at in named) or any(a == b != "" for a, b in pairwise(above))
        if any(self._kind[row[at]] == below[at] for at in words):
            years = all(_YEAR.fullmatch(row[at]) for at in words) and len(words) > 1
            next_row = self._rows[at_row + 1]
            return gaps and years and not all(_YEAR.fullmatch(next_row[at]) for at in words)
        units = not any(cell for at, cell in enumerate(row) if at not in typed)
        if not words:
            return {cell for cell in row if cell} == {"-"} and not row[0]  # "No unit".
        return (
            gaps
            or (units and (len(typed) < self._width or len(words) > 1))
            or (len(words) == len(typed) > 1 and (0 in typed or len({row[at] for at in words}) > 2))
        )


def _headers(rows: list[Row], width: int) -> list[str]:
    """Names from several rows are joined; a group's name spreads over the gap to its right."""
    names = [[" ".join(cell.strip(BLANK).split()) for cell in row.cells] for row in rows]
    names = [row + [""] * (width - len(row)) for row in names]
    for depth, row in enumerate(names[:-1]):
        for at in range(1, width):
            same_group = all(upper[at] == upper[at - 1] for upper in names[:depth])
            if not row[at] and same_group and any(lower[at] for lower in names[depth + 1 :]):
                row[at] = row[at - 1]
    return [" ".join(dict.fromkeys(row[at] for row in names if row[at])) for at in range(width)]
