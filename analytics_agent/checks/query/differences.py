"""How the results of two versions of a statement differ, in words and with both figures."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from sqlglot import exp

from analytics_agent.checks.query.aggregates import AGGREGATES
from analytics_agent.checks.query.blocks import Query, Term
from analytics_agent.checks.query.kinds import NUMBERS, Kind, kind_named
from analytics_agent.checks.query.lineage import ancestry
from analytics_agent.checks.query.rewrites import Undecided
from analytics_agent.checks.query.syntax import shortened, walk
from analytics_agent.gateway.results import Result

Row: TypeAlias = Sequence[Any]

_NOISE = 1e-9
_COMPUTED = (*AGGREGATES, exp.Window, exp.Div, exp.Query)


def as_number(cell: Any) -> float | None:
    try:
        value = float(cell)
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) and not isinstance(cell, bool) else None


def figure(cell: Any) -> str:
    """A measure as a message shows it."""
    value = as_number(cell)
    if value is None:
        return label([cell])
    if abs(value) < 100 and not value.is_integer():
        return f"{value:.4g}"
    return f"{value:,.2f}".removesuffix(".00")


def label(cells: Row) -> str:
    shown = ("NULL" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in cells)
    return shortened(", ".join(shown))


def difference(query: Query, before: Result, after: Result, by: float) -> str | None:
    by = max(by, _NOISE)
    sizes = f"the result has {after.row_count:,} rows instead of {before.row_count:,}"
    resized = abs(after.row_count - before.row_count) > by * before.row_count
    if before.truncated or after.truncated:
        if resized:
            return sizes
        raise Undecided("its result is too large to compare")
    figures = _figure_columns(query, before)
    labels = [at for at in range(len(before.columns)) if at not in figures]
    old, new = (_keyed(result.rows, labels, figures) for result in (before, after))
    if moved := _largest_move(before.columns, figures, old, new, by):
        return moved
    lost, gained = [key for key in old if key not in new], [key for key in new if key not in old]
    if max(len(lost), len(gained)) <= by * len(old):
        return None
    if lost and gained and not resized:
        return f"it shows ({label(new[gained[0]])}) instead of ({label(old[lost[0]])})"
    example = new[gained[0]] if gained else old[lost[0]]
    return f"{sizes}, {'with' if gained else 'without'} ({label(example)})"


def _figure_columns(query: Query, result: Result) -> list[int]:
    """The columns that measure; the others say which row it is."""
    block = query.arms[0]
    outputs = block.outputs if len(block.outputs) == len(result.columns) else []
    found = []
    for at, type_name in enumerate(result.types):
        if kind_named(type_name) in (*NUMBERS, Kind.INTERVAL):
            terms = [Term(block, output.node) for output in outputs[at : at + 1]]
            terms += [d for term in terms[:1] for ref in ancestry(term) for d in ref.definitions()]
            computed = any(isinstance(n, _COMPUTED) for term in terms for n in walk(term.node))
            if computed or len(result.columns) == 1:
                found.append(at)
    return found


def _keyed(rows: list[list[Any]], labels: list[int], figures: list[int]) -> dict[Row, Row]:
    """Rows by their labels, and by their order of size among those with the same labels."""
    seen: Counter[Row] = Counter()
    keyed: dict[Row, Row] = {}
    for row in sorted(rows, key=lambda row: [-(as_number(row[at]) or 0) for at in figures]):
        key = tuple(row[at] for at in labels)
        keyed[*key, seen[key]] = row
        seen[key] += 1
    return keyed


def _largest_move(
    names: list[str], figures: list[int], old: dict[Row, Row], new: dict[Row, Row], by: float
) -> str | None:
    shared = [key for key in old if key in new]
    moves = []
    for at in figures if shared else ():
        gaps = [_gap(old[key][at], new[key][at]) for key in shared]
        size = sum(abs(as_number(old[key][at]) or 0) for key in shared)
        share = sum(gaps) / size if size else math.inf if any(gaps) else 0
        moves.append((share, -at, shared[gaps.index(max(gaps))]))
    share, at, key = max(moves, key=lambda move: move[:2], default=(0, 0, ()))
    if share <= by:
        return None
    name = "the result" if names[-at] == "?column?" else f"`{names[-at]}`"
    where = f" for {label(key[:-1])}" if key[:-1] else ""
    was, now = old[key][-at], new[key][-at]
    was, now = (was, now) if figure(was) == figure(now) else (figure(was), figure(now))
    return f"{name}{where} is {now} instead of {was}"


def _gap(was: Any, now: Any) -> float:
    a, b = as_number(was), as_number(now)
    if a is None or b is None:
        return 0 if was == now else abs(a or b or 1)
    return abs(a - b)
