"""Between the lines of COPY's text format and exact cells."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from analytics_agent.gateway.results import Cell

NULL = "\\N"

_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def exact_integer(value: str | int) -> Cell:
    """A client's JSON parser would round what a double cannot hold."""
    number = int(value)
    return number if abs(number) <= 2**53 else str(number)


def exact_float(value: str | float) -> Cell:
    number = float(value)
    if math.isfinite(number):
        return number
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: _ESCAPES.get(match[1], match[1]), text)


_READERS: Mapping[str, Callable[[str], Cell]] = {
    "boolean": lambda text: text == "t",
    "smallint": int,
    "integer": int,
    "bigint": exact_integer,
    "real": exact_float,
    "double precision": exact_float,
}


def rows_of(lines: bytes, types: Sequence[str]) -> list[list[Cell]]:
    cells = lines.decode().replace("\n", "\t").split("\t")[:-1]
    if not types:
        return [[] for _ in cells]
    columns = (_column(cells[at :: len(types)], name) for at, name in enumerate(types))
    return list(map(list, zip(*columns, strict=True)))


def line_of(cell: bytes) -> memoryview:
    """A row of one cell."""
    for plain, escaped in ((b"\\", b"\\\\"), (b"\n", b"\\n"), (b"\r", b"\\r"), (b"\t", b"\\t")):
        cell = cell.replace(plain, escaped)
    return memoryview(cell + b"\n")


def _column(texts: list[str], type_name: str) -> Iterable[Cell]:
    """Most columns have no NULL and no escape, and then cost no Python step for each cell."""
    read = _READERS.get(type_name)
    if "\\" not in "".join(texts):
        return map(read, texts) if read else texts
    read = read or unescaped
    return [None if text == NULL else read(text) for text in texts]
