"""A whole result as a Parquet file.

Booleans, integers and floats have Parquet's types. Every other column is PostgreSQL's own text,
which alone is exact for any `numeric` or date. The file's metadata has the names and types.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from analytics_agent.gateway.cells import NULL, exact_float, exact_integer, unescaped
from analytics_agent.gateway.results import Cell, Result

_STORED = {
    "boolean": pa.bool_(),
    **dict.fromkeys(["smallint", "integer", "bigint"], pa.int64()),
    **dict.fromkeys(["real", "double precision"], pa.float64()),
}
_COMPUTABLE = {
    "numeric": pa.float64(),
    "date": pa.date32(),
    "timestamp without time zone": pa.timestamp("us"),
    "timestamp with time zone": pa.timestamp("us", "UTC"),
}


def schema_of(columns: Sequence[str], types: Sequence[str]) -> pa.Schema:
    names: dict[str, None] = {}
    for column in columns:  # a query may repeat a name, and a DataFrame or a chart may not
        name, copy = column, 1
        while name in names:
            name = f"{column}_{(copy := copy + 1)}"
        names[name] = None
    fields = zip(names, (_STORED.get(name, pa.string()) for name in types), strict=True)
    return pa.schema(fields, {"postgresql": json.dumps({"columns": columns, "types": types})})


class Writer:
    def __init__(self, path: Path, columns: Sequence[str], types: Sequence[str]) -> None:
        self._schema = schema_of(columns, types)
        self._file = pq.ParquetWriter(
            path, self._schema, compression="snappy", use_dictionary=False, write_statistics=False
        )

    def write(self, lines: bytes) -> None:
        """Add rows in COPY's text format."""
        table = pyarrow.csv.read_csv(
            pa.BufferReader(b"\n" + lines),  # or Arrow would take a leading U+FEFF for a BOM
            pyarrow.csv.ReadOptions(
                column_names=self._schema.names,
                skip_rows=1,
                block_size=len(lines) + 2,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=self._schema,
                null_values=[NULL],
                strings_can_be_null=True,
                true_values=["t"],
                false_values=["f"],
            ),
        )
        columns = map(_unescaped, table.columns) if b"\\" in lines else table.columns
        self._file.write_table(pa.table(list(columns), schema=self._schema))

    def close(self) -> None:
        self._file.close()


def write(path: Path, result: Result) -> None:
    pq.write_table(_stored(result), path)


def read(path: Path, offset: int = 0, limit: int | None = None) -> Result:
    """Rows as exact cells; only the row groups that hold them are read."""
    with pq.ParquetFile(path) as file:
        total = file.metadata.num_rows
        end = total if limit is None else min(total, offset + limit)
        rows, start = [], 0
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).num_rows
            if start < end and offset < start + size:
                first = max(offset - start, 0)
                rows += _rows(file.read_row_group(group).slice(first, end - start - first))
            start += size
        shape = json.loads(file.schema_arrow.metadata[b"postgresql"])
    return Result.model_construct(**shape, rows=rows, row_count=total, truncated=len(rows) < total)


def batches(path: Path) -> Iterator[list[list[Cell]]]:
    """Every row as exact cells, in flat memory."""
    with pq.ParquetFile(path) as file:
        yield from map(_rows, file.iter_batches(8192))


def computable(source: Result | Path) -> pa.Table:
    """With numbers and dates in Arrow's types. A column that holds `infinity` dates stays text."""
    table = _whole(source)
    for index, name in enumerate(json.loads(table.schema.metadata[b"postgresql"])["types"]):
        if name in _COMPUTABLE:
            with suppress(pa.ArrowInvalid):
                typed = table.column(index).cast(_COMPUTABLE[name])
                table = table.set_column(index, table.column_names[index], typed)
    return table


def ordered(
    source: Result | Path, column: int, descending: bool, offset: int, limit: int
) -> list[list[Cell]]:
    """A page of the rows in the order of one column, NULLs last."""
    keys = computable(source).column(column)
    order = pc.array_sort_indices(keys, order="descending" if descending else "ascending")
    return _rows(_whole(source).take(order[offset : offset + limit]))


def _whole(source: Result | Path) -> pa.Table:
    return pq.read_table(source) if isinstance(source, Path) else _stored(source)


def _stored(result: Result) -> pa.Table:
    schema = schema_of(result.columns, result.types)
    convert = {pa.int64(): int, pa.float64(): float, pa.bool_(): bool, pa.string(): str}
    columns = []
    for index, kind in enumerate(schema.types):
        cells, exact = (row[index] for row in result.rows), convert[kind]
        columns.append(pa.array([None if cell is None else exact(cell) for cell in cells], kind))
    return pa.table(columns, schema=schema)


def _rows(table: pa.Table | pa.RecordBatch) -> list[list[Cell]]:
    columns = []
    for column in table.columns:
        cells = column.to_pylist()
        if exact := {pa.int64(): exact_integer, pa.float64(): exact_float}.get(column.type):
            cells = [None if cell is None else exact(cell) for cell in cells]
        columns.append(cells)
    return list(map(list, zip(*columns, strict=True)))


def _unescaped(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if column.type != pa.string():
        return column
    cells = column.combine_chunks()
    escaped = pc.match_substring(cells, "\\").fill_null(False)
    plain = [unescaped(cell) for cell in cells.filter(escaped).to_pylist()]
    return pc.replace_with_mask(cells, escaped, pa.array(plain, pa.string())) if plain else cells
