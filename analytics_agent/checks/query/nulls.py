"""Where NULLs can reach an expression, and the conditions that turn them away."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import AGGREGATES
from analytics_agent.checks.query.blocks import Block, Ref, Term
from analytics_agent.checks.query.lineage import (
    Origin,
    ancestry,
    traced,
)
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import bare, operands

# What can give a value although an operand is NULL.
_LENIENT = (
    *(exp.Coalesce, exp.Case, exp.Greatest, exp.Least, exp.Concat, exp.ConcatWs, exp.Window),
    *(exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ, exp.And, exp.Or, exp.Query, exp.Array, exp.Tuple),
    *(exp.Anonymous, *AGGREGATES),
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
            found += [column] if column and column.nulls else []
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


def may_be_unmatched(ref: Ref | None) -> bool:
    """Whether an outer join can fill a column with NULL, and no condition keeps that out."""
    return ref is not None and ref.source.optional and not is_guarded(ref)
