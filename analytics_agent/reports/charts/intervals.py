"""PostgreSQL's intervals, which a result holds as text, as numbers that a chart can draw."""

import json
import re

import pyarrow as pa
import pyarrow.compute as pc

_PART = re.compile(r"([-+]?\d+) (year|mon|day)|([-+]?)(\d+):(\d\d):([\d.]+)")
# As `extract(epoch …)` counts them.
_SECONDS = {"year": 31_557_600, "mon": 2_592_000, "day": 86_400}
_UNITS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


def with_intervals_as_numbers(table: pa.Table) -> pa.Table:
    """Each such column is in the largest unit that suits it, which its field's metadata names."""
    types = json.loads(table.schema.metadata[b"postgresql"])["types"]
    for index in (index for index, name in enumerate(types) if name == "interval"):
        seconds = pa.array(map(_seconds, table[index].to_pylist()), pa.float64())
        longest = pc.max(pc.abs(seconds)).as_py() or 0
        unit = next((unit for unit, size in _UNITS.items() if longest >= 2 * size), "seconds")
        field = pa.field(table.column_names[index], pa.float64(), metadata={"unit": unit})
        table = table.set_column(index, field, pc.divide(seconds, float(_UNITS[unit])))
    return table


def _seconds(interval: str | None) -> float | None:
    """None for NULL and for infinity."""
    parts = [
        int(count) * _SECONDS[unit]
        if unit
        else int(f"{sign}1") * (int(hours) * 3600 + int(minutes) * 60 + float(seconds))
        for count, unit, sign, hours, minutes, seconds in _PART.findall(interval or "")
    ]
    return sum(parts) if parts else None
