"""Everything that is known about a table, as short texts to match questions against."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from analytics_agent.catalog.notes import Notes
from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.catalog.words import words

_COLUMNS_IN_SUMMARY = 30
_VALUES_IN_COLUMN = 8


@dataclass(frozen=True)
class Passage:
    kind: Literal["table", "column", "metric", "example"]
    name: str
    """The table's, column's or metric's name, or the example's question."""
    tables: tuple[str, ...]
    keywords: str
    """For matching by word."""
    prose: str
    """For matching by meaning."""


def passages(tables: Mapping[str, TableProfile], notes: Notes) -> Iterator[Passage]:
    for name, table in tables.items():
        noted = notes.on(name)
        description = noted.description or table.description
        columns = ", ".join(_spoken(c.name) for c in table.columns[:_COLUMNS_IN_SUMMARY])
        prose = f"{_spoken(name)}: {description} {columns}".replace(":  ", ": ")
        yield Passage("table", name, (name,), f"{name} {description}", prose)
        for column in table.columns:
            yield _column(name, column, noted.columns.get(column.name) or column.description)
    for name, metric in notes.metrics.items():
        text = f"{_spoken(name)} {metric.description}"
        yield Passage("metric", name, tuple(t for t in metric.tables if t in tables), text, text)
    for example in notes.examples:
        text = example.question
        yield Passage("example", text, tuple(t for t in example.tables if t in tables), text, text)


def text_values(column: ColumnProfile) -> tuple[str, ...]:
    worded = column.family in ("text", None) and column.type != "boolean"  # None: an enum
    return (*(column.values or column.common),) if worded else ()


def _column(table: str, column: ColumnProfile, description: str) -> Passage:
    # A header adds words only where the name lost some: it was too long, or in another script.
    spoken = max(_spoken(column.name), _spoken(column.header or ""), key=len)
    keywords = f"{spoken} {description}".strip()
    values = ", ".join(map(_spoken, islice(text_values(column), _VALUES_IN_COLUMN)))
    prose = f"{keywords}: {values}" if values else keywords
    return Passage("column", column.name, (table,), keywords, prose)


def _spoken(name: str) -> str:
    return " ".join(words(name))
