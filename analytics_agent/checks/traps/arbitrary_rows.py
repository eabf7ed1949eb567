"""LIMIT without ORDER BY takes whichever rows come first: neither a sample nor a top."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.lineage import levels, origin
from analytics_agent.checks.query.rewrites import assign
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def arbitrary_rows(block: Block) -> Iterator[Suspicion]:
    if not aggregates(block):
        return
    for inner in (*levels(block), *_lists(block)):
        if not inner.limit or any(b.select.args.get("order") for b in levels(inner)):
            continue
        probe = changes("Without the LIMIT", assign(inner.select, "limit", None))
        if inner is not block and inner.limit > 1:
            yield Suspicion(
                "LIKELY_SLIP",
                f"The aggregate rests on only {inner.limit:,} arbitrary rows, because a LIMIT "
                "without ORDER BY comes before it.",
                "Remove the LIMIT, or add ORDER BY for a top.",
                probe,
                sure=_rows(inner) > inner.limit and not is_aggregated(inner),
            )
        elif inner is block and block.group and block.query.arms == [block]:
            fact = f"LIMIT {inner.limit:,} without ORDER BY shows arbitrary groups, not the top."
            yield Suspicion("LIKELY_SLIP", fact, "Add ORDER BY.", probe)


def _lists(top: Block) -> Iterator[Block]:
    """The subqueries of IN, ANY and ALL that choose a block's rows."""
    for block in levels(top):
        for test in block.find(exp.In, exp.Any, exp.All):
            for listed in block.selected(test.args.get("query") or test.this):
                yield from levels(listed.block)


def _rows(block: Block) -> int:
    """About how many it would have without its LIMIT."""
    if block.select.args.get("distinct"):
        shown = (origin(Term(block, output.node)) for output in block.outputs)
        return max((column.profile.distinct or 0 for column in shown if column), default=0)
    return max((source.table.row_count for source in block.sources if source.table), default=0)
