"""DISTINCT and UNION merge equal values, not repeated rows, so equal amounts count once."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query.aggregates import Aggregate, aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.grain import Grain, grain_of
from analytics_agent.checks.query.lineage import ancestry, origin, origins, sources_of
from analytics_agent.checks.query.rewrites import assign, over_rows, row_identities
from analytics_agent.checks.query.syntax import shown, sql
from analytics_agent.checks.traps.suspicion import Probe, Suspicion, changes, measures


def distinct_sum(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Sum, exp.Avg):
        if found.argument and found.distinct:
            yield from _in_the_call(block, found, found.argument)
        elif found.argument:
            yield from _in_a_subquery(Term(block, found.argument), found)


def _in_the_call(block: Block, found: Aggregate, argument: exp.Expr) -> Iterator[Suspicion]:
    column = origin(Term(block, argument))
    if column and column.repeats is False:
        return
    grain = grain_of(block)
    owners = sources_of(Term(block, argument))
    if owners & {leaf[-1] for leaf in grain.leaves} <= grain.settled(keys=block.group):
        return
    yield Suspicion(
        "WRONG_GRAIN",
        f"{shown(found.call)} takes each different value once, so rows that happen to have "
        "the same amount are lost.",
        "Drop DISTINCT; if a join repeats rows, aggregate before it or filter by EXISTS.",
        _merging(grain, argument, [*block.group, argument]),
        sure=True,
    )


def _in_a_subquery(argument: Term, found: Aggregate) -> Iterator[Suspicion]:
    for ref in ancestry(argument):
        body, inner = ref.source.body, ref.source.inner
        if isinstance(body, exp.Union) and body.args.get("distinct"):
            yield Suspicion(
                "WRONG_GRAIN",
                f"UNION merges equal rows before {shown(found.call)} sees them.",
                "Use UNION ALL, unless its arms overlap.",
                changes("With UNION ALL", assign(body, "distinct", False)),
            )
        distinct = inner.select.args.get("distinct") if inner else None
        if not inner or not distinct or distinct.args.get("on") or is_aggregated(inner):
            continue
        grain, outputs = grain_of(inner), [output.node for output in inner.outputs]
        known = grain.settled(keys=outputs)
        for value in ref.definitions():
            if any(column.ref.source not in known for column in origins(value)):
                yield Suspicion(
                    "WRONG_GRAIN",
                    f"SELECT DISTINCT merges different rows that look alike before "
                    f"{shown(found.call)} sees them.",
                    "Add the table's key to the DISTINCT list.",
                    _merging(grain, value.node, outputs),
                )


def _merging(grain: Grain, value: exp.Expr, kept: list[exp.Expr]) -> Probe:
    def tell(row: Sequence[Any]) -> str | None:
        rows, merged, total, left = map(figure, row)
        told = f"{rows} rows become {merged}, which add up to {left} instead of {total}."
        return told if row[0] and rows != merged else None

    return measures(partial(_question, grain, value, kept), tell)


def _question(grain: Grain, value: exp.Expr, kept: list[exp.Expr]) -> str:
    read = sources_of(Term(grain.block, value))
    leaves = [leaf for leaf in grain.leaves if leaf[-1] in read]
    identities, edits = row_identities(leaves)
    rows = over_rows(
        grain.block,
        f"""ROW({", ".join(identities)})::text AS id,
            ROW({", ".join(map(sql, kept))})::text AS kept, {sql(value)} AS v""",
        edits,
    )
    return f"""
        SELECT sum(n), count(*), sum(n * v), sum(v)
        FROM (SELECT count(DISTINCT id) AS n, min(v) AS v FROM ({rows}) r
              WHERE v IS NOT NULL GROUP BY kept) merged"""
