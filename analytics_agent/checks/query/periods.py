"""The calendar in a query: the periods that it groups by, and the days that it lets through."""

import operator
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import reduce
from typing import NamedTuple

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.calendar import ALWAYS, DAYS_IN, MONTHS_IN, Days
from analytics_agent.checks.query.kinds import TIMES
from analytics_agent.checks.query.lineage import Origin, definition, origin, origins, value_of
from analytics_agent.checks.query.syntax import (
    bare,
    branches,
    comparisons,
    number,
    operands,
    string,
    uncast,
    walk,
)

NOW = (exp.CurrentDate, exp.CurrentTimestamp, exp.Localtimestamp)
_TESTS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# The finest unit that a format of `to_char` shows, as sqlglot spells it.
_FORMATS = (("day", "%-?[dj]"), ("week", "%[UVW]|IW|WW"), ("month", "%-?[mbB]|(?i:mon)"))
_STEP = re.compile(r"([+-]?\d{1,4})(?:(year|month|week|day)s?|$)")


class Bucket(NamedTuple):
    """A date column, taken to a unit of the calendar."""

    column: Origin
    unit: str
    date: Term
    """The column as the expression names it."""
    cyclic: bool = False
    """Whether the year is left out, as by `extract(month …)`."""


def bucket(term: Term) -> Bucket | None:
    term = definition(term, uncast)
    node = term.node
    if (column := origin(term)) and column.kind in TIMES:
        return Bucket(column, "day", term)
    subject = node.expression if isinstance(node, exp.Extract) else node.this
    unit, cyclic = _unit(node)
    inner = bucket(term.at(subject)) if unit in (*MONTHS_IN, *DAYS_IN) else None
    if not inner or (cyclic and unit not in MONTHS_IN):
        return None
    return inner if unit == "day" else inner._replace(unit=unit, cyclic=cyclic)


def _unit(node: exp.Expr) -> tuple[str, bool]:
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        return node.text("unit").lower(), False
    if isinstance(node, exp.Extract):
        return node.name.lower(), node.name.lower() != "year"
    if isinstance(node, exp.Left | exp.Substring):
        length = number(node.args.get("length") or node.expression)
        leading = number(node.args.get("start")) in (None, 1)
        return {4: "year", 7: "month"}.get(int(length or 0) if leading else 0, ""), False
    if isinstance(node, exp.TimeToStr):
        pattern = node.text("format")
        dated = bool(re.search("%[YyG]|IYYY", pattern))
        units = (*_FORMATS, ("quarter", "Q"), ("year", "%[Yy]"))
        return next((unit for unit, mark in units if re.search(mark, pattern)), ""), not dated
    return ("day" if isinstance(node, exp.Date) else ""), False


def grouped_periods(block: Block, keys: Iterable[exp.Expr]) -> list[Bucket]:
    """The finest period of each date column among keys; a year makes its months real ones."""
    parts = (part for key in keys for part in _pieces(Term(block, key)))
    found = [one for part in parts if (one := bucket(part))]
    finest = {}
    for one in sorted(found, key=lambda one: -MONTHS_IN.get(one.unit, 0)):
        dated = any(not other.cyclic and other.column.ref == one.column.ref for other in found)
        finest[one.column.ref] = one._replace(cyclic=not dated)
    return list(finest.values())


def _pieces(key: Term) -> Iterable[Term]:
    """A label such as `year || '-Q' || quarter` groups by each of its pieces."""
    key = definition(key, uncast)
    joined = isinstance(key.node, exp.Concat)
    return map(key.at, key.node.expressions if joined else operands(key.node, exp.DPipe))


def labelled_days(key: Term) -> list[tuple[Origin, Days]]:
    """The days under each label, if a key is a CASE that reads one date column and no other."""
    block, case = definition(key, uncast)
    if not isinstance(case, exp.Case) or len(read := origins(key)) != 1:
        return []
    column = read[0]
    labels: dict[exp.Expr, Days] = {}
    left = ALWAYS
    for branch, label in zip((*case.args["ifs"], None), branches(case), strict=True):
        days: Days | None = ALWAYS
        if branch and case.this:
            days = _compared(Term(block, case.this), "=", branch.this, column)
        elif branch:
            days = admitted(column, [Term(block, branch.this)])
        if days is None:
            return []
        labels[label] = labels.get(label, 0) | days & left
        left &= ~days
    return [(column, days) for days in labels.values()]


def conditions_of(blocks: Iterable[Block]) -> list[Term]:
    return [Term(block, condition) for block in blocks for condition in block.conditions]


def dates_in(conditions: Iterable[Term]) -> list[Origin]:
    columns = (column for condition in conditions for column in origins(condition))
    return list({c.ref: c for c in columns if c.kind in TIMES}.values())


def admitted(column: Origin, conditions: Iterable[Term]) -> Days | None:
    """The days of a column that conditions let through; None where one of them is unclear."""
    days = ALWAYS
    for condition in conditions:
        if any(other.ref == column.ref for other in origins(condition)):
            own = _days(condition, column)
            if own is None:
                return None
            days &= own
    return days


def _days(term: Term, column: Origin) -> Days | None:
    node = bare(term.node)
    if isinstance(node, exp.And):
        return admitted(column, map(term.at, operands(node, exp.And)))
    if isinstance(node, exp.Or):
        arms = [admitted(column, [term.at(arm)]) for arm in operands(node, exp.Or)]
        return _combined(operator.or_, arms)
    if isinstance(node, exp.Not) and not isinstance(bare(node.this), exp.Is):
        inside = _days(term.at(node.this), column)
        return None if inside in (None, ALWAYS) else ALWAYS & ~(inside or 0)
    if isinstance(node, exp.In):
        tests = [_compared(term.at(node.this), "=", value, column) for value in node.expressions]
        return _combined(operator.or_, tests)
    if isinstance(node, exp.Is | exp.Not) or len(dates_in([term])) > 1:
        return ALWAYS
    sides = [side for side in comparisons(node) if origins(term.at(side.left))]
    tests = [_compared(term.at(left), test, right, column) for left, test, right in sides]
    return _combined(operator.and_, tests)


def _combined(how: Callable[[Days, Days], Days], parts: list[Days | None]) -> Days | None:
    known = [part for part in parts if part is not None]
    return reduce(how, known) if parts and len(known) == len(parts) else None


def _compared(subject: Term, test: str, value: exp.Expr, column: Origin) -> Days | None:
    found = bucket(subject)
    if not found or found.column.ref != column.ref:
        return None
    constant = value_of(subject.at(value))
    text = string(constant.node) or ""
    whole = int(text) if text.isdecimal() and len(text) <= 4 else _whole(constant)
    if found.cyclic:
        span = MONTHS_IN[found.unit]
        months = [m for m in range(1, 13) if _TESTS[test]((m - 1) // span + 1, whole or 0)]
        return None if whole is None else sum(map(calendar.every, months))
    if found.unit == "year" and whole and 0 < whole < 9999:
        day: date | None = date(whole, 1, 1)
    else:
        day = moment(constant.at(exp.Literal.string(f"{text}-01")) if len(text) == 7 else constant)
    if day is None:
        return None
    start = calendar.start_of(day, found.unit)
    through = calendar.before(calendar.shifted(start, 1, found.unit))
    below = calendar.before(start) if day == start else through
    on = through & ~below
    return ALWAYS & {"<": below, "<=": through, ">": ~through, ">=": ~below, "=": on}.get(test, ~on)


def _whole(term: Term) -> int | None:
    """A constant such as `2018` or `extract(year FROM now()) - 1`."""
    block, node = value_of(term)
    if isinstance(node, exp.Extract) and node.name.lower() in ("year", "month"):
        day = moment(Term(block, node.expression))
        return getattr(day, node.name.lower()) if day else None
    if isinstance(node, exp.Sub):
        left, right = _whole(Term(block, node.this)), _whole(Term(block, node.expression))
        return None if left is None or right is None else left - right
    value = number(node)
    return int(value) if value is not None and abs(value) < 10**6 else None


def moment(term: Term) -> date | None:
    """The day of a constant such as `'2018-01-01'` or `now() - interval '3 months'`."""
    block, node = value_of(term)
    if isinstance(node, NOW):
        return date.today()
    if isinstance(node, exp.TimestampTrunc | exp.Date):
        day = moment(Term(block, node.this))
        return day and calendar.start_of(day, node.text("unit").lower())
    if isinstance(node, exp.Add | exp.Sub):
        day, moves = moment(Term(block, node.this)), steps(node)
        if not day or not moves:
            return None
        for count, unit in moves:
            day = min(max(calendar.shifted(day, count, unit), calendar.FIRST), calendar.LAST)
    else:
        instant = calendar.parsed(date_text(Term(block, node)))
        day = instant.date() if instant else None
    return day and min(max(day, calendar.FIRST), calendar.LAST)


def steps(shift: exp.Add | exp.Sub) -> list[tuple[int, str]]:
    """How `… + interval '1 month - 1 day'` or `… - 7` moves a date; empty unless by whole days."""
    step, sign = uncast(shift.expression), 1 if isinstance(shift, exp.Add) else -1
    if not isinstance(step, exp.Interval | exp.Literal):
        return []
    text = f"{step.name}{step.text('unit')}".lower().replace(" ", "")
    found = [] if _STEP.sub("", text) else _STEP.findall(text)
    return [(sign * int(count), unit or "day") for count, unit in found]


def date_text(term: Term) -> str | None:
    """A date as it was typed, be it in `to_date`, `make_date` or a CTE of parameters."""
    block, node = value_of(term)
    if isinstance(node, exp.DateFromParts):
        parts = [_whole(Term(block, part)) or 0 for part in node.iter_expressions()]
        return "-".join(f"{part:02}" for part in parts)
    in_order = isinstance(node, exp.StrToDate) and node.text("format") == "%Y-%m-%d"
    return string(node.this if in_order else node)


def mentions_now(term: Term) -> bool:
    named = (node for node in walk(term.node) if isinstance(node, exp.Column | exp.Subquery))
    return any(isinstance(node, NOW) for node in walk(term.node)) or any(
        mentions_now(value) for node in named if (value := value_of(term.at(node))).node is not node
    )
