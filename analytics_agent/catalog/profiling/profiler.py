"""A table's profile, taken from its batches as they stream into PostgreSQL.

Counts that need every value at once (distinct values, duplicate rows) are taken here while the
table fits a fixed budget. For a larger one they stay unknown until `counts.py` asks PostgreSQL.
"""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.catalog.naming import read_names
from analytics_agent.catalog.profiling.counts import uncounted_columns
from analytics_agent.catalog.profiling.distinct import count_distinct
from analytics_agent.catalog.profiling.tally import Tally
from analytics_agent.catalog.records import TableProfile

MAX_KEPT_BYTES = 80 * 2**20
SAMPLE_ROWS = 50_000
_COMMON_VALUES = 1_000
_COMMON_CHARACTERS = 40
_COMMON_COLUMNS = 20


class Profiler:
    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self._tallies = [Tally(field) for field in schema]
        self._rows = 0
        self._bytes = 0
        self._kept: list[pa.RecordBatch] = []

    def watch(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for tally, cells in zip(self._tallies, batch.columns, strict=True):
                tally.add(cells)
            self._rows += batch.num_rows
            if self._bytes <= MAX_KEPT_BYTES:
                self._keep(batch)
            yield batch

    def _keep(self, batch: pa.RecordBatch) -> None:
        self._kept.append(batch)
        self._bytes += batch.nbytes
        if self._bytes > MAX_KEPT_BYTES:
            self._kept = pa.Table.from_batches(self._kept)[:SAMPLE_ROWS].to_batches()

    def kept_rows(self) -> pa.Table:
        """Every row of a table within the budget, else its first rows."""
        rows = pa.Table.from_batches(self._kept, self.schema)
        # Arrow cannot group by uuid or json, only by the bytes behind them.
        plain = [f.with_type(getattr(f.type, "storage_type", f.type)) for f in self.schema]
        return rows.cast(pa.schema(plain))

    def profile(self, table: str, source_id: str) -> TableProfile:
        """Without its key, which `keys.py` finds."""
        columns = tuple(tally.profile() for tally in self._tallies)
        profile = TableProfile(
            table=table, source_id=source_id, row_count=self._rows, columns=columns
        )
        rows = self.kept_rows()
        if rows.num_rows == self._rows:
            profile = _with_counts(profile, rows)
        return _with_common_values(profile, rows[:SAMPLE_ROWS])


def _with_counts(profile: TableProfile, rows: pa.Table) -> TableProfile:
    wanted = {column.name for column in uncounted_columns(profile)}
    first = profile.columns[0]
    if first.distinct is None and first.family is not None:
        wanted.add(first.name)
    profile = profile.with_distinct(
        {name: count_distinct(rows, [name]) - bool(rows[name].null_count) for name in wanted}
    )
    if any(column.distinct == profile.row_count for column in profile.columns):
        return profile.model_copy(update={"duplicate_rows": 0})
    duplicates = profile.row_count - count_distinct(rows, rows.column_names)
    return profile.model_copy(update={"duplicate_rows": duplicates})


def _with_common_values(profile: TableProfile, sample: pa.Table) -> TableProfile:
    wanted = [
        column.name
        for column, name in zip(profile.columns, read_names(profile), strict=True)
        if column.family == "text" and column.values is None and not name.is_id
    ]
    common = {name: {"common": _common(sample[name])} for name in wanted[:_COMMON_COLUMNS]}
    return profile.with_columns(common)


def _common(cells: pa.ChunkedArray) -> tuple[str, ...]:
    short = cells.filter(pc.less_equal(pc.binary_length(cells), _COMMON_CHARACTERS))
    if len(short) < 0.8 * (len(cells) - cells.null_count):  # sentences, not names
        return ()
    seen, rows = short.value_counts().flatten()
    return tuple(seen.take(pc.array_sort_indices(rows, "descending")[:_COMMON_VALUES]).to_pylist())
