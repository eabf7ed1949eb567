"""Columns, joins and notes as the replies show them: short, and the same in every tool."""

from typing import Literal

from pydantic import Field

from analytics_agent.catalog.notes import Example, Metric
from analytics_agent.catalog.records import ColumnProfile, Join, Link
from analytics_agent.records import Record

_SHORT_TYPES = {
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
    "time without time zone": "time",
}


class ColumnSummary(Record):
    name: str
    type: str = ""
    description: str = ""
    header: str | None = None
    nulls: int = 0
    distinct: int | None = None
    values: list[str] | dict[str, int] | None = None
    """All of them, most frequent first."""
    matching_values: tuple[str, ...] = ()
    """Those that a question names."""
    range: tuple[str, str] | None = None
    always_midnight: bool = False


class JoinSummary(Record):
    child: str = Field(serialization_alias="from")
    parent: str = Field(serialization_alias="to")
    cardinality: Literal["one_to_one", "many_to_one", "many_to_many"] | None = None
    orphans: int | None = None
    """Rows of `from` whose value `to` lacks."""
    childless: int | None = None
    """Rows of `to` that nothing points to; left out when there are none."""
    declared: bool = False
    cast_to: Literal["text"] | None = None


class MetricSummary(Record):
    name: str
    description: str = ""
    sql: str


class ExampleSummary(Record):
    question: str
    sql: str


def shortened(text: str, characters: int = 1_500) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"


def column_outline(column: ColumnProfile, description: str = "") -> ColumnSummary:
    kind = _SHORT_TYPES.get(column.type, column.type)
    return ColumnSummary(
        name=column.name, type=kind, description=shortened(description or column.description)
    )


def column_summary(column: ColumnProfile, description: str, max_values: int) -> ColumnSummary:
    """Text shows its values while they are few; numbers and dates show their range."""
    ranged = column.family != "text" and column.min is not None and column.max is not None
    values = column.values if column.values and len(column.values) <= max_values else None
    listed = list(values) if values and not ranged else None
    return column_outline(column, description).model_copy(
        update={
            "nulls": column.nulls or 0,
            "distinct": None if listed else column.distinct or None,
            "values": listed,
            "range": (column.min, column.max) if ranged else None,
            "always_midnight": bool(column.always_midnight),
        }
    )


def join_summary(join: Join | Link) -> JoinSummary:
    child, parent = _end(join.child, join.child_columns), _end(join.parent, join.parent_columns)
    if isinstance(join, Link):
        return JoinSummary(child=child, parent=parent, declared=join.basis == "declared")
    return JoinSummary(
        child=child,
        parent=parent,
        cardinality=join.cardinality,
        orphans=join.orphans,
        childless=join.childless or None,
        declared=join.declared,
        cast_to="text" if join.as_text else None,
    )


def metric_summary(name: str, metric: Metric) -> MetricSummary:
    return MetricSummary(
        name=name, description=shortened(metric.description), sql=metric.sql.strip()
    )


def example_summary(example: Example) -> ExampleSummary:
    return ExampleSummary(question=example.question, sql=example.sql.strip())


def size_bytes(record: Record) -> int:
    return len(record.to_json().encode()) + 1


def _end(table: str, columns: tuple[str, ...]) -> str:
    return f"{table}.{columns[0]}" if len(columns) == 1 else f"{table}.({', '.join(columns)})"
