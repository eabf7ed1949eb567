"""One column's facts, gathered batch by batch in constant memory."""

import re
from collections import Counter
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.catalog.records import MAX_VALUE_CHARACTERS, MAX_VALUES, ColumnProfile
from analytics_agent.gateway.load import postgres_type

_MAX_MONTHS = 3_600
_GLANCE_ROWS = 2_048

_TRAILING_ZEROS = re.compile(r"\.0+$|(\.\d*[1-9])0+$")
_SPECIAL_FLOATS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


class Tally:
    def __init__(self, field: pa.Field) -> None:
        self._field = field
        kind = field.type
        self._dated = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
        ordered = self._dated or _is_number(kind) or _is_text(kind) or pa.types.is_time(kind)
        self._nulls = 0
        self._extremes = pa.array([], kind) if ordered else None
        countable = ordered or pa.types.is_boolean(kind)
        self._values: Counter[str] | None = Counter() if countable else None
        self._months: Counter[int] | None = Counter() if self._dated else None
        self._always_midnight = True

    def add(self, cells: pa.Array) -> None:
        self._nulls += cells.null_count
        if cells.null_count == len(cells):
            return
        if self._dated:
            self._add_dates(cells.drop_null().to_numpy(zero_copy_only=False))
        if self._values == {} and len(cells[:_GLANCE_ROWS].unique()) > MAX_VALUES + 1:
            self._values = None
        if self._values is not None:
            cells, rows = cells.drop_null().value_counts().flatten()
            self._values = _counted(self._values, cells, rows)
        if self._extremes is not None:
            self._extremes = _extremes(pa.concat_arrays([self._extremes, _extremes(cells)]))
            # The range of sentences tells nothing, and is the slowest to find.
            if _is_text(cells.type) and self._values is None and _are_phrases(self._extremes):
                self._extremes = None

    def _add_dates(self, moments: np.ndarray[Any, Any]) -> None:
        days = moments.astype("datetime64[D]", copy=False)
        if days is not moments and self._always_midnight:
            self._always_midnight = bool((days == moments).all())
        if self._months is None:
            return
        # Days first: they are few, and finding a day's month is the slow step.
        seen, rows = (part.to_numpy() for part in pc.value_counts(days.view("int64")).flatten())
        months = seen.view("datetime64[D]").astype("datetime64[M]").view("int64")
        totals = np.bincount(months - (first := int(months.min())), rows)
        self._months.update({first + int(n): int(totals[n]) for n in totals.nonzero()[0]})
        if len(self._months) > _MAX_MONTHS:
            self._months = None

    def profile(self) -> ColumnProfile:
        name, kind = self._field.name, self._field.type
        header = (self._field.metadata or {}).get(b"header", b"").decode()
        low, high = as_text(self._extremes) if self._extremes else (None, None)
        short = max(len(low or ""), len(high or "")) <= MAX_VALUE_CHARACTERS
        values = self._values
        return ColumnProfile(
            name=name,
            type=postgres_type(kind),
            header=header if header and header != name else None,
            nulls=self._nulls,
            distinct=None if values is None else len(values),
            min=low if short else None,
            max=high if short else None,
            values=None if values is None else dict(values.most_common()),
            months=self._months and {_month(m): self._months[m] for m in sorted(self._months)},
            always_midnight=self._always_midnight if low and pa.types.is_timestamp(kind) else None,
        )


def as_text(cells: pa.Array) -> list[str]:
    """Non-null cells as PostgreSQL prints them."""
    kind = cells.type
    if pa.types.is_decimal(kind):
        return [format(Decimal(cell), "f") for cell in cells.to_pylist()]
    if pa.types.is_timestamp(kind) and kind.tz:
        return [f"{text}+00" for text in as_text(cells.cast(pa.timestamp(kind.unit)))]
    texts: list[str] = cells.cast(pa.string()).to_pylist()
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return [_TRAILING_ZEROS.sub(r"\1", text) for text in texts]
    return [_SPECIAL_FLOATS.get(t, t) for t in texts] if pa.types.is_floating(kind) else texts


def _extremes(cells: pa.Array) -> pa.Array:
    both = pc.min_max(cells)
    return pa.concat_arrays([pa.repeat(both["min"], 1), pa.repeat(both["max"], 1)])


def _are_phrases(extremes: pa.Array) -> bool:
    return any(" " in text or len(text) > MAX_VALUE_CHARACTERS for text in extremes.to_pylist())


def _counted(values: Counter[str], seen: pa.Array, rows: pa.Array) -> Counter[str] | None:
    """The counts with these added, or None once the column is not few-valued."""
    if len(seen) > MAX_VALUES:
        return None
    texts = as_text(seen)
    for text, count in zip(texts, rows.to_pylist(), strict=True):
        values["0" if text == "-0" and _is_number(seen.type) else text] += count
    few = len(values) <= MAX_VALUES and max(map(len, texts)) <= MAX_VALUE_CHARACTERS
    return values if few else None


def _month(since_1970: int) -> str:
    return f"{1970 + since_1970 // 12:04}-{since_1970 % 12 + 1:02}"


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))
