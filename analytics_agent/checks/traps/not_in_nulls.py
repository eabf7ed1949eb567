"""One NULL in the list makes NOT IN true for no row at all."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.nulls import may_be_unmatched, missing
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import enclosing, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def not_in_nulls(block: Block) -> Iterator[Suspicion]:
    lists = [n.args.get("query") for n in block.find(exp.In) if isinstance(enclosing(n), exp.Not)]
    lists += [node.this for node in block.find(exp.All) if isinstance(node.parent, exp.NEQ)]
    for subquery in filter(None, lists):
        for listed in block.selected(subquery):
            if len(listed.block.outputs) == 1:
                yield from _judge(listed, subquery.unnest())


def _judge(listed: Term, body: exp.Expr) -> Iterator[Suspicion]:
    columns, ref = missing(listed), listed.block.resolve(listed.node)
    if columns or may_be_unmatched(ref):
        nulls = f"{columns[0].label} is NULL in {columns[0].nulls:,} of its rows" if columns else ""
        filled = f"SELECT v FROM ({sql(body)}) listed(v) WHERE v IS NOT NULL"
        yield Suspicion(
            "NULL_LOGIC",
            f"{nulls or f'{shown(listed.node)} is NULL where its join has no match'}, and NOT IN "
            "is never true once its list holds a NULL.",
            "Use NOT EXISTS.",
            changes("Without the NULLs", replace(body, filled)),
            sure=bool(columns) and not is_narrowed(listed.block) and len(listed.block.sources) == 1,
        )
