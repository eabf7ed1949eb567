"""The titles, comments and export details that stand above a table."""

import re
from typing import Literal

from analytics_agent.sources.grid import Row, filled, summary
from analytics_agent.sources.layout.header import FirstRows
from analytics_agent.sources.options import ReadOptions

_MAX_TITLE_ROWS = 60


def count_titles(rows: list[Row], after_blank: set[int], options: ReadOptions) -> int:
    """Titles and export details fill fewer cells than the table below them."""
    places = [filled(row) for row in rows]
    start = next((at for at, each in enumerate(places) if len(each) > 1), None)
    if start is None:
        return next((at for at in (1, 2, 3) if _is_title(rows[:at], after_blank, rows[at:])), 0)
    while start < len(rows) - 1 and rows[start].cells[0].startswith("# "):
        start += 1
    for at in range(start + 1, min(len(rows) - 1, _MAX_TITLE_ROWS)):
        reach = max(each[-1] + 1 for each in places[at + 1 : at + _MAX_TITLE_ROWS])
        size = min(len(places[at]), reach)
        proof = _could_be_details(rows[start:at], places[start:at], rows[at], size, after_blank)
        if proof:
            below = FirstRows(rows[at:], options)
            if below.names_every_column() and (proof == "layout" or below.has_typed_column()):
                return at
    # A header may look like a title or a comment: pandas' `,value`, or numpy's `# x,y`.
    if start and rows[start].line not in after_blank and places[start - 1] != [0]:
        width = len(rows[start - 1].cells)
        if width == len(rows[start].cells):
            below = FirstRows(rows[start:], options)
            is_full = len(places[start - 1]) == width
            if (
                not below.names_every_column()
                or (is_full and below.blends_in())
                or (width, places[start - 1]) == (2, [1])
            ):
                return start - 1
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
