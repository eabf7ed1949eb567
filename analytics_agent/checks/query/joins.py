"""The equalities that tie sources together, and the catalog's joins behind them."""

from typing import NamedTuple

from sqlglot import exp

from analytics_agent.catalog.records import Catalog, Join
from analytics_agent.checks.query.blocks import Block, Ref, remembered
from analytics_agent.checks.query.lineage import Origin
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import operands, uncast


class Link(NamedTuple):
    """An equality between columns of two sources."""

    near: Ref
    far: Ref
    node: exp.Expr


def link(block: Block, predicate: exp.Expr) -> Link | None:
    if not isinstance(predicate, exp.EQ | exp.NullSafeEQ):
        return None
    near, far = (block.resolve(uncast(side)) for side in (predicate.this, predicate.expression))
    return Link(near, far, predicate) if near and far and near.source is not far.source else None


def alternatives(block: Block, predicate: exp.Expr) -> list[Link]:
    """The arms of a join condition such as `a = x OR b = y`; an equality is its one arm."""
    arms = [link(block, arm) for arm in operands(predicate, exp.Or)]
    return list(filter(None, arms)) if all(arms) else []


def links(source: Source) -> list[Link]:
    """The equalities that tie a source to others, each with the source's own column `near`."""
    source.block.query.step(len(source.block.sources))
    return [one for one in _links(source.block) if one.near.source is source]


@remembered
def _links(block: Block) -> list[Link]:
    found = [one for node in block.predicates if (one := link(block, node))]
    return found + [Link(far, near, node) for near, far, node in found]


def known_join(catalog: Catalog, child: Origin | None, parent: Origin | None) -> Join | None:
    """The catalog's join by which the one column refers to the other; to a key, if any."""
    if not child or not parent:
        return None
    for join in sorted(catalog.joins, key=lambda join: join.cardinality == "many_to_many"):
        pairs = zip(join.child_columns, join.parent_columns, strict=True)
        tables = (join.child, join.parent) == (child.table.table, parent.table.table)
        if tables and (child.name, parent.name) in pairs:
            return join
    return None
