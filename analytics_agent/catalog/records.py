"""What is known about a workspace's tables. None always means "not known", never "none"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from analytics_agent.records import Record

MAX_VALUES = 150
"""A column with more different values than this is not few-valued."""
MAX_VALUE_CHARACTERS = 100

_FAMILIES = {
    **dict.fromkeys(
        ("smallint", "integer", "bigint", "numeric", "real", "double precision"), "number"
    ),
    **dict.fromkeys(("text", "character varying", "character"), "text"),
    **dict.fromkeys(("date", "timestamp without time zone", "timestamp with time zone"), "time"),
    "uuid": "uuid",
    "": "unknown",  # a file that has not been read yet
}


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
    common: tuple[str, ...] = ()
    """Frequent short values of a text column that has too many for `values`; for search."""
    description: str = ""
    """An attached database's comment."""

    @property
    def family(self) -> str | None:
        """Columns of one family can be joined; None for a type that identifies nothing."""
        return _FAMILIES.get(self.type.partition("(")[0])


class TableProfile(Record):
    table: str
    source_id: str
    row_count: int
    columns: tuple[ColumnProfile, ...]
    key: tuple[str, ...] = ()
    duplicate_rows: int | None = None
    exact: bool = True
    """False where the counts are an attached database's estimates."""
    description: str = ""
    """An attached database's comment."""

    @classmethod
    def unread(cls, table: str, columns: Iterable[str] = ()) -> Self:
        """A file of which only the names are known."""
        named = tuple(ColumnProfile(name=name, type="") for name in columns)
        return cls(table=table, source_id="", row_count=0, columns=named, exact=False)

    @property
    def known_rows(self) -> int | None:
        """None for a view, or a file that is not loaded."""
        return self.row_count if self.exact else self.row_count or None

    @property
    def measured(self) -> bool:
        """Whether there are rows, and the counts come from all of them."""
        return self.exact and self.row_count > 0

    def is_unique(self, column: ColumnProfile) -> bool:
        """Whether it is known that no non-null value of the column repeats."""
        if self.key == (column.name,):
            return True
        return self.measured and column.distinct == self.row_count - (column.nulls or 0) > 0

    def with_columns(self, changes: Mapping[str, Mapping[str, object]]) -> Self:
        """A copy in which the named columns have these fields."""
        columns = (
            column.model_copy(update=changes[column.name]) if column.name in changes else column
            for column in self.columns
        )
        return self.model_copy(update={"columns": tuple(columns)})

    def with_distinct(self, counts: Mapping[str, int]) -> Self:
        return self.with_columns({name: {"distinct": count} for name, count in counts.items()})


Basis = Literal["declared", "name", "role", "noun", "values"]
"""In the notes; `customer_id`; `manager_id`; a bare `customer`; only that the values look alike."""


@dataclass(frozen=True)
class Link:
    """A join that is not yet measured."""

    child: str
    child_columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    basis: Basis = "name"
    """Why it is suspected; the weaker the reason, the more the data must show."""

    def fits(self, tables: Mapping[str, TableProfile]) -> bool:
        """Whether both ends exist."""
        ends = ((self.child, self.child_columns), (self.parent, self.parent_columns))
        return len(self.child_columns) == len(self.parent_columns) and all(
            table in tables and {column.name for column in tables[table].columns} >= set(columns)
            for table, columns in ends
        )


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
    as_text: bool = False
    """Their types differ, so both sides were cast to text."""


@dataclass(frozen=True)
class Catalog:
    """A snapshot of the loaded tables, for checks to read without waiting."""

    tables: Mapping[str, TableProfile]
    joins: tuple[Join, ...] = ()
