"""A mean of means or of ratios weighs a small group or row like a large one."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import (
    Aggregate,
    aggregate,
    aggregates,
    has_aggregate,
    ordering,
)
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.lineage import definition, route
from analytics_agent.checks.query.rewrites import lifted, replace
from analytics_agent.checks.query.syntax import columns, core, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_NOTABLE = 0.01


def unweighted_mean(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Avg):
        # A moving average is meant to weigh its periods alike.
        moving = found.window and ordering(block, found.window)
        if found.argument and not (found.distinct or moving or found.filter):
            yield from _judge(block, found, found.argument)


def _judge(block: Block, found: Aggregate, argument: exp.Expr) -> Iterator[Suspicion]:
    value = definition(Term(block, argument), core).node
    mean = aggregate(value)
    if mean and isinstance(mean.call, exp.Avg) and mean.argument and not mean.window:
        what, weight = "means of groups, whatever their sizes", f"count({sql(mean.argument)})"
        weight += f" FILTER (WHERE {sql(mean.filter)})" if mean.filter else ""
    elif isinstance(value, exp.Div) and _varies(value.expression) and _varies(value.this):
        what, weight = "ratios, whatever their denominators", f"({sql(value.expression)})"
    else:
        return
    weight, edits = lifted(route(Term(block, argument), core), weight, "_weight")
    value_text = f"({sql(argument)})"
    over = sql(found.node).removeprefix(sql(found.call))
    counted = f"CASE WHEN {value_text} IS NOT NULL THEN {weight} END"
    weighted = f"(sum({value_text} * {weight}){over} / nullif(sum({counted}){over}, 0))"
    yield Suspicion(
        "WRONG_GRAIN",
        f"{shown(found.call)} is the plain mean of {what}.",
        "For the overall figure, divide the totals; otherwise say that it is unweighted.",
        changes("Weighted", replace(found.node, weighted), *edits, by=_NOTABLE),
    )


def _varies(node: exp.Expr) -> bool:
    return bool(columns(node)) or has_aggregate(node)
