"""PostgreSQL sorts NULL as the largest value, so it tops a descending ranking."""

from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregate, ordering
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import is_narrowed
from analytics_agent.checks.query.lineage import ancestry, definition
from analytics_agent.checks.query.nulls import may_be_unmatched, missing
from analytics_agent.checks.query.rewrites import assign
from analytics_agent.checks.query.syntax import core, shown, uncast
from analytics_agent.checks.traps.suspicion import Suspicion, changes
from analytics_agent.gateway.results import Result

_RANKING = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.FirstValue, exp.Ntile)


def nulls_first(block: Block) -> Iterator[Suspicion]:
    order = block.select.args.get("order")
    keys = order.expressions if order else []
    distinct = block.select.args.get("distinct")
    if distinct and (on := distinct.args.get("on")):
        yield from _judge(block, keys[len(on.expressions) :], whole=False)
    elif block.limit is not None:
        yield from _judge(block, keys, whole=True)
    for window in block.find(exp.Window):
        if isinstance(window.this, _RANKING):
            yield from _judge(block, ordering(block, window), whole=False)


def _judge(block: Block, keys: list[exp.Ordered], *, whole: bool) -> Iterator[Suspicion]:
    if not keys or not keys[0].args.get("desc") or not keys[0].args.get("nulls_first"):
        return
    value = block.meaning(keys[0].this)
    at = next((n for n, output in enumerate(block.outputs) if output.node == value), None)
    if not _can_be_null(Term(block, value)):
        return
    sure: bool | Callable[[Result], bool] = False
    if whole and at is not None and block is block.query.arms[0]:
        sure = partial(_starts_with_null, at)
    elif whole:
        sure = (
            bool(missing(Term(block, value))) and not is_narrowed(block) and len(block.sources) == 1
        )
    probe = changes("With NULLS LAST", assign(keys[0], "nulls_first", False))
    yield Suspicion(
        "NULL_LOGIC",
        f"Rows where {shown(value)} is NULL come first, because DESC puts NULL above every value.",
        "Add NULLS LAST.",
        probe,
        sure,
    )


def _can_be_null(term: Term) -> bool:
    if any(map(may_be_unmatched, ancestry(term))):
        return not isinstance(core(term.node), exp.Coalesce | exp.Count)
    term = definition(term, core)
    if found := aggregate(term.node):
        if isinstance(found.call, exp.Count) or not found.argument:
            return False
        return bool(found.conditions) or _can_be_null(term.at(found.argument))
    if isinstance(term.node, exp.Add | exp.Sub | exp.Mul | exp.Div):
        guarded = isinstance(uncast(term.node.expression), exp.Nullif)
        return guarded or any(_can_be_null(term.at(side)) for side in term.node.iter_expressions())
    return bool(missing(term)) or isinstance(term.node, exp.Case | exp.Window | exp.Query)


def _starts_with_null(at: int, result: Result) -> bool:
    return bool(result.rows) and at < len(result.columns) and result.rows[0][at] is None
