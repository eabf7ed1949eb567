"""A mean that is named for orders, say, but taken over their lines."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.catalog.words import stems
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import Aggregate, aggregates
from analytics_agent.checks.query.blocks import Block, Ref, columns_of
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.lineage import traced
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.syntax import shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_OF_A_WHOLE = "per value total revenue spend amount"


def misnamed_mean(block: Block) -> Iterator[Suspicion]:
    for mean in aggregates(block, exp.Avg):
        alias = "order_value" if mean.alias == "aov" else mean.alias
        if not names.says(alias, _OF_A_WHOLE) or mean.window or not mean.measures:
            continue
        said = set(stems(alias))
        for ref in columns_of(*block.reads(mean.measures[0])):
            column = traced(ref)
            if not column or not column.repeats or not column.identifies:
                continue
            named = column.identifies[-1] in said and said.isdisjoint(names.entity(column.table))
            if named and ref.source not in grain_of(block).settled(keys=[ref.term.node]):
                yield _suspicion(block, mean, ref)


def _suspicion(block: Block, mean: Aggregate, key: Ref) -> Suspicion:
    return Suspicion(
        "WRONG_GRAIN",
        f"{shown(mean.call)} AS {mean.alias} is a mean for each row of {key.source.label}, where "
        f"one {key.name} can have several.",
        f"Sum by {key.name} first.",
        measures(
            partial(_question, block, mean, key),
            lambda row: _effect(*(float(cell or 0) for cell in row)),
        ),
    )


def _question(block: Block, mean: Aggregate, key: Ref) -> str:
    rows = over_rows(block, f"{sql(key.term.node)} AS k, {mean.contribution} AS v")
    return f"""
        SELECT sum(v), sum(n), count(*)
        FROM (SELECT sum(v) AS v, count(*) AS n FROM ({rows}) r WHERE v IS NOT NULL GROUP BY k) g"""


def _effect(total: float, rows: float, wholes: float) -> str | None:
    if rows <= 1.005 * wholes:
        return None
    return f"For each of those it is {figure(total / wholes)}, not {figure(total / rows)}."
