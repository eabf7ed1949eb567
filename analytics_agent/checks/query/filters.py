"""What keeps rows from a block, other than its joins."""

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term, remembered
from analytics_agent.checks.query.joins import alternatives
from analytics_agent.checks.query.lineage import levels, sources_of
from analytics_agent.checks.query.sources import Source


@remembered
def filters(block: Block) -> list[exp.Expr]:
    """The predicates that are no plain joins."""
    return [
        predicate
        for predicate in block.predicates
        if not alternatives(block, predicate) and not isinstance(predicate, exp.Boolean)
    ]


def filters_on(source: Source, top: Block) -> list[exp.Expr]:
    """The filters that read a source, in `top` or in a subquery of its FROM clause."""
    return [
        predicate
        for block in levels(top)
        for predicate in filters(block)
        if source in sources_of(Term(block, predicate))
    ]


def is_cut(block: Block) -> bool:
    """Whether HAVING or LIMIT keeps some of a block's rows from its result."""
    return bool(block.select.args.get("having")) or block.limit is not None


def is_narrowed(top: Block, besides: exp.Expr | None = None) -> bool:
    """Whether anything but its joins keeps rows from a block."""
    return any(
        (block is not top and is_cut(block))
        or any(predicate is not besides for predicate in filters(block))
        for block in levels(top)
    )
