"""Exact counts of different rows, without a hash table that holds them all."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import pyarrow as pa

_FEW_ROWS = 10_000
_PART_ROWS = 100_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Digests = npt.NDArray[np.uint64]


def count_distinct(rows: pa.Table, columns: Sequence[str]) -> int:
    """Different combinations of these columns, in which NULL is a value.

    Equal rows have equal digests, so only rows that share a digest need comparing, and those
    can be compared a part at a time. A poor digest costs time, never exactness.
    """
    if len(columns) == 1:
        return len(rows[columns[0]].unique())
    rows = rows.select(columns)
    if rows.num_rows <= _FEW_ROWS:
        return _grouped(rows)
    digests = np.concatenate([_digests(batch) for batch in rows.to_batches()])
    ordered = np.sort(digests)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    # The top bits stand for the whole digest; a row that shares them by chance is compared too.
    is_shared = np.zeros(1 << 23, np.bool_)
    is_shared[repeated >> 41] = True
    tops = (digests >> 41).astype(np.int32)
    doubtful = is_shared[tops]
    part_count = 1 + int(doubtful.sum()) // _PART_ROWS
    parts = np.where(doubtful, tops % part_count, -1)
    compared = sum(_grouped(rows.filter(parts == part)) for part in range(part_count))
    return int((~doubtful).sum()) + compared


def _grouped(rows: pa.Table) -> int:
    return int(rows.group_by(rows.column_names, use_threads=False).aggregate([]).num_rows)


def _digests(batch: pa.RecordBatch) -> Digests:
    digests = np.zeros(len(batch), np.uint64)
    for cells in batch.columns:
        if cells.null_count == len(cells):
            words = np.zeros_like(digests)
        elif cells.null_count:
            words = np.where(np.array(cells.is_valid()), _words(cells), 0)
        else:
            words = _words(cells)
        digests = (digests ^ (digests >> 32) ^ words) * _MIXER
    return digests


def _words(cells: pa.Array) -> Digests:
    """Eight bytes that stand for each cell: a number's lowest, or a mix of a text's two ends."""
    start, stop = cells.offset, cells.offset + len(cells)
    if cells.type in (pa.string(), pa.binary()):
        _, offsets, data = cells.buffers()
        ends = np.frombuffer(offsets, np.int32)[start : stop + 1]
        padded = b"".join((data[ends[0] : ends[-1]], bytes(8)))
        at_each_byte = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
        starts, sizes = ends[:-1] - ends[0], np.diff(ends)
        beyond = (8 * np.maximum(8 - sizes, 0)).astype(np.uint64)
        first, last = at_each_byte[starts], at_each_byte[starts + np.maximum(sizes - 8, 0)]
        mixed: Digests = ((first << beyond) >> beyond) * _MIXER + ((last << beyond) >> beyond)
        return mixed
    if pa.types.is_boolean(cells.type) or len(cells.buffers()) != 2:
        return np.zeros(len(cells), np.uint64)
    size = cells.type.byte_width
    lowest = np.ndarray(stop, f"<u{min(size, 8)}", cells.buffers()[1], strides=size)
    return lowest[start:].astype(np.uint64)
