"""Counts of distinct things do not add up across groups that share some of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query.aggregates import Aggregate, aggregate, aggregates, partition
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.syntax import core, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def summed_distinct_counts(block: Block) -> Iterator[Suspicion]:
    for total in aggregates(block, exp.Sum):
        if not total.argument:
            continue
        inner, value = definition(Term(block, total.argument), core)
        count = aggregate(value)
        if not count or not count.distinct or not count.argument or not count.is_additive:
            continue
        kept = partition(block, total.window) if total.window else block.group
        meant = [definition(Term(block, key)) for key in kept]
        keys = [key.node for key in meant if key.block is inner]
        if not grain_of(inner).settles([count.argument, *keys], inner.group):
            yield Suspicion(
                "WRONG_GRAIN",
                f"{shown(total.call)} adds up {shown(count.call)}, so what occurs in several "
                "groups is counted several times.",
                "Count DISTINCT over the rows themselves.",
                measures(partial(_question, inner, count, [count.argument, *keys]), _effect),
            )


def _question(block: Block, count: Aggregate, keys: list[exp.Expr]) -> str:
    wanted = f"({sql(keys[0])}) IS NOT NULL AND {sql(count.filter or exp.true())}"
    counts = (
        f"count(DISTINCT ROW({', '.join(map(sql, parts))})) FILTER (WHERE {wanted})"
        for parts in (keys, keys + block.group)
    )
    return over_rows(block, ", ".join(counts))


def _effect(row: Sequence[Any]) -> str | None:
    true, added = row
    return f"There are {true:,}; the groups add up to {added:,}." if added > true else None
