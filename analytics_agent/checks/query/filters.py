"""What a block's predicates do: join two sources, narrow one, or turn NULLs away."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from analytics_agent.catalog.records import Catalog, Join
from analytics_agent.checks.query.aggregates import AGGREGATES
from analytics_agent.checks.query.blocks import Block, Ref, Term, remembered
from analytics_agent.checks.query.lineage import (
    Origin,
    ancestry,
    beneath,
    sources_of,
    traced,
)
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import bare, operands, uncast

# What can give a value although an operand is NULL.
_LENIENT = (
    *(exp.Coalesce, exp.Case, exp.Greatest, exp.Least, exp.Concat, exp.ConcatWs, exp.Window),
    *(exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ, exp.And, exp.Or, exp.Query, exp.Array, exp.Tuple),
    *(exp.Anonymous, *AGGREGATES),
)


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
        if tables and (child.column.name, parent.column.name) in pairs:
            return join
    return None


@remembered
def filters(block: Block) -> list[exp.Expr]:
    """The predicates that are no plain joins."""
    return [
        predicate
        for predicate in block.predicates
        if not link(block, predicate) and not isinstance(predicate, exp.Boolean)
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


def strict_columns(node: exp.Expr) -> Iterator[exp.Column]:
    """The columns that make an expression NULL when they are."""
    stack = [node]
    while stack:
        node = stack.pop()
        if isinstance(node, exp.Column):
            yield node
        elif isinstance(node, exp.In | exp.Nullif):
            stack.append(node.this)
        elif not isinstance(node, _LENIENT):
            stack += node.iter_expressions()


def rejects_null(block: Block, predicate: exp.Expr, of: Callable[[Ref], bool]) -> bool:
    """Whether a predicate turns away every row in which the chosen columns are NULL."""
    node = bare(predicate)
    if isinstance(node, exp.And | exp.Or):
        verdicts = (rejects_null(block, arm, of) for arm in operands(node, type(node)))
        return any(verdicts) if isinstance(node, exp.And) else all(verdicts)
    test = bare(node.this) if isinstance(node, exp.Not) else node
    if isinstance(test, exp.Is):
        denied = (test is not node) != bool(test.args.get("negate"))
        if denied != isinstance(test.expression, exp.Null):
            return False
        node = test.this
    return any(of(ref) for name in strict_columns(node) if (ref := block.resolve(name)))


def requiring(source: Source, predicates: list[exp.Expr]) -> list[exp.Expr]:
    """Those predicates that turn away the rows for which an outer join found no match."""
    return [p for p in predicates if rejects_null(source.block, p, lambda r: r.source is source)]


def missing(term: Term, besides: exp.Expr | None = None) -> list[Origin]:
    """The tables' columns whose NULLs reach an expression and make it NULL."""
    found: list[Origin] = []
    for name in strict_columns(term.node):
        if (ref := term.block.resolve(name)) and not is_guarded(ref, besides):
            column = traced(ref) if ref.source.table else None
            found += [column] if column and column.column.nulls else []
            found += [one for inner in ref.definitions() for one in missing(inner, besides)]
    return found


def is_guarded(ref: Ref, besides: exp.Expr | None = None) -> bool:
    """Whether a condition of its block keeps a column's NULLs out."""
    block = ref.source.block
    others = (condition for condition in block.conditions if condition is not besides)
    return any(rejects_null(block, condition, ref.__eq__) for condition in others)


def tests_for_null(block: Block, column: Origin) -> bool:
    """Whether a block asks anywhere if a column is NULL, which shows that its author knows."""
    tests = (Term(block, test.this) for test in block.find(exp.Is, exp.Coalesce))
    return any(column.ref in ancestry(test) for test in tests)


@remembered
def levels(top: Block) -> list[Block]:
    """A block, and the subqueries and CTEs that it selects from."""
    return [top, *(arm for source in beneath(top) for arm in source.arms)]
