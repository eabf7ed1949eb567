"""What a read gives back."""

from typing import Any, TypeAlias

from analytics_agent.records import Record

NUMBER_TYPES = {"smallint", "integer", "bigint", "numeric", "real", "double precision"}
PARQUET = "application/vnd.apache.parquet"

# Whatever JSON would damage (numeric, dates, NaN, huge integers) is PostgreSQL's own text.
Cell: TypeAlias = bool | int | float | str | None


class Result(Record):
    columns: list[str]
    types: list[str]
    """PostgreSQL's names: `bigint`, `numeric`, `timestamp without time zone`, `text[]`."""
    rows: list[list[Any]]
    """The first rows, as `Cell`s; `Any` spares each cell a validation."""
    row_count: int
    truncated: bool = False
    """Whether `rows` lacks rows, or the ends of long cells."""
