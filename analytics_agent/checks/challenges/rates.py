"""The means, shares and totals in a result, each as what one row adds to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from analytics_agent.checks.query.aggregates import Aggregate, aggregate, aggregates
from analytics_agent.checks.query.blocks import Block, Query, Term
from analytics_agent.checks.query.kinds import NUMBERS, kind
from analytics_agent.checks.query.lineage import definition, levels, origin
from analytics_agent.checks.query.syntax import core, number, quoted, sql, uncast

_MAX_RATES = 3


class NotApplicable(Exception):
    """The result is not of the kind that a challenge is about; the text says what it needs."""


@dataclass(frozen=True, eq=False)
class Rate:
    """`scale * sum(above) / sum(below)` in each group; a total is `sum(above)` alone."""

    name: str
    block: Block
    form: Literal["mean", "ratio", "total", "correlation"]
    above: str
    below: str
    keys: tuple[str, ...]
    """What it is grouped by, as SQL."""
    parts: tuple[Aggregate, ...]
    scale: float = 1
    position: int | None = None
    """Its column in the result."""

    @property
    def measure(self) -> Term | None:
        """The quantity behind a plain mean or total, as against a flag or a count."""
        part = self.parts[0]
        value = part.value
        plain = self.form in ("mean", "total") and value is not None and part.measures
        return Term(self.block, value) if plain and value else None


def rates(query: Query, *forms: str) -> list[Rate]:
    found = [rate for rate in _rates(query) if rate.form in forms]
    return found[:_MAX_RATES]


def compared_rates(query: Query) -> list[Rate]:
    """The rates that a result sets side by side: in its rows, or in its columns."""
    found = [rate for rate in _rates(query) if rate.form in ("mean", "ratio")]
    across_rows = [rate for rate in found if rate.keys][:_MAX_RATES]
    return across_rows or list(_across_columns(found)) or list(_crosstab(query))


def _rates(query: Query) -> Iterator[Rate]:
    top = query.arms[0]
    for position, (name, node) in enumerate(top.outputs if len(query.arms) == 1 else ()):
        scale, term = _scaled(Term(top, node))
        if rate := _rate(name, term):
            named = isinstance(node, exp.Column) or isinstance(node.parent, exp.Alias)
            name = name if named else f"the {rate.form}"
            yield replace(rate, name=name, scale=rate.scale * scale, position=position)


def _scaled(term: Term) -> tuple[float, Term]:
    """An expression as a constant factor times its core."""
    scale = 1.0
    while True:
        term = definition(term, uncast)
        node = term.node
        if core(node) is node:
            return scale, term
        left, right = number(node.this), number(node.args.get("expression"))
        if isinstance(node, exp.Mul):
            scale *= float(right or left or 1)
        elif isinstance(node, exp.Div):
            scale /= float(right or 1)
        leading = isinstance(node, exp.Mul) and right is None
        term = term.at(node.expression if leading else node.this)


def _rate(name: str, term: Term) -> Rate | None:
    if isinstance(term.node, exp.Div):
        return _ratio(name, term)
    found, block = _plain(term), term.block
    if not found or not found.argument or kind(term.at(found.argument)) not in NUMBERS:
        return None
    if isinstance(found.call, exp.Corr):
        other = sql(found.call.expression)
        return Rate(name, block, "correlation", found.contribution, other, _keys(block), (found,))
    if isinstance(found.call, exp.Sum | exp.Avg):
        form: Literal["mean", "total"] = "mean" if isinstance(found.call, exp.Avg) else "total"
        return Rate(name, block, form, found.contribution, found.presence, _keys(block), (found,))
    return None


def _ratio(name: str, division: Term) -> Rate | None:
    up, top = _scaled(division.at(division.node.this))
    down, bottom = _scaled(division.at(division.node.expression))
    part, whole, block = _plain(top), _plain(bottom), top.block
    if not (part and whole and part.is_additive and whole.is_additive and block is bottom.block):
        return None
    sides = part.contribution, whole.contribution
    return Rate(name, block, "ratio", *sides, _keys(block), (part, whole), up / down)


def _plain(term: Term) -> Aggregate | None:
    """An aggregate that is a sum over rows, as a distinct count of a table's own key is too."""
    found = aggregate(term.node)
    if not found or found.window:
        return None
    column = origin(term.at(found.argument)) if found.distinct and found.argument else None
    own_key = column and column.repeats is False and len(term.block.sources) == 1
    return found if own_key or not found.distinct else None


def _keys(block: Block) -> tuple[str, ...]:
    return tuple(map(sql, block.group))


def _across_columns(found: list[Rate]) -> Iterator[Rate]:
    """`avg(x) FILTER (WHERE a), avg(x) FILTER (WHERE b)` compares two groups too."""
    sides = [rate for rate in found if rate.parts[-1].conditions and rate.block is found[0].block]
    if len(sides) < 2 or len({side.below for side in sides}) < len(sides):
        return

    def chosen(values: list[str]) -> str:
        tests = (f"({side.below}) <> 0" for side in sides)
        whens = (f"WHEN {test} THEN {value}" for test, value in zip(tests, values, strict=True))
        return f"CASE {' '.join(whens)} END"

    yield replace(
        sides[0],
        name="the rate",
        above=chosen([side.above for side in sides]),
        below=chosen([side.below for side in sides]),
        keys=(chosen([quoted(side.name) for side in sides]),),
        parts=tuple(part for side in sides for part in side.parts),
    )


def _crosstab(query: Query) -> Iterator[Rate]:
    """Counts by two columns compare the share of a two-valued one between the other's groups."""
    block = next((level for level in levels(query.arms[0]) if level.group), query.arms[0])
    counts = [found for found in aggregates(block) if found.counts_rows and not found.filter]
    if len(block.group) == 2 and counts:
        for key, outcome in (block.group, block.group[::-1]):
            column = origin(Term(block, outcome))
            if column and len(values := column.profile.values or {}) == 2:
                value = min(values, key=values.__getitem__)
                name, test = f"the share of {value}", f"({sql(outcome)})::text = {quoted(value)}"
                yield Rate(name, block, "ratio", f"({test})::int", "1", (sql(key),), (counts[0],))
                return
