"""What each column of a result means to a chart, and the rows as Vega-Lite reads them."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.reports.column_names import heading, is_label, is_year

Role: TypeAlias = Literal["time", "year", "measure", "category"]

_VEGA_TYPES = {"time": "temporal", "year": "ordinal", "measure": "quantitative"}


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray
    role: Role
    unit: str = ""

    @property
    def title(self) -> str:
        return heading(self.name) + (f" ({self.unit})" if self.unit else "")

    @cached_property
    def extent(self) -> tuple[float, float]:
        return pc.min(self._numbers).as_py() or 0, pc.max(self._numbers).as_py() or 0

    @cached_property
    def decimals(self) -> int:
        """The fewest that show every value; at most two, or four digits of the largest."""
        largest = max(map(abs, self.extent)) or 1
        most = min(20, max(2, 3 - math.floor(math.log10(largest))))
        for count in range(most):
            if pc.all(pc.equal(pc.round(self._numbers, count), self._numbers)).as_py():
                return count
        return most

    @cached_property
    def is_stepped(self) -> bool:
        """Whole numbers on an even scale with few gaps, as scores, hours and buckets are."""
        if self.role != "measure" or self.decimals:
            return False
        low, high = self.extent
        values = pc.unique(self._numbers).drop_null().to_pylist()
        return high - low < 3 * len(values) * math.gcd(*(int(one - low) for one in values))

    @property
    def _numbers(self) -> pa.ChunkedArray:
        return _drawable(self.cells.cast(pa.float64(), safe=False))

    @cached_property
    def distinct(self) -> int:
        return int(pc.count_distinct(self.cells, mode="all").as_py())

    @property
    def field(self) -> str:
        """Vega-Lite reads a dot or a bracket as a path into a nested object."""
        return re.sub(r"""([.\[\]'"])""", r"\\\1", self.name)

    @property
    def datum(self) -> str:
        """Its cell, in a Vega expression."""
        return f"datum[{json.dumps(self.name)}]"

    @property
    def vega_type(self) -> str:
        return _VEGA_TYPES.get(self.role, "nominal")


def columns_of(table: pa.Table) -> list[Column]:
    units = ((field.metadata or {}).get(b"unit", b"").decode() for field in table.schema)
    columns = zip(_names(table), map(_with_dates, table.columns), units, strict=True)
    return [Column(name, cells, _role(name, cells), unit) for name, cells, unit in columns]


def rows_of(table: pa.Table) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = pa.table(
        [_drawable(cells) for cells in table.columns], _names(table)
    ).to_pylist()
    return rows


def _names(table: pa.Table) -> list[str]:
    """No escape gets a backslash through Vega-Lite's field names, so a look-alike stands in."""
    return [name.replace("\\", "∖") for name in table.column_names]


def _with_dates(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """`to_char(day, 'YYYY-MM')` is how months are often asked for."""
    if cells.type == pa.string():
        with suppress(pa.ArrowInvalid):
            return pc.replace_substring_regex(cells, r"^(\d{4}-\d\d)$", r"\1-01").cast(pa.date32())
    return cells


def _role(name: str, cells: pa.ChunkedArray) -> Role:
    if pa.types.is_temporal(cells.type):
        return "time"
    if cells.type in (pa.string(), pa.bool_()) or is_label(name):
        return "category"
    if is_year(name) and pc.all(pc.greater(cells, 1000)).as_py():
        return "year" if pc.all(pc.less(cells, 3000)).as_py() else "measure"
    return "measure"


def _drawable(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(cells.type):
        return pc.if_else(pc.is_finite(cells), cells, None)
    if pa.types.is_timestamp(cells.type):
        return pc.strftime(cells.cast(pa.timestamp("ms"), safe=False), "%Y-%m-%dT%H:%M:%SZ")
    if pa.types.is_date(cells.type):
        return cells.cast(pa.string())
    if pa.types.is_integer(cells.type):
        # JavaScript would round two long ids to one number.
        longest = pc.max(pc.abs(cells.cast(pa.float64(), safe=False))).as_py() or 0
        return cells.cast(pa.string()) if longest > 2**53 else cells
    if cells.type == pa.string():  # XML cannot hold these
        return pc.replace_substring_regex(
            cells, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", " "
        )
    return cells
