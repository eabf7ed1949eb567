"""`count(a) / count(b)` truncates in PostgreSQL, so a share comes out as 0."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import WHOLE, Kind, kind
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import bare, enclosing, number, operands, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_PLACES = (exp.RowNumber, exp.Rank, exp.DenseRank)


def integer_division(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.Div):
        if not all(kind(Term(block, side)) in WHOLE for side in (node.this, node.expression)):
            continue
        if _is_deliberate(block, node):
            continue
        yield Suspicion(
            "INTEGER_DIVISION",
            f"{shown(node)} divides whole numbers, which drops the fraction.",
            "Cast one side to numeric before dividing.",
            changes("With fractions", replace(node.this, f"CAST({sql(node.this)} AS numeric)")),
            sure=number(node.expression) is None or _wants_fraction(block, node),
        )


def _is_deliberate(block: Block, node: exp.Div) -> bool:
    """Bins such as `age / 10 * 10`, and halves and remainders, rely on the truncation."""
    parent, divisor = enclosing(node), number(node.expression)
    if isinstance(parent, exp.Floor | exp.Trunc | exp.Mod):
        return True
    if isinstance(parent, exp.Cast) and kind(Term(block, parent)) in WHOLE:
        return True
    if number(node.this) is not None:
        return False
    if isinstance(parent, exp.Mul) and bare(node.expression) in operands(parent, exp.Mul):
        return True
    # `place * 10 / rows` gives ten bins, whereas `place / rows` gives only 0.
    spreads = divisor is not None or isinstance(bare(node.this), exp.Mul)
    if spreads and _is_place(Term(block, node.this)) and not _wants_fraction(block, node):
        return True
    if divisor is None:
        return False
    grouped = any(inner == node for key in block.group for inner in key.walk())
    remainder = any(number(other.expression) == divisor for other in block.find(exp.Mod))
    return grouped or remainder or isinstance(parent, exp.In | exp.EQ | exp.Between)


def _is_place(term: Term) -> bool:
    """A row's number or rank, perhaps shifted or scaled."""
    block, node = definition(term)
    if isinstance(node, exp.Add | exp.Sub | exp.Mul):
        return any(_is_place(Term(block, side)) for side in node.iter_expressions())
    return isinstance(node, exp.Window) and isinstance(node.this, _PLACES)


def _wants_fraction(block: Block, node: exp.Div) -> bool:
    parent = enclosing(node)
    if isinstance(parent, exp.Cast | exp.Mul | exp.Add):
        return kind(Term(block, parent)) is Kind.FRACTION
    return isinstance(parent, exp.Round | exp.Ceil | exp.Sum | exp.Avg)
