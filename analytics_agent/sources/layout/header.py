"""Whether a table's first rows name its columns, and what they call them."""

import re
from itertools import pairwise

from analytics_agent.sources.grid import BLANK, Row
from analytics_agent.sources.notices import Notices
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.kinds import kinds, usual_kind
from analytics_agent.sources.values.spellings import FAMILIES

_SAMPLE_ROWS = 30
_MAX_HEADER_ROWS = 4
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_HEADING = re.compile(
    r"(?i)_|name|\b(id|key|code|type|kind|title|label|text|word|term|value|item|note|comment|tag"
    r"|status|description|category|class|group|team|department|role|user|customer|product|brand"
    r"|company|country|state|city|region|address|e?mail|url|source|target|from|question|colou?r"
    r"|nom|nome|nombre|naam|land|stadt|ort|pays|ville|pa[ií]s|ciudad|cidade|categor[ií][ae]|\w)s?\b"
)


class FirstRows:
    """The rows at the top of the table, and the kind of each cell."""

    def __init__(self, rows: list[Row], options: ReadOptions) -> None:
        rows = rows[:_SAMPLE_ROWS]
        self._width = max(len(row.cells) for row in rows)
        self._lines = [row.line for row in rows]
        self._rows = [
            [cell.strip(BLANK) for cell in row.cells] + [""] * (self._width - len(row.cells))
            for row in rows
        ]
        self._kind = kinds([cell for row in self._rows for cell in row], options)

    def column_kinds(self, first_row: int) -> list[str]:
        rows = self._rows[first_row:]
        return [usual_kind(self._kind[row[at]] for row in rows) for at in range(self._width)]

    def names_every_column(self) -> bool:
        return all(
            self._kind[cell] == "text" or _YEAR.match(cell) for cell in self._rows[0] if cell
        )

    def has_typed_column(self) -> bool:
        return bool(set(self.column_kinds(1)) & FAMILIES)

    def count_header_rows(self, notices: Notices) -> int:
        column_kinds = self.column_kinds(1)
        typed = {at: kind for at, kind in enumerate(column_kinds) if kind in FAMILIES}
        first, line = self._rows[0], self._lines[0]
        advice = "To change that, set `header_rows`."
        alike = [first[at] for at, kind in typed.items() if self._kind[first[at]] == kind]
        if not self._is_header(typed, alike):
            notices.add(f"Line {line} looks like data, so columns are named by place. {advice}")
            return 0
        are_years = len(alike) > 1 and all(_YEAR.fullmatch(cell) for cell in alike)
        unnamed = not any(first[at] for at in typed) if typed else self.blends_in()
        if (alike and not are_years) or unnamed:
            notices.add(f"Line {line} was taken as the header, though it could be data. {advice}")
        count = 1
        while count < min(_MAX_HEADER_ROWS, len(self._rows) - 1) and self._continues(count):
            count += 1
        if count > 1:
            last = self._lines[count - 1]
            notices.add(f"Lines {line} to {last} were joined into one header. {advice}")
        return count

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
            return (recurring < 2 or recurring * 2 < len(first)) and not self._starts_with_code()
        unlike = [at for at in typed if self._kind[first[at]] not in (typed[at], "missing")]
        if unlike and (len(unlike) >= len(alike) or not recurring):
            return True
        if not alike:
            return not recurring and any(first)
        columns = [at for at in typed if first[at] in alike]
        return not recurring and (self._is_series(columns) or self._is_scale(columns))

    def _is_scale(self, columns: list[int]) -> bool:
        """Rising sizes or percentiles after a heading, as in `product,36,38,40`."""
        heading, first = self._rows[0][0], [self._rows[0][at].rstrip("%") for at in columns]
        if len(heading) < 2 or not is_heading(heading) or not all(map(str.isdecimal, first)):
            return False
        return len(first) > 2 and all((len(a), a) < (len(b), b) for a, b in pairwise(first))

    def _shaped_alike(self, at: int) -> bool:
        """Whether a column's first cell is written like most of those below it."""
        first, *below = (_shape(row[at]) for row in self._rows)
        return below.count(first) * 2 > len(below) > 1

    def _starts_with_code(self) -> bool:
        """An address, or a code such as AB-1001 above more of its kind, names no column."""
        first = self._rows[0]
        return not any(map(is_heading, first)) and any(
            re.search(r"\w@\w+\.\w|://|\d{3}", cell) and self._shaped_alike(at)
            for at, cell in enumerate(first)
        )

    def blends_in(self) -> bool:
        """Whether nothing sets a first row of words apart: no usual heading, no other style."""
        first, *below = self._rows
        if any(map(_HEADING.search, first)) or not all(first):
            return False
        recurs = any(row[at] == first[at] for row in below for at in range(self._width))
        return recurs or all(map(self._shaped_alike, range(self._width)))

    def _is_series(self, columns: list[int]) -> bool:
        """Years, or 1, 2, 3, across the top, with nothing like it in the rows below."""

        def is_series(row: list[str]) -> bool:
            cells = [row[at] for at in columns]
            if all(_YEAR.fullmatch(cell) for cell in cells):
                return len(set(cells)) == len(cells) or not all(row)
            counting = [str(number) for number in range(len(cells) + 1)]
            return ((len(cells) > 1 or not row[0]) and cells == counting[:-1]) or (
                len(cells) > 2 and cells == counting[1:]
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
        below = self.column_kinds(at_row + 1)
        typed = [at for at, kind in enumerate(below) if kind in FAMILIES]
        named = [at for at in typed if row[at]]
        words = [at for at in named if self._kind[row[at]] != "missing"]
        gaps = any(not above[at] for at in named) or any(a == b != "" for a, b in pairwise(above))
        if any(self._kind[row[at]] == below[at] for at in words):
            years = all(_YEAR.fullmatch(row[at]) for at in words) and len(words) > 1
            next_row = self._rows[at_row + 1]
            return gaps and years and not all(_YEAR.fullmatch(next_row[at]) for at in words)
        if 0 in typed and not row[0] and self._names_answers(at_row):
            return True
        top = self._rows[0]
        if at_row > 1 and not (top[0] or above[0]) and all(top[1:]) and not any(row[1:]):
            return True  # pandas gives the name of the index a row of its own.
        units = not any(cell for at, cell in enumerate(row) if at not in typed)
        if not words:
            return {cell for cell in row if cell} == {"-"} and not row[0]  # "No unit".
        return (
            gaps
            or (units and (len(typed) < self._width or len(words) > 1))
            or (len(words) == len(typed) > 1 and (0 in typed or len({row[at] for at in words}) > 2))
        )

    def _names_answers(self, at_row: int) -> bool:
        """A survey gives each choice a column, in which a respondent repeats it or says nothing."""
        above, row, *below = self._rows[at_row - 1 :]
        return "Open-Ended Response" in row or any(
            not above[at] and {each[at] for each in below} - {""} == {cell}
            for at, cell in enumerate(row)
        )


def is_heading(cell: str) -> bool:
    """Whether it is a word that usually names a column of labels."""
    return bool(_HEADING.fullmatch(cell))


def _shape(cell: str) -> str:
    """`Ana Lee` and `Bo` are both `Aa`, and `AB-1001` is `A-9`."""
    if address := re.search("@|://", cell):
        return address[0]
    classes = (
        "A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in cell[:40]
    )
    return "".join(dict.fromkeys(classes)).replace(" ", "")


def header_names(rows: list[Row], width: int) -> list[str]:
    """Names from several rows are joined; a group's name spreads over the gap to its right."""
    names = [[" ".join(cell.strip(BLANK).split()) for cell in row.cells] for row in rows]
    names = [row + [""] * (width - len(row)) for row in names]
    for depth, row in enumerate(names[:-1]):
        for at in range(1, width):
            same_group = all(upper[at] == upper[at - 1] for upper in names[:depth])
            if not row[at] and same_group and any(lower[at] for lower in names[depth + 1 :]):
                row[at] = row[at - 1]
    return [" ".join(dict.fromkeys(row[at] for row in names if row[at])) for at in range(width)]
