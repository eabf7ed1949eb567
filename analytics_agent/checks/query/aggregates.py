"""A block's aggregate calls, with their DISTINCT, FILTER, CASE and OVER taken apart."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, remembered
from analytics_agent.checks.query.syntax import (
    bare,
    branches,
    columns,
    conjuncts,
    is_nothing,
    number,
    sql,
    uncast,
    walk,
)

# Aggregates that a repeated row changes, and those that it does not.
WEIGHED = (
    *(exp.Sum, exp.Avg, exp.Count, exp.Corr, exp.PercentileCont, exp.PercentileDisc),
    *(exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop),
)
_OTHERS = (
    *(exp.Min, exp.Max, exp.LogicalOr, exp.LogicalAnd, exp.ArrayAgg, exp.GroupConcat),
    *(exp.AnyValue, exp.Mode, exp.JSONArrayAgg, exp.CovarPop, exp.CovarSamp, exp.RegrSlope),
)
AGGREGATES = (*WEIGHED, *_OTHERS)


@dataclass(frozen=True, eq=False)
class Aggregate:
    call: exp.Expr
    node: exp.Expr
    """The call with its WITHIN GROUP, FILTER and OVER."""
    argument: exp.Expr | None
    """None for `count(*)`."""
    distinct: bool
    filter: exp.Expr | None
    window: exp.Window | None

    @property
    def is_additive(self) -> bool:
        return isinstance(self.call, exp.Sum | exp.Count)

    @property
    def case(self) -> exp.Case | None:
        """Its argument, if that is `CASE WHEN … THEN x` with nothing for the other rows."""
        case = uncast(self.argument) if self.argument else None
        if not isinstance(case, exp.Case) or len(case.args["ifs"]) != 1:
            return None
        return case if is_nothing(branches(case)[-1]) else None

    @property
    def value(self) -> exp.Expr | None:
        """Its argument, without a CASE that only chooses rows."""
        return branches(self.case)[0] if self.case else self.argument

    @cached_property
    def conditions(self) -> list[exp.Expr]:
        """What a row must meet to add anything, whether FILTER, CASE or a cast says so."""
        found = conjuncts(self.filter)
        if case := self.case:
            when = case.args["ifs"][0].this
            if case.this:
                when = exp.EQ(this=case.this.copy(), expression=when.copy())
            found += conjuncts(when)
        elif self.argument and isinstance(uncast(self.argument), exp.Predicate | exp.And):
            found += conjuncts(uncast(self.argument))
        return found

    @property
    def measures(self) -> list[exp.Column]:
        """The columns whose values it takes in, as against those that only select rows."""
        return value_columns(self.argument) if self.argument else []

    @property
    def contribution(self) -> str:
        """As SQL, what one row hands to it; NULL if nothing."""
        value = sql(self.argument) if self.argument and not self.argument.is_star else "1"
        if isinstance(self.call, exp.Count):
            value = f"CASE WHEN ({value}) IS NOT NULL THEN 1 END"
        return f"CASE WHEN {sql(self.filter)} THEN {value} END" if self.filter else value

    @property
    def presence(self) -> str:
        """As SQL, 1 for a row that it takes in."""
        return f"CASE WHEN ({self.contribution}) IS NOT NULL THEN 1 END"

    @property
    def counts_rows(self) -> bool:
        """`count(*)`, `count(1)` or `sum(1)`, with or without FILTER."""
        constant = self.argument is None or number(self.argument) == 1
        return self.is_additive and constant and not self.distinct

    @property
    def alias(self) -> str:
        parent = self.node.parent
        while isinstance(parent, exp.Paren | exp.Cast | exp.Coalesce | exp.Round):
            parent = parent.parent
        return parent.alias.lower() if isinstance(parent, exp.Alias) else ""


def aggregate(node: exp.Expr) -> Aggregate | None:
    """The aggregate that an expression is, given its call or any clause around that."""
    call = bare(node)
    while isinstance(call, exp.Window | exp.Filter | exp.WithinGroup):
        call = call.this
    if not isinstance(call, AGGREGATES):
        return None
    whole: exp.Expr = call
    argument, condition, window = call.this, None, None
    while whole.arg_key == "this" and (parent := whole.parent):
        if isinstance(parent, exp.WithinGroup):
            argument = parent.expression.expressions[0].this
        elif isinstance(parent, exp.Filter):
            condition = parent.expression.this
        elif isinstance(parent, exp.Window):
            window = parent
        else:
            break
        whole = parent
    if distinct := isinstance(argument, exp.Distinct):
        argument = argument.expressions[0]
    argument = None if argument is None or isinstance(argument, exp.Star) else bare(argument)
    return Aggregate(call, whole, argument, distinct, condition, window)


def aggregates(block: Block, *kinds: type[exp.Expr]) -> list[Aggregate]:
    every = _aggregates(block)
    return [found for found in every if isinstance(found.call, kinds)] if kinds and every else every


@remembered
def _aggregates(block: Block) -> list[Aggregate]:
    return [found for call in block.find(*AGGREGATES) if (found := aggregate(call))]


def is_aggregated(block: Block) -> bool:
    return bool(block.group) or any(not found.window for found in aggregates(block))


def totals(block: Block) -> list[Aggregate]:
    """The sums and counts that grow with their rows, unlike those in a ratio of two."""

    def in_ratio(node: exp.Expr) -> bool:
        ratio = node.find_ancestor(exp.Div, exp.Select)
        return isinstance(ratio, exp.Div) and all(map(has_aggregate, ratio.iter_expressions()))

    added = (found for found in aggregates(block, exp.Sum, exp.Count) if not found.window)
    return [
        found
        for found in added
        if not in_ratio(found.node)
        or found.node.find_ancestor(exp.Window, exp.Select) is not block.select
    ]


def has_aggregate(node: exp.Expr) -> bool:
    return any(isinstance(inner, AGGREGATES) for inner in walk(node))


def partition(block: Block, window: exp.Expr) -> list[exp.Expr]:
    return list(_clause(block, window, "partition_by") or ())


def ordering(block: Block, window: exp.Expr) -> list[exp.Ordered]:
    order: exp.Order | None = _clause(block, window, "order")
    return list(order.expressions) if order else []


def value_columns(node: exp.Expr) -> list[exp.Column]:
    tests = (inner for inner in walk(node) if isinstance(inner, exp.Predicate | exp.Case | exp.If))
    tested = {
        id(name)
        for test in tests
        if (part := test if isinstance(test, exp.Predicate) else test.this)
        for name in columns(part)
    }
    return [name for name in columns(node) if id(name) not in tested]


def _clause(block: Block, window: exp.Expr, part: str) -> Any:
    """A part of a window, which `OVER w` takes from the WINDOW clause."""
    named = [w for w in block.select.args.get("windows") or () if w.name == window.alias]
    return next((w.args[part] for w in (window, *named) if w.args.get(part)), None)
