"""The type of an expression by PostgreSQL's rules, as far as the checks tell types apart."""

from enum import IntEnum

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregate
from analytics_agent.checks.query.blocks import Term
from analytics_agent.checks.query.syntax import bare, branches, sql


class Kind(IntEnum):
    """Ordered so that mixing two gives the larger."""

    INTEGER = 1
    BIGINT = 2
    FRACTION = 3
    INTERVAL = 4
    DATE = 5
    TIMESTAMP = 6
    TEXT = 7
    BOOLEAN = 8
    UNKNOWN = 9


WHOLE = (Kind.INTEGER, Kind.BIGINT)
NUMBERS = (*WHOLE, Kind.FRACTION)
TIMES = (Kind.DATE, Kind.TIMESTAMP)

_NAMES = {
    Kind.INTEGER: ("smallint", "int", "integer"),
    Kind.BIGINT: ("bigint",),
    Kind.FRACTION: ("numeric", "decimal", "double", "real", "float"),
    Kind.INTERVAL: ("interval",),
    Kind.DATE: ("date",),
    Kind.TIMESTAMP: ("timestamp", "timestamptz"),
    Kind.TEXT: ("text", "character", "varchar", "char"),
    Kind.BOOLEAN: ("boolean",),
}
_BY_NAME = {name: kind for kind, names in _NAMES.items() for name in names}
_RESULTS: dict[Kind, tuple[type[exp.Expr], ...]] = {
    Kind.INTEGER: (exp.Length, exp.Ntile, exp.Null),
    Kind.BIGINT: (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank),
    Kind.FRACTION: (exp.Round, exp.Extract, exp.Floor, exp.Ceil, exp.Sqrt, exp.Ln, exp.Pow),
    Kind.INTERVAL: (exp.Interval,),
    Kind.DATE: (exp.Date, exp.CurrentDate),
    Kind.TIMESTAMP: (exp.TimestampTrunc, exp.CurrentTimestamp, exp.Localtimestamp),
    Kind.BOOLEAN: (exp.Predicate, exp.And, exp.Or, exp.Not, exp.Boolean),
}
_UNCHANGED = (exp.Neg, exp.Abs, exp.Nullif, exp.Min, exp.Max, exp.Lag, exp.Lead, exp.FirstValue)


def kind_named(name: str) -> Kind:
    first = name.lower().replace("(", " ").split(" ")[0]
    return Kind.UNKNOWN if name.endswith("]") else _BY_NAME.get(first, Kind.UNKNOWN)


def kind(term: Term) -> Kind:
    block, node = term.block, bare(term.node)
    if ref := block.resolve(node):
        if ref.profile:
            return kind_named(ref.profile.type)
        return max(map(kind, ref.definitions()), default=Kind.UNKNOWN)
    if isinstance(node, exp.Literal):
        return Kind.TEXT if node.is_string else Kind.INTEGER if node.is_int else Kind.FRACTION
    if isinstance(node, exp.Cast):
        return kind_named(sql(node.to))
    if isinstance(node, exp.Query):
        return max(map(kind, block.selected(node)), default=Kind.UNKNOWN)
    if isinstance(node, (exp.Window, exp.Filter, *_UNCHANGED)):
        return kind(term.at(node.this))
    if isinstance(node, exp.Sum | exp.Avg) and (found := aggregate(node)) and found.argument:
        summed = kind(term.at(found.argument))
        if summed is Kind.INTEGER and isinstance(node, exp.Sum):
            return Kind.BIGINT
        return max(summed, Kind.FRACTION)
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Mod):
        sides = (kind(term.at(node.this)), kind(term.at(node.expression)))
        if isinstance(node, exp.Sub) and all(side in TIMES for side in sides):
            return Kind.INTEGER if max(sides) is Kind.DATE else Kind.INTERVAL
        return max(sides)
    if isinstance(node, exp.Case):
        return max(kind(term.at(result)) for result in branches(node))
    if isinstance(node, exp.Coalesce | exp.Greatest | exp.Least):
        return max(kind(term.at(option)) for option in (node.this, *node.expressions))
    if isinstance(node, exp.Anonymous) and node.name.lower() == "age":
        return Kind.INTERVAL
    return next((k for k, classes in _RESULTS.items() if isinstance(node, classes)), Kind.UNKNOWN)
