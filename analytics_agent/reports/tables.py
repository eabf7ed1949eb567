"""A result as CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from analytics_agent.gateway.results import Cell

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


def write_csv(out: TextIO, columns: Sequence[str], batches: Iterable[list[list[Cell]]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    writer = csv.writer(out)
    writer.writerow(map(_inert, columns))
    for rows in batches:
        writer.writerows(map(_inert, row) for row in rows)


def without_formulas(content: bytes) -> bytes:
    """A CSV file that code wrote, unchanged unless a spreadsheet would run one of its cells."""
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    text = content.decode("utf-8-sig", "surrogateescape")
    rows = list(csv.reader(io.StringIO(text, newline="")))
    safe = [list(map(_inert, row)) for row in rows]
    if safe == rows:
        return content
    out = io.StringIO()
    csv.writer(out).writerows(safe)
    return out.getvalue().encode("utf-8", "surrogateescape")


def write_json(out: TextIO, head: dict[str, object], batches: Iterable[list[list[Cell]]]) -> None:
    """One object: the head's fields, then `rows`, written as they come."""
    out.write(_minified(head | {"rows": []})[:-2])
    for number, rows in enumerate(filter(None, batches)):
        out.write(("," if number else "") + _minified(rows)[1:-1])
    out.write("]}\n")


def _minified(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str):
        risky = cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if risky else cell
    return str(cell).lower() if isinstance(cell, bool) else cell
