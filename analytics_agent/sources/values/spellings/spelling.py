"""What every family of spellings has in common."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.options import ReadOptions

Family: TypeAlias = Literal["number", "date", "time", "boolean"]
Traits: TypeAlias = defaultdict[str, set[Any]]
"""What a column's values have shown so far, such as `scale: {0, 2}` or `unit: {"$"}`."""


@dataclass(frozen=True)
class Typing:
    type: pa.DataType | None
    """None if the values are better kept as text."""
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Spelling:
    family: Family
    variant: str
    """The value of the option, `decimal` or `date_order`, that asks for this spelling."""
    read: Callable[[pa.Array, Traits, ReadOptions], pa.Array]
    """Cells in a form that Arrow casts exactly, and null for those that do not fit."""
    typing: Callable[[Traits, ReadOptions], Typing]
    only_in: str = ""
    """For cells that could as well be something else, a pattern that the column's name must fit."""

    def suits(self, column_name: str) -> bool:
        return bool(re.search(self.only_in, column_name))


def matching(cells: pa.Array, pattern: str) -> pa.Array:
    """The cells that match as a whole, and null for the others."""
    matches = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return cells if matches.false_count == 0 else pc.if_else(matches, cells, None)


def is_empty(cells: pa.Array) -> bool:
    return bool(cells.null_count == len(cells))
