"""Words for a total, and the rows among the data that add up the group above them."""

from collections import defaultdict

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import Grid, flags, may_hold
from analytics_agent.sources.layout.head import Layout
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings import numbers

TOTAL_WORDS = (
    "(?:sub-?)?tota(?:ls?|le|ux|al)|sum|(?:zwischen)?summe|gesamt(?:summe|ergebnis)?|insgesamt"
    "|somme|suma|soma|totaal|razem|итого|всего|合计|总计|合計"
)
ROUNDING = 1e-3
"""How far a printed total may lie from the sum of the printed rows."""

_TOTAL_LABEL = (
    rf"(?i)(?:^|\s)(?:{TOTAL_WORDS}):?\s*$|^\s*(?:(?:sub-?)?total|summe|итого):?\s"
    r"|^(?:all|overall)(?: \w+s)?$"
)
# One of these is in each such label, and none is in a column of hashes or numeric codes.
_IN_EVERY_LABEL = "lLmMtTиИвВ计計".encode()


def named_as_totals(grid: Grid, layout: Layout) -> npt.NDArray[np.bool_]:
    """Whose label starts or ends with a word for total, or is like `All ages`."""
    for column in layout.columns_of("text")[:1]:
        if not may_hold(grid.columns[column], _IN_EVERY_LABEL):
            break
        distinct = grid.columns[column].unique()
        if len(found := distinct.filter(pc.match_substring_regex(distinct, _TOTAL_LABEL))):
            return flags(pc.is_in(grid.columns[column], found))
    return np.zeros(len(grid), np.bool_)


def amounts(cells: pa.Array, options: ReadOptions) -> npt.NDArray[np.float64]:
    """A line of numbers for each decimal mark; zero where a cell is none."""
    cells = pc.utf8_trim_whitespace(cells)
    readings = (each.read(cells, defaultdict(set), options) for each in numbers.SPELLINGS)
    return np.array([each.cast(pa.float64()).fill_null(0) for each in readings])


def subtotals(grid: Grid, layout: Layout, options: ReadOptions) -> npt.NDArray[np.int64]:
    """Their lines. A `Total` that is a category like the others, as in statistics, is data."""
    named = named_as_totals(grid, layout)
    at = np.flatnonzero(named[1:] & ~named[:-1]) + 1
    at = at[_stand_apart(grid, layout, named, at)] if len(at) else at
    if not len(at):
        return at
    group: npt.NDArray[np.int64] = np.cumsum(named) - named
    sums = filled = np.zeros(len(at), np.int64)
    for column in layout.columns_of("number"):
        readings = amounts(grid.columns[column], options)
        own = readings[:, at]
        above = [np.bincount(group, np.where(named, 0, each))[group[at]] for each in readings]
        sums = sums + (np.isclose(own, above, rtol=ROUNDING, atol=0) & (own != 0)).any(axis=0)
        filled = filled + own.any(axis=0)
    # A sum may stand beside an average or a share.
    return grid.lines[at[(sums > 0) & (2 * sums >= filled)]]


def _stand_apart(
    grid: Grid, layout: Layout, named: npt.NDArray[np.bool_], at: npt.NDArray[np.int64]
) -> npt.NDArray[np.bool_]:
    """Which are called a subtotal, name the group above, or lack a cell that all data has."""
    labels = pc.utf8_lower(grid.columns[layout.columns_of("text")[0]])
    pairs = zip(labels.take(at).to_pylist(), labels.take(at - 1).to_pylist(), strict=True)
    apart = np.array(
        [
            own.startswith(("subtot", "sub-tot", "zwischen")) or f" {above} " in f" {own} "
            for own, above in pairs
        ]
    )
    for column in layout.columns_of("text", "date"):
        empty = flags(grid.columns[column].is_null())
        if not (empty & ~named).any():
            apart |= empty[at]
    return apart
