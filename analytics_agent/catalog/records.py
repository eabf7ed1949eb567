"""What is known about a workspace's tables. None always means "not known", never "none"."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from analytics_agent.records import Record


class ColumnProfile(Record):
    name: str
    type: str
    """PostgreSQL's name for it, such as `bigint` or `timestamp without time zone`."""
    header: str | None = None
    """As the file spells it, where that differs from the name."""
    nulls: int | None = None
    distinct: int | None = None
    """The exact count of non-null values; known for few-valued columns and possible keys."""
    min: str | None = None
    max: str | None = None
    values: dict[str, int] | None = None
    """Every value of a few-valued column, as PostgreSQL's text, with its rows."""
    months: dict[str, int] | None = None
    """Rows for each `YYYY-MM` that has any."""
    always_midnight: bool | None = None


class TableProfile(Record):
    table: str
    source_id: str
    row_count: int
    columns: tuple[ColumnProfile, ...]
    key: tuple[str, ...] = ()
    duplicate_rows: int | None = None
    exact: bool = True
    """False where the counts are an attached database's estimates."""


class Join(Record):
    child: str
    child_columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    cardinality: Literal["one_to_one", "many_to_one", "many_to_many"]
    orphans: int | None = None
    """Child rows whose non-null value no parent has."""
    childless: int | None = None
    """Parent rows that no child points to."""
    declared: bool = False


@dataclass(frozen=True)
class Catalog:
    """A snapshot of the loaded tables, for checks to read without waiting."""

    tables: Mapping[str, TableProfile]
    joins: tuple[Join, ...] = ()
