"""What a Parquet file says only in its metadata, and Arrow would hand over as bare storage."""

import struct
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field, ValidationError

from analytics_agent.sources.notices import Notices

# pandas counts periods from 1970. Each is so many of a numpy unit.
_PERIODS = {"D": (1, "D"), "M": (1, "M"), "Q-DEC": (3, "M"), "Y-DEC": (1, "Y"), "A-DEC": (1, "Y")}
_Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class _Range(BaseModel):
    name: str | int | None
    start: _Int64
    stop: _Int64
    step: _Int64


class _Column(BaseModel):
    field_name: str | None = None
    numpy_type: str = ""


class _Pandas(BaseModel):
    index_columns: list[str | _Range] = []
    columns: list[_Column] = []


class Metadata:
    def __init__(self, parquet: pq.ParquetFile, notices: Notices) -> None:
        self._notices = notices
        stored = parquet.schema_arrow
        try:
            pandas = _Pandas.model_validate_json((stored.metadata or {}).get(b"pandas", b"{}"))
        except ValidationError:
            pandas = _Pandas()
        self._periods = {
            column.field_name: column.numpy_type.removeprefix("period[").removesuffix("]")
            for column in pandas.columns
            if column.numpy_type.startswith("period[")
        }
        self._intervals = {
            column.path for column in parquet.schema if column.converted_type == "INTERVAL"
        }
        # An index of evenly spaced numbers, such as years, is stored as its ends alone.
        self._indexes = {
            str(index.name): index
            for index in pandas.index_columns
            if isinstance(index, _Range) and index.name not in (None, *stored.names)
            if index.start + index.step * parquet.metadata.num_rows == index.stop
        }
        self.schema: pa.Schema = stored
        if self._periods or self._intervals or self._indexes:
            nothing = pa.record_batch([pa.nulls(0, kind) for kind in stored.types], schema=stored)
            self.schema = self.applied(nothing, 0).schema

    def applied(self, batch: pa.RecordBatch, first_row: int) -> pa.RecordBatch:
        for at, name in enumerate(batch.schema.names):
            if name in self._periods:
                batch = batch.set_column(at, name, self._first_days(batch.column(at), name))
            elif name in self._intervals:
                self._notices.add("intervals are held as text; cast them with `::interval`.", name)
                texts = [cell and _interval(cell) for cell in batch.column(at).to_pylist()]
                batch = batch.set_column(at, name, pa.array(texts, pa.string()))
        for name, index in self._indexes.items():
            rows = np.arange(first_row, first_row + len(batch))
            batch = batch.append_column(name, pa.array(index.start + index.step * rows))
        return batch

    def _first_days(self, periods: pa.Array, name: str) -> pa.Array:
        counts, frequency = periods.cast(pa.int64()), self._periods[name]
        if frequency not in _PERIODS:
            self._notices.add(f"counts pandas periods of `{frequency[:20]}` from 1970.", name)
            return counts
        self._notices.add("each period was read as its first day.", name)
        size, unit = _PERIODS[frequency]
        starts = (np.array(counts.fill_null(0)) * size).astype(f"datetime64[{unit}]")
        return pa.array(starts.astype("datetime64[D]"), mask=np.array(counts.is_null()))


def _interval(stored: bytes) -> str:
    months, days, milliseconds = struct.unpack("<3I", stored)
    return f"{months} months {days} days {milliseconds / 1000:.3f} seconds"
