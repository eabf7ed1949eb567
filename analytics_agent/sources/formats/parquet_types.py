"""Any Arrow array as one of the few types that a table stores. A changed value gets a notice."""

import json
import math
from decimal import Decimal
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from analytics_agent.sources.grid import may_hold
from analytics_agent.sources.limits import MAX_ROW_BYTES, bad_file, too_large
from analytics_agent.sources.notices import Notices

_FIRST_AND_LAST_SECOND = (-210_863_520_000, 9_223_371_158_399)
_TICKS = {"s": 1, "ms": 1_000, "us": 1_000_000}


def storable(array: pa.Array, name: str, notices: Notices) -> pa.Array:
    kind = array.type
    if kind == pa.uuid():
        return array
    if isinstance(kind, pa.JsonType):
        return pa.ExtensionArray.from_storage(pa.json_(), storable(array.storage, name, notices))
    if isinstance(kind, pa.BaseExtensionType):
        notices.add(f"holds the raw storage of the type {kind.extension_name}.", name)
        return storable(array.storage, name, notices)
    if types.is_dictionary(kind):
        return storable(array.dictionary_decode(), name, notices)
    if types.is_nested(kind):
        notices.add("nested values are held as jsonb.", name)
        texts = _sized(pa.array(_json(array, name, notices), pa.string()), name)
        return pa.ExtensionArray.from_storage(pa.json_(), texts)
    if types.is_timestamp(kind) or types.is_time(kind) or types.is_duration(kind):
        return _in_microseconds(array, name, notices)
    if types.is_integer(kind):
        return array.cast(pa.decimal128(20, 0) if kind == pa.uint64() else pa.int64())
    if kind == pa.float32():
        # PostgreSQL sums `real` in seven digits. By way of text, 1.1 does not become 1.10000002.
        return array.cast(pa.string()).cast(pa.float64())
    if types.is_floating(kind):
        return array.cast(pa.float64())
    if types.is_decimal(kind):
        wide = kind.precision > 38
        return array if wide else array.cast(pa.decimal128(kind.precision, kind.scale))
    if types.is_date(kind):
        return _within_range(array.cast(pa.date32()), pa.int32(), 1 / 86_400, name, notices)
    if types.is_boolean(kind):
        return array
    if kind in (pa.null(), pa.string(), pa.large_string(), pa.string_view()):
        return _without_nul(_sized(array.cast(pa.string()), name), name, notices)
    return _sized(array.cast(pa.binary()), name)


def _sized(array: pa.Array, name: str) -> pa.Array:
    if array.nbytes > MAX_ROW_BYTES and pc.max(pc.binary_length(array)).as_py() > MAX_ROW_BYTES:
        raise too_large(f"a cell of `{name}` is longer than {MAX_ROW_BYTES >> 20} MB.")
    return array


def _without_nul(array: pa.Array, name: str, notices: Notices) -> pa.Array:
    try:
        array.validate(full=True)
    except pa.ArrowInvalid:
        raise bad_file(f"the text of `{name}` is not valid UTF-8.") from None
    if not may_hold(array, b"\0") or not pc.match_substring(array, "\0").true_count:
        return array
    notices.add("NUL characters, which PostgreSQL cannot hold, became �.", name)
    return pc.replace_substring(array, "\0", "�")


def _in_microseconds(array: pa.Array, name: str, notices: Notices) -> pa.Array:
    kind = array.type
    if types.is_timestamp(kind):
        wanted = pa.timestamp("us", kind.tz and "UTC")
    else:
        wanted = pa.time64("us") if types.is_time(kind) else pa.duration("us")
    if types.is_timestamp(kind) and kind.unit != "ns":
        array = _within_range(array, pa.int64(), _TICKS[kind.unit], name, notices)
    try:
        return array.cast(wanted)
    except pa.ArrowInvalid:
        if kind.unit != "ns":
            raise bad_file(f"`{name}` holds a time beyond PostgreSQL's range.") from None
    notices.add("times were cut to microseconds, the finest that PostgreSQL holds.", name)
    return array.cast(wanted, safe=False)


def _within_range(
    array: pa.Array, stored: pa.DataType, ticks_per_second: float, name: str, notices: Notices
) -> pa.Array:
    """DuckDB writes `infinity` as the largest number that it can."""
    ticks = array.cast(stored)
    first, last = (int(second * ticks_per_second) for second in _FIRST_AND_LAST_SECOND)
    beyond = pc.or_(pc.less(ticks, first), pc.greater(ticks, last))
    if not beyond.true_count:
        return array
    notices.add("times outside the years 4713 BC to 294246 became NULL.", name)
    return pc.if_else(beyond, None, array)


def _json(array: pa.Array, name: str, notices: Notices) -> list[str | None]:
    """Each value's JSON text, built from the leaves up so that no digit passes through a float."""
    kind = array.type

    def inner(values: pa.Array) -> list[str]:
        return [text or "null" for text in _json(values, name, notices)]

    if isinstance(kind, pa.BaseExtensionType) and types.is_nested(kind.storage_type):
        return _json(array.storage, name, notices)
    if not types.is_nested(kind):
        return _json_leaves(storable(array, name, notices))
    if types.is_struct(kind):
        keys = [json.dumps(field.name) for field in kind]
        rows = zip(*map(inner, array.flatten()), strict=True)
        texts = [_object(keys, list(row)) for row in rows]
    elif types.is_map(kind):
        keys, items = inner(array.keys), inner(array.items)
        ends = array.offsets.to_pylist()
        texts = [_map(keys[a:b], items[a:b]) for a, b in pairwise(ends)]
    else:
        values = iter(inner(array.flatten()))
        sizes = pc.list_value_length(array).to_pylist()
        texts = [f"[{','.join(next(values) for _ in range(size or 0))}]" for size in sizes]
    valid = array.is_valid().to_pylist()
    return [text if ok else None for text, ok in zip(texts, valid, strict=True)]


def _object(keys: list[str], values: list[str]) -> str:
    return "{" + ",".join(map(":".join, zip(keys, values, strict=True))) + "}"


def _map(keys: list[str], values: list[str]) -> str:
    if len(set(keys)) < len(keys):  # An object would keep only the last of a repeated key.
        return (
            "["
            + ",".join(f"[{key},{value}]" for key, value in zip(keys, values, strict=True))
            + "]"
        )
    return _object([key if key.startswith('"') else json.dumps(key) for key in keys], values)


def _json_leaves(array: pa.Array) -> list[str | None]:
    if array.type == pa.json_():
        return list(array.storage.to_pylist())
    if types.is_temporal(array.type) and not types.is_duration(array.type):
        array = array.cast(pa.string())
    return [None if value is None else _json_leaf(value) for value in array.to_pylist()]


def _json_leaf(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return json.dumps(f"\\x{value.hex()}")
    if isinstance(value, float) and not math.isfinite(value):
        return f'"{json.dumps(value)}"'
    return json.dumps(value, default=str, ensure_ascii=False)
