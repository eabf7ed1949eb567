"""One NULL makes a whole sum of columns NULL, and the aggregate then skips the other parts."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import NUMBERS, kind
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.nulls import may_be_unmatched, missing, strict_columns
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import columns, core, operands, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def null_arithmetic(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Sum):
        if found.argument:
            total = definition(Term(block, found.argument), core)
            parts = [p for p in operands(total.node, exp.Add, exp.Sub) if columns(p)]
            if len(parts) > 1 and all(kind(total.at(part)) in NUMBERS for part in parts):
                yield from _judge(total, parts, "coalesce({}, 0)")
    for found in aggregates(block, exp.Count):
        if found.argument:
            text = definition(Term(block, found.argument))
            parts = [part for part in operands(text.node, exp.DPipe) if columns(part)]
            if len(parts) > 1:
                yield from _judge(text, parts, "coalesce(({})::text, '')")


def _judge(whole: Term, parts: list[exp.Expr], filled: str) -> Iterator[Suspicion]:
    if gappy := [part for part in parts if _has_gaps(whole.at(part))]:
        yield Suspicion(
            "NULL_LOGIC",
            f"{shown(whole.node)} is NULL wherever {shown(gappy[0])} is, so those rows add "
            "nothing, not even their other parts.",
            "Wrap each part that can be missing in coalesce.",
            changes(
                "With coalesce",
                *(replace(part, filled.format(sql(part))) for part in gappy),
                by=0.001,
            ),
        )


def _has_gaps(part: Term) -> bool:
    refs = (part.block.resolve(name) for name in strict_columns(part.node))
    return any(map(may_be_unmatched, refs)) or bool(missing(part))
