"""A run's value as a table that a claim can cite: a scalar is one cell, a mapping one row."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic import JsonValue

from analytics_agent.gateway.cells import exact_float, exact_integer
from analytics_agent.gateway.spills import schema_of
from analytics_agent.sandbox.guest.messages import TAG
from analytics_agent.sandbox.runs import RunFailed, storable

Kind: TypeAlias = Literal["table", "mapping", "scalar"]

MAX_COLUMNS = 2000
MAX_ITEMS = 1_000_000
MAX_TEXT_MB = 256
_MAX_DEPTH = 32
_MAX_NAME_CHARACTERS = 200
_SHOWN_ITEMS = 2000

_TAGGED: Mapping[str, Any] = {
    "Decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
}
_ZONED, _NAIVE = "timestamp with time zone", "timestamp without time zone"
_TYPES = {"boolean", "bigint", "numeric", "double precision", "text", "date", _ZONED, _NAIVE}


@dataclass(frozen=True)
class Value:
    kind: Kind
    table: pa.Table
    """As `gateway.spills` stores a result."""
    as_json: JsonValue = None
    """A small value in the shape that the code gave it."""


def from_object(value: object) -> Value | None:
    """Monty's value, or what `conversions.plain` made of a container's."""
    if value is None:
        return None
    copier = _Copier()
    value = copier.copy(value)
    as_json = _json(value) if copier.items <= _SHOWN_ITEMS else None
    if isinstance(value, list):
        return Value("table", _table([_row(item) for item in value]), as_json)
    if not isinstance(value, dict):
        return Value("scalar", _table([{"value": value}]), as_json)
    row = _row(value)
    if len(row) > MAX_COLUMNS:
        return Value("table", _table([{"key": key, "value": cell} for key, cell in row.items()]))
    return Value("mapping", _table([row]), as_json)


def from_json(body: bytes) -> Value | None:
    def untagged(item: dict[str, Any]) -> object:
        return _TAGGED[item[TAG]](item["text"]) if TAG in item else item

    try:
        value = json.loads(body, object_hook=untagged)
    except (ValueError, KeyError, TypeError, ArithmeticError, RecursionError):
        raise RunFailed("The value cannot be read.") from None
    return from_object(value)


def from_csv(columns: Sequence[str], types: Sequence[str], body: bytes) -> Value:
    """A DataFrame, as `conversions.send_value` writes it."""
    if len(columns) != len(types) or not _TYPES.issuperset(types):
        raise RunFailed("The value cannot be read.")
    schema = _schema(columns, types)
    if not columns:
        return Value("table", schema.empty_table())
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(
                column_names=schema.names, skip_rows=1, block_size=len(body) + 1
            ),
            pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=schema,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowException:
        raise RunFailed("The value cannot be read.") from None
    arrays = [
        pc.replace_substring(array, "\0", "\ufffd") if array.type == pa.string() else array
        for array in table.columns
    ]
    return Value("table", pa.table(arrays, schema=schema))


class _Copier:
    """Counts as it copies, since a small value can hold one list or text many times over."""

    def __init__(self) -> None:
        self.items = self._characters = 0

    def copy(self, value: object, depth: int = 0) -> object:
        self.items += 1
        if self.items > MAX_ITEMS or depth > _MAX_DEPTH or self._characters > MAX_TEXT_MB << 20:
            raise RunFailed(
                f"A value may hold {MAX_ITEMS:,} items, {_MAX_DEPTH} levels deep, and "
                f"{MAX_TEXT_MB} MB of text. Return a summary instead."
            )
        if isinstance(value, int) and value.bit_length() > 10_000:
            raise RunFailed("The value holds a number of over 3,000 digits. Return a shorter one.")
        if value is None or isinstance(value, int | float | Decimal | date):
            return value
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            value = value._asdict()
        value = getattr(value, "attributes", value)  # an instance of one of the code's classes
        if isinstance(value, dict):
            return _named(
                (_name(self.copy(key, depth + 1)), self.copy(item, depth + 1))
                for key, item in value.items()
            )
        if isinstance(value, list | tuple | set | frozenset):
            return [self.copy(item, depth + 1) for item in value]
        text = storable(str(value))
        self._characters += len(text)
        return text


def _name(key: object) -> str:
    return ", ".join(map(_name, key)) if isinstance(key, list) else _text(key)


def _row(item: object) -> dict[str, object]:
    """Nested items become columns with dotted names, so that each number has a cell."""
    if not isinstance(item, dict | list):
        return {"value": item}
    return _named(_leaves(item, ""))


def _named(items: Iterator[tuple[str, object]]) -> dict[str, object]:
    """Keys that differ can be spelt alike, as 1 and "1" are; the later one gets a number."""
    named: dict[str, object] = {}
    for name, item in items:
        while name in named:
            name = f"{name}_{len(named) + 1}"
        named[name] = item
    return named


def _leaves(value: dict[str, object] | list[object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from _leaves(item, f"{prefix}{key}."[-_MAX_NAME_CHARACTERS:])
        else:
            yield f"{prefix}{key}", item


def _table(rows: list[dict[str, object]]) -> pa.Table:
    names = list(dict.fromkeys(name for row in rows for name in row))
    if len(names) * len(rows) > 5 * MAX_ITEMS:
        raise RunFailed("The value's rows have too many different keys. Give each the same ones.")
    columns = [[row.get(name) for row in rows] for name in names]
    schema = _schema(names, [_type_of(column) for column in columns])
    arrays = [
        pa.array(
            [None if cell is None else _text(cell) for cell in cells]
            if kind == pa.string()
            else cells,
            kind,
        )
        for cells, kind in zip(columns, schema.types, strict=True)
    ]
    return pa.table(arrays, schema=schema)


def _schema(columns: Sequence[str], types: Sequence[str]) -> pa.Schema:
    if len(columns) > MAX_COLUMNS:
        raise RunFailed(f"A table may have {MAX_COLUMNS:,} columns. Return it with more rows.")
    return schema_of([storable(name[:_MAX_NAME_CHARACTERS]) for name in columns], list(types))


def _type_of(column: list[Any]) -> str:
    cells = [cell for cell in column if cell is not None]
    kinds = set(map(type, cells))
    if kinds == {bool}:
        return "boolean"
    if kinds == {date}:
        return "date"
    if kinds == {datetime}:
        zones = {cell.tzinfo is not None for cell in cells}
        return "text" if len(zones) > 1 else _ZONED if zones.pop() else _NAIVE
    if not kinds or not kinds <= {int, float, Decimal}:
        return "text"
    largest = max((abs(cell) for cell in cells if type(cell) is int), default=0)
    if kinds == {int} and largest < 2**63:
        return "bigint"
    return "double precision" if Decimal not in kinds and largest <= 2**53 else "numeric"


def _text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.tzinfo:
        return f"{cell.astimezone(UTC).replace(tzinfo=None)}+00"
    if isinstance(cell, Decimal) and cell.is_finite() and abs(cell.adjusted()) < 100:
        return f"{cell:f}"
    return str(cell)


def _json(value: object) -> JsonValue:
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return exact_integer(value)
    return exact_float(value) if isinstance(value, float) else _text(value)
