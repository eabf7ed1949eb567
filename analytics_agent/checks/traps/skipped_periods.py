"""`lag` takes the row before, which is not the month before where a month has no rows."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.aggregates import is_aggregated, ordering, partition
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import coverage
from analytics_agent.checks.query.kinds import Kind, kind
from analytics_agent.checks.query.lineage import definition, levels, origin
from analytics_agent.checks.query.periods import Bucket, admitted, conditions_of, grouped_periods
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.syntax import shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def skipped_periods(block: Block) -> Iterator[Suspicion]:
    for window in block.find(exp.Window):
        keys = [key.this for key in ordering(block, window)]
        periods = grouped_periods(block, keys) if _counts_rows(window, keys) else []
        if len(periods) != 1 or periods[0].cyclic or origin(Term(block, keys[0])):
            continue
        period = periods[0]
        if is_aggregated(definition(Term(block, keys[0])).block):
            empty = _empty(block, period)
            yield Suspicion(
                "PARTIAL_PERIOD",
                f"{shown(window.this)} steps by rows, and so jumps over any {period.unit} "
                f"without rows{f', such as {empty}' if empty else ''}.",
                f"LEFT JOIN to a generate_series of all {period.unit}s first.",
                measures(partial(_question, block, window, keys, period.unit), _effect),
                sure=empty is not None,
            )


def _counts_rows(window: exp.Window, keys: list[exp.Expr]) -> bool:
    if isinstance(window.this, exp.Lag | exp.Lead):
        # The previous period itself is fetched by those who check for gaps.
        return window.this.this not in keys
    frame = window.args.get("spec")
    by_rows = frame is not None and frame.text("kind").upper() == "ROWS"
    return by_rows and isinstance(window.args["spec"].args.get("start"), exp.Literal)


def _empty(block: Block, period: Bucket) -> str | None:
    covered = coverage(period.column.profile)
    allowed = admitted(period.column, conditions_of(levels(block)))
    if not covered or not allowed or period.unit not in calendar.MONTHS_IN:
        return None
    starts = calendar.starts(allowed & covered.present, period.unit)
    empty = (s for s in starts if not calendar.period(s, period.unit) & covered.present)
    return next((calendar.label(start, period.unit) for start in empty), None)


def _question(block: Block, window: exp.Window, keys: list[exp.Expr], unit: str) -> str:
    groups = ", ".join(map(sql, partition(block, window)))
    outputs = f"{_first_day(block, keys, unit)} AS day, ROW({groups})::text AS part"
    step = "3 months" if unit == "quarter" else f"1 {unit}"
    return f"""
        SELECT count(*) FILTER (WHERE previous + interval '{step}' < day), count(previous)
        FROM (SELECT day, lag(day) OVER (PARTITION BY part ORDER BY day) AS previous
              FROM ({over_rows(block, outputs, grouped=True)}) series) steps"""


def _first_day(block: Block, keys: list[exp.Expr], unit: str) -> str:
    first = sql(keys[0])
    if kind(Term(block, keys[0])) in (Kind.DATE, Kind.TIMESTAMP):
        return f"({first})::date"
    if len(keys) == 1 and unit == "quarter":
        return f"make_date(left({first}, 4)::int, right({first}, 1)::int * 3 - 2, 1)"
    if len(keys) == 1 and unit != "year":
        return f"to_date({first}, 'YYYY-MM-DD')"
    size = calendar.MONTHS_IN.get(unit, 1)
    month = f"(({sql(keys[1])})::int - 1) * {size} + 1" if len(keys) > 1 else "1"
    return f"make_date(({first})::int, {month}, 1)"


def _effect(row: Sequence[Any]) -> str | None:
    return f"{row[0]:,} of its {row[1]:,} steps jump over a gap." if row[0] else None
