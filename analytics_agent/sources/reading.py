"""A source as typed Arrow batches."""

import hashlib
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sources.discovery import Source, stamp
from analytics_agent.sources.names import column_names
from analytics_agent.sources.options import ReadOptions

_TYPES = (
    (r"^-?(0|[1-9]\d{0,17})$", pa.int64()),
    (r"^-?(0|[1-9]\d{0,17})(\.\d\d?)?$", pa.decimal128(38, 2)),
    (r"^-?(0|[1-9]\d{0,14})(\.\d+)?$", pa.float64()),
    (r"^\d{4}-\d\d-\d\d$", pa.date32()),
    (r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$", pa.timestamp("us")),
)


class Retyped(Exception):
    """The batches so far are void: discard them, and call `batches()` again."""


class Reading:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.stamp = stamp(source) or ""
        self.notices: list[str] = []
        self.fraction_read = 0.0
        try:
            data = source.files[0].read_bytes()
            table = _parse(source, pa.py_buffer(data))
        except (OSError, pa.ArrowException) as error:
            raise AnalyticsError(Code.BAD_FILE, f"{source.path}: {error}") from error
        self.fingerprint = hashlib.sha256(data).hexdigest()
        self.schema = pa.schema(
            pa.field(name, field.type, metadata={"header": field.name})
            for name, field in zip(column_names(table.column_names), table.schema, strict=True)
        )
        self._table = pa.table(table.columns, schema=self.schema)

    def batches(self) -> Iterator[pa.RecordBatch]:
        yield from self._table.to_batches()
        self.fraction_read = 1.0


def read(source: Source, options: ReadOptions) -> Reading:
    return Reading(source, options)


def peek(source: Source, options: ReadOptions) -> list[str]:
    return list(read(source, options).schema.names)


def _parse(source: Source, data: pa.Buffer) -> pa.Table:
    if source.format != "text":
        return pyarrow.parquet.ParquetFile(data).read()
    parsing = pyarrow.csv.ParseOptions(newlines_in_values=True)
    names = pyarrow.csv.open_csv(data, parse_options=parsing).schema.names
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
    )
    table = pyarrow.csv.read_csv(data, parse_options=parsing, convert_options=as_text)
    return pa.table([_typed(cells) for cells in table.columns], names=names)


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    for pattern, arrow_type in _TYPES:
        if pc.all(pc.match_substring_regex(cells, pattern)).as_py():
            return cells.cast(arrow_type)
    return cells
