"""A Parquet file, or a folder of parts, as one table."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sources.discovery import Source, current_files
from analytics_agent.sources.files import open_inside, sha256
from analytics_agent.sources.formats.parquet_metadata import Metadata
from analytics_agent.sources.formats.parquet_types import storable
from analytics_agent.sources.limits import (
    MAX_ROW_BYTES,
    PARQUET_EXPANSION,
    bad_file,
    check_columns,
    too_large,
)
from analytics_agent.sources.names import column_names
from analytics_agent.sources.notices import Notices
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.passes import Progress, named_field
from analytics_agent.sources.values.choices import choose
from analytics_agent.sources.values.columns import Column

_BATCH_BYTES = 4 << 20
_MAX_BATCH_ROWS = 32_768
_PROBE_ROWS = 16
_PADDED_KEYS = {"month", "day", "hour", "minute"}  # `month=01` is a number, not a code.
# These keep replaced and deleted rows in their folders, and only their logs know which.
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "../metadata": "Iceberg"}


class ParquetReader:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source, self._options = source, options
        self._folder = source.folder or source.files[0].parent
        self._files = current_files(source) or source.files

    def names(self) -> list[str]:
        with self._opened(self._files[0]) as (_, parquet):
            headers = Metadata(parquet, Notices()).schema.names
        keys = self._partition(self._files[0])
        return column_names([*headers, *(key for key in keys if key not in headers)])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        self._check_applies()
        stored = self._stored_schema(progress)
        keys = self._partition_columns(stored.names)
        headers = [*stored.names, *keys]
        check_columns(len(headers))
        names = column_names(headers)

        def finished(columns: list[pa.Array]) -> pa.RecordBatch:
            arrays = [
                storable(column, name, progress.notices)
                for column, name in zip(columns, names, strict=True)
            ]
            fields = map(named_field, names, headers, (array.type for array in arrays))
            return pa.record_batch(arrays, schema=pa.schema(fields))

        yield finished(
            [*(pa.nulls(0, t) for t in stored.types), *(key[:0] for key in keys.values())]
        )
        digests, expanded_bytes = [], 0
        packed_bytes = sum(path.stat().st_size for path in self._files)
        for at, path in enumerate(self._files):
            with self._opened(path) as (file, parquet):
                rows, row_bytes = 0, _row_bytes(parquet)
                PARQUET_EXPANSION.check(packed_bytes, row_bytes * parquet.metadata.num_rows)
                batch_rows = max(1, min(_MAX_BATCH_ROWS, _BATCH_BYTES // row_bytes))
                metadata = Metadata(parquet, progress.notices)
                for bare in parquet.iter_batches(batch_rows, use_threads=False):
                    batch = metadata.applied(bare, first_row=rows)
                    rows += len(batch)
                    progress.fraction = (at + rows / max(1, parquet.metadata.num_rows)) / len(
                        self._files
                    )
                    constants = [pa.repeat(key[at], len(batch)) for key in keys.values()]
                    plain = finished([*_conformed(batch, stored), *constants])
                    expanded_bytes += plain.nbytes
                    PARQUET_EXPANSION.check(packed_bytes, expanded_bytes)
                    yield plain
                digests.append(sha256(file))
        progress.fraction, progress.fingerprint = 1.0, self._fingerprint(digests)

    def _check_applies(self) -> None:
        if given := self._options.model_dump(exclude_defaults=True):
            message = f"Parquet states its own layout and types, so `{min(given)}` does not apply."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)
        for log, kind in _TABLE_LOGS.items() if self._source.folder else ():
            if (self._folder / log).is_dir() and (kind != "Iceberg" or self._folder.name == "data"):
                raise bad_file(
                    f"this {kind} table's parts may include deleted rows. Export it as Parquet."
                )

    @contextmanager
    def _opened(self, path: Path) -> Iterator[tuple[BinaryIO, pq.ParquetFile]]:
        with open_inside(self._source.root, path) as file:
            try:
                yield (
                    file,
                    pq.ParquetFile(
                        file,
                        buffer_size=1 << 18,
                        pre_buffer=False,
                        # In nanoseconds, Spark's year 9999 would wrap round to 1816.
                        coerce_int96_timestamp_unit="us",
                        page_checksum_verification=True,
                    ),
                )
            except (OSError, pa.ArrowException, UnicodeError) as error:
                part = f"its part `{self._name(path)}`" if self._source.folder else "it"
                cause = str(error).partition("\n")[0][:200].rstrip(".")
                raise bad_file(f"{part} is damaged or not Parquet ({cause}).") from error

    def _stored_schema(self, progress: Progress) -> pa.Schema:
        schemas: list[pa.Schema] = []
        for path in self._files:
            with self._opened(path) as (_, parquet):
                if (schema := Metadata(parquet, progress.notices).schema) not in schemas:
                    schemas.append(schema)
        if len(schemas) == 1:
            return schemas[0]
        if not set.intersection(*(set(schema.names) for schema in schemas)):
            raise bad_file("its parts have no column in common. Give each table its own folder.")
        try:
            united = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise bad_file(f"its parts disagree ({str(error)[:200]}).") from None
        for name in united.names:
            if any(name not in schema.names for schema in schemas):
                progress.notices.add("is NULL in the rows of the parts that lack it.", name)
        return united

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _partition(self, path: Path) -> dict[str, str]:
        """The `key=value` folders above a part."""
        pairs = (folder.split("=", 1) for folder in path.relative_to(self._folder).parts[:-1])
        return {unquote(key): unquote(value) for key, value in pairs}

    def _partition_columns(self, stored: list[str]) -> dict[str, pa.Array]:
        """Each key's value for each part, typed as a CSV column would be."""
        partitions = [self._partition(path) for path in self._files]
        columns = {}
        for key in dict.fromkeys(key for each in partitions for key in each if key not in stored):
            values = [each.get(key) or None for each in partitions]
            if key.lower() in _PADDED_KEYS:
                values = [value and re.sub(r"^0(\d)$", r"\1", value) for value in values]
            column = Column(key, key, ReadOptions(missing=["__HIVE_DEFAULT_PARTITION__"]), False)
            cells = column.see(pa.array(values, pa.string()), np.arange(len(values)))
            columns[key] = choose([column], ",")[0].convert(cells)
        return columns

    def _fingerprint(self, digests: list[str]) -> str:
        if not self._source.folder:
            return digests[0]
        lines = (f"{d}  {self._name(path)}\n" for d, path in zip(digests, self._files, strict=True))
        return hashlib.sha256("".join(lines).encode()).hexdigest()


def _row_bytes(parquet: pq.ParquetFile) -> int:
    """An estimate. The stated sizes count a repeated value once, so the first rows count too."""
    groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    row_bytes = max((each.total_byte_size // max(1, each.num_rows) for each in groups), default=0)
    if row_bytes > MAX_ROW_BYTES:
        raise too_large(f"its rows are longer than {MAX_ROW_BYTES >> 20} MB.")
    first = next(parquet.iter_batches(_PROBE_ROWS, use_threads=False), None)
    seen_bytes = sum(map(_plain_bytes, first.columns)) // len(first) if first else 0
    return int(max(row_bytes, seen_bytes, 8 * parquet.metadata.num_columns, 1))


def _plain_bytes(column: pa.Array) -> int:
    return int(
        (column.dictionary_decode() if pa.types.is_dictionary(column.type) else column).nbytes
    )


def _conformed(batch: pa.RecordBatch, schema: pa.Schema) -> list[pa.Array]:
    """A part's columns in the order and types of the whole table; a lossy cast raises."""
    if batch.schema == schema:
        return list(batch.columns)
    return [
        batch[field.name].cast(field.type)
        if field.name in batch.schema.names
        else pa.nulls(len(batch), field.type)
        for field in schema
    ]
