"""`count(a) / count(b)` truncates in PostgreSQL, so a share comes out as 0."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import WHOLE, Kind, kind
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import enclosing, number, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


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
    if divisor is None or (number(node.this) is not None):
        return False
    if isinstance(parent, exp.Mul) and divisor in (number(parent.this), number(parent.expression)):
        return True
    grouped = any(inner == node for key in block.group for inner in key.walk())
    remainder = any(number(other.expression) == divisor for other in block.find(exp.Mod))
    return grouped or remainder or isinstance(parent, exp.In | exp.EQ | exp.Between)


def _wants_fraction(block: Block, node: exp.Div) -> bool:
    parent = enclosing(node)
    if isinstance(parent, exp.Cast | exp.Mul | exp.Add):
        return kind(Term(block, parent)) is Kind.FRACTION
    return isinstance(parent, exp.Round | exp.Ceil | exp.Sum | exp.Avg)
