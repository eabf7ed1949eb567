"""Reading sqlglot's trees, where no name has to be resolved."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from sqlglot import exp

_OPERATORS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_MIRRORED = {"=": "=", "<>": "<>", ">": "<", ">=": "<=", "<": ">", "<=": ">="}
_ARRAY_ITEM = re.compile(r'"((?:\\.|[^"\\])*)"|((?!\s)(?:\\.|[^,{}\\])+)')
COMPARISONS: tuple[type[exp.Expr], ...] = (*_OPERATORS, exp.Between)


class Comparison(NamedTuple):
    left: exp.Expr
    operator: str
    right: exp.Expr


def sql(node: exp.Expr) -> str:
    return node.sql("postgres", comments=False)


def shown(node: exp.Expr) -> str:
    """An expression as a message quotes it."""
    return f"`{shortened(sql(node))}`"


def shortened(text: str, characters: int = 90) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1]}…"


def quoted(value: str) -> str:
    return sql(exp.Literal.string(value))


def folded(identifier: exp.Expr) -> str:
    """A name as PostgreSQL reads it."""
    return identifier.name if identifier.args.get("quoted") else identifier.name.lower()


def column(table: str, name: str) -> exp.Column:
    return exp.Column(this=exp.to_identifier(name, True), table=exp.to_identifier(table, True))


def bare(node: exp.Expr) -> exp.Expr:
    """Without parentheses or an alias."""
    while isinstance(node, exp.Paren | exp.Alias):
        node = node.this
    return node


def uncast(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren | exp.Alias | exp.Cast):
        node = node.this
    return node


def core(node: exp.Expr) -> exp.Expr:
    """The quantity in an expression, without rounding, casts, guards or a change of scale."""
    while True:
        node = uncast(node)
        scaled = isinstance(node, exp.Mul | exp.Div) and number(node.expression) is not None
        if scaled or isinstance(node, exp.Round | exp.Nullif):
            node = node.this
        elif isinstance(node, exp.Mul) and number(node.this) is not None:
            node = node.expression
        else:
            return node


def enclosing(node: exp.Expr) -> exp.Expr | None:
    """The parent, looking through parentheses."""
    parent = node.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    return parent


def operands(node: exp.Expr | None, *kinds: type[exp.Expr]) -> list[exp.Expr]:
    """The terms of a chain such as `a AND (b AND c)`."""
    found, stack = [], [node] if node else []
    while stack:
        term = bare(stack.pop())
        if isinstance(term, kinds):
            stack += (term.expression, term.this)
        else:
            found.append(term)
    return found


def conjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    return operands(node.this if isinstance(node, exp.Where | exp.Having) else node, exp.And)


def walk(node: exp.Expr) -> Iterator[exp.Expr]:
    """An expression's nodes, down to its subqueries but not into them."""
    return node.walk(bfs=False, prune=lambda inner: isinstance(inner, exp.Query))


def columns(node: exp.Expr) -> list[exp.Column]:
    return [inner for inner in walk(node) if isinstance(inner, exp.Column)]


def number(node: exp.Expr | None) -> Decimal | None:
    node = uncast(node) if node else None
    if isinstance(node, exp.Neg):
        value = number(node.this)
        return None if value is None else -value
    try:
        return Decimal(node.this) if isinstance(node, exp.Literal) and node.is_number else None
    except InvalidOperation:
        return None


def string(node: exp.Expr) -> str | None:
    node = uncast(node)
    return str(node.this) if node.is_string or isinstance(node, exp.RawString) else None


def comparisons(node: exp.Expr) -> list[Comparison]:
    """What a predicate compares, read from either side; BETWEEN is its two bounds."""
    if isinstance(node, exp.Between):
        subject, low, high = (bare(node.args[part]) for part in ("this", "low", "high"))
        sides = [] if node.args.get("symmetric") else [(">=", low), ("<=", high)]
    elif type(node) in _OPERATORS:
        subject, sides = bare(node.this), [(_OPERATORS[type(node)], bare(node.expression))]
    else:
        return []
    forward = [Comparison(subject, operator, other) for operator, other in sides]
    return forward + [Comparison(right, _MIRRORED[op], left) for left, op, right in forward]


def choices(node: exp.Expr) -> tuple[exp.Expr, list[exp.Expr]] | None:
    """The subject and the values of `x = a`, `x <> a`, `x IN (a, b)` or `x = ANY (ARRAY[a])`."""
    if isinstance(node, exp.In):
        return (bare(node.this), node.expressions) if node.expressions else None
    if not isinstance(node, exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ):
        return None
    subject, value = bare(node.this), bare(node.expression)
    if isinstance(subject, exp.Literal):
        subject, value = value, subject
    return subject, listed_values(value)


def listed_values(value: exp.Expr) -> list[exp.Expr]:
    """Those of `ANY (ARRAY[a, b])` or `ALL ('{a,b}')`; otherwise the one value."""
    # sqlglot takes some spellings for calls of an unknown function.
    called = isinstance(value, exp.Anonymous) and value.name.lower() in ("all", "some")
    if called or isinstance(value, exp.Any | exp.All):
        array = uncast(next(value.iter_expressions(), value))
        if isinstance(array, exp.Array):
            return array.expressions
        if items := _ARRAY_ITEM.findall(string(array) or ""):
            return [_array_item(*item) for item in items]
    return [value]


def _array_item(in_quotes: str, plain: str) -> exp.Expr:
    text = re.sub(r"\\(.)", r"\1", in_quotes or plain.rstrip())
    return exp.Null() if plain and text.lower() == "null" else exp.Literal.string(text)


def negated(node: exp.Expr) -> bool:
    """Whether a predicate says what a value is not: `<>`, `NOT IN`, `NOT LIKE`, `NOT (…)`."""
    return isinstance(node, exp.NEQ | exp.Not) or bool(node.args.get("negate"))


def branches(case: exp.Case) -> list[exp.Expr]:
    """What a CASE can give, ELSE last."""
    results = [branch.args["true"] for branch in case.args["ifs"]]
    return [bare(result) for result in (*results, case.args.get("default") or exp.Null())]


def is_nothing(node: exp.Expr) -> bool:
    """Zero or NULL: what adds nothing to a sum."""
    return isinstance(uncast(node), exp.Null) or number(node) == 0
