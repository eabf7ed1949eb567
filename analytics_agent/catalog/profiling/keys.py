"""Which columns could be a table's key. Its first rows refute; PostgreSQL confirms."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.catalog.naming import ColumnName, Ownership, read_names
from analytics_agent.catalog.profiling.distinct import count_distinct
from analytics_agent.catalog.profiling.profiler import SAMPLE_ROWS
from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.catalog.words import stems

_MAX_KEY_BYTES = 200
_MAX_SINGLES = 8
_MAX_PARTS = 7
_MAX_COMBINATIONS = 24
_UNLIKELY_COLLISIONS = 5
"""Unique by design, not by luck, if chance alone would have given this many repeats."""

_COUNTERS = frozenset(
    stems(
        "seq sequence sequential line position version revision rank step index item round lap "
        "year quarter month week day hour period season"
    )
)


def key_candidates(profile: TableProfile, rows: pa.Table) -> Iterator[tuple[str, ...]]:
    """Keys that hold on these rows, likeliest first."""
    if not profile.row_count:
        return
    usable = [
        (column, name)
        for column, name in zip(profile.columns, read_names(profile), strict=True)
        if not column.nulls and _can_identify(column, name, column is profile.columns[0])
    ]
    yield from _singles(profile, usable, rows)
    if not profile.duplicate_rows:
        yield from _composites(usable, rows)


def _can_identify(column: ColumnProfile, name: ColumnName, is_first: bool) -> bool:
    if column.family != "number":
        return column.family is not None
    return name.is_id or (column.type == "bigint" and (is_first or _counts(name)))


def _counts(name: ColumnName) -> bool:
    return name.words[-1] in _COUNTERS


def _singles(
    profile: TableProfile, usable: list[tuple[ColumnProfile, ColumnName]], rows: pa.Table
) -> Iterator[tuple[str, ...]]:
    named = [
        (column, name) for column, name in usable if name.is_id or column is profile.columns[0]
    ]
    named.sort(key=lambda pair: not (pair[1].is_id and pair[1].ownership == Ownership.WHOLLY))
    for column, _ in named[:_MAX_SINGLES]:
        if column.distinct is None:
            unique = count_distinct(rows, [column.name]) == rows.num_rows
        else:
            unique = column.distinct == profile.row_count
        if unique and _is_short(rows, column):
            yield (column.name,)


def _composites(
    usable: list[tuple[ColumnProfile, ColumnName]], rows: pa.Table
) -> Iterator[tuple[str, ...]]:
    sample = rows[:SAMPLE_ROWS]
    structural = {c.name for c, name in usable if name.is_id or _counts(name)}
    dated = {column.name for column, _ in usable if column.family == "time"}
    likeliest = sorted(usable, key=lambda pair: pair[0].name not in structural | dated)
    parts = [c for c, _ in likeliest[:_MAX_PARTS] if c.distinct != 1 and _is_short(sample, c)]
    # The first rows of a sorted file may hold one year only, so prefer the count of the whole.
    distinct = {c.name: c.distinct or count_distinct(sample, [c.name]) for c in parts}
    names = [c.name for c, _ in usable if c.name in distinct and distinct[c.name] != rows.num_rows]

    def room(key: tuple[str, ...]) -> int:
        return math.prod(distinct[name] for name in key)

    def is_plausible(key: tuple[str, ...]) -> bool:
        if room(key) < sample.num_rows:
            return False
        if (structural | dated).issuperset(key):
            return True
        by_design = sample.num_rows**2 / (2 * room(key)) >= _UNLIKELY_COLLISIONS
        return by_design and all(distinct[name] <= rows.num_rows / 2 for name in key)

    keys = [key for size in (2, 3, 4) for key in combinations(names, size) if is_plausible(key)]
    keys.sort(key=lambda key: (len(key), len(set(key) - structural), room(key)))
    for key in islice(keys, _MAX_COMBINATIONS):
        if all(count_distinct(part, key) == part.num_rows for part in (sample[:5000], rows)):
            yield key


def _is_short(rows: pa.Table, column: ColumnProfile) -> bool:
    if column.family != "text":
        return True
    return bool(pc.max(pc.binary_length(rows[column.name])).as_py() <= _MAX_KEY_BYTES)
