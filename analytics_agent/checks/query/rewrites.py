"""The SQL of probes: the statement with a change, or a question about one block's rows."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlglot import exp

from analytics_agent.checks.query import calendar
from analytics_agent.checks.query.blocks import Block, Query
from analytics_agent.checks.query.calendar import Days
from analytics_agent.checks.query.grain import Leaf
from analytics_agent.checks.query.lineage import Origin
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import column, sql


class Undecided(Exception):
    """A check could not reach a verdict; the text says why."""


class Edit(NamedTuple):
    node: exp.Expr
    apply: Callable[[exp.Expr], object]
    """Changes the node's twin in a copy of the tree."""


def replace(node: exp.Expr, text: str) -> Edit:
    return Edit(node, lambda twin: twin.replace(_verbatim(text)))


def assign(node: exp.Expr, part: str, value: object) -> Edit:
    return Edit(node, lambda twin: twin.set(part, value))


def as_left_join(join: exp.Join) -> Edit:
    return Edit(join, lambda twin: twin.args.update(side="LEFT", kind=None))


def append(node: exp.Expr, text: str) -> Edit:
    return Edit(node, lambda twin: twin.append("expressions", _verbatim(text)))


def restrict(block: Block, condition: str) -> Edit:
    def apply(select: exp.Expr) -> None:
        both: exp.Expr = exp.Paren(this=_verbatim(condition))
        if where := select.args.get("where"):
            both = exp.And(this=exp.Paren(this=where.this), expression=both)
        select.set("where", exp.Where(this=both))

    return Edit(block.select, apply)


def keep_filled(found: Origin) -> Edit:
    return restrict(found.ref.source.block, f"{sql(found.ref.term.node)} IS NOT NULL")


def keep_days(found: Origin, days: Days) -> Edit:
    return restrict(found.ref.source.block, _within(found, days))


def count_days(found: Origin, days: Days, among: Days | None = None) -> str:
    """How many of a table's rows fall on some days, and how many there are."""
    return f"""
        SELECT count(*) FILTER (WHERE {_within(found, days)}), count(*)
        FROM {sql(found.ref.source.node)} WHERE {_within(found, among) if among else "TRUE"}"""


def _within(found: Origin, days: Days) -> str:
    """A condition for some days: their range, and the months of the year that they fall in."""
    if not days:
        return "FALSE"
    name, end = sql(found.ref.term.node), calendar.last_day(days) + timedelta(1)
    months = ", ".join(str(month) for month in range(1, 13) if calendar.every(month) & days)
    return (
        f"{name} >= '{calendar.first_day(days)}' AND {name} < '{end}' "
        f"AND extract(month FROM {name}) IN ({months})"
    )


def lifted(route: Sequence[Source], value: str, name: str) -> tuple[str, list[Edit]]:
    """A value inside subqueries as the outermost block can name it, and the edits that let it."""
    edits = []
    for depth, source in enumerate(reversed(route)):
        # A new name at each level, since `*` passes the last one on as well.
        edits.append(append(source.arms[0].select, f"{value} AS {name}_{depth}"))
        value = sql(column(source.alias, f"{name}_{depth}"))
    return value, edits


def row_identities(leaves: Iterable[Leaf]) -> tuple[list[str], list[Edit]]:
    """What tells each leaf's rows apart after the joins."""
    found = [_row_identity(leaf, f"_row{n}") for n, leaf in enumerate(leaves)]
    return [value for value, _ in found], [edit for _, edits in found for edit in edits]


def _row_identity(leaf: Leaf, name: str) -> tuple[str, list[Edit]]:
    source = leaf[-1]
    key = source.table.key if source.table else ()
    if source.stored and not key and not (source.table and source.table.exact):
        # An attached view has no ctid, and the parts of a partitioned table share theirs.
        rows = f"SELECT *, row_number() OVER () AS {name}_number FROM {sql(source.node)}"
        value, edits = lifted(leaf[:-1], sql(column(source.alias, f"{name}_number")), name)
        return value, [*edits, replace(source.node, f"({rows}) {identifier(source.alias)}")]
    parts = [sql(column(source.alias, part)) for part in key or ("ctid",)]
    whole = f"ROW({identifier(source.alias)}.*)::text"
    value = f"ROW({', '.join(parts)})" if len(parts) > 1 else parts[0]
    return lifted(leaf[:-1], value if source.stored else whole, name)


def identifier(name: str) -> str:
    return sql(exp.to_identifier(name, quoted=True))


def table_named(name: str) -> str:
    """A table of the catalog, where one outside the default schema is `schema.table`."""
    return ".".join(map(identifier, name.split(".", 1)))


def table_of(found: Origin) -> str:
    """A column's table, as the statement names it."""
    table = found.ref.source.node
    return ".".join(sql(part) for name in ("db", "this") if (part := table.args.get(name)))


def rewritten(query: Query, edits: Iterable[Edit] = ()) -> str:
    return sql(_edited(query, edits)[id(query.tree)])


def over_rows(
    block: Block, outputs: str, edits: Iterable[Edit] = (), *, grouped: bool = False
) -> str:
    """Other outputs over a block's joined and filtered rows, or over its groups."""
    if any(ref.source.block is not block for node in block.predicates for ref in block.refs(node)):
        raise Undecided("its subquery depends on the outer row, so it cannot be probed alone")
    twins = _edited(block.query, [Edit(block.select, id), *edits])
    select = twins[id(block.select)]
    for clause in ("distinct", "order", "limit", "offset", "with_", "group", "having"):
        if not grouped or clause != "having":
            select.set(clause, None)
    if grouped and block.group:
        select.set("group", exp.Group(expressions=[_verbatim(sql(key)) for key in block.group]))
    select.set("expressions", [_verbatim(outputs)])
    if block.ctes:
        recursive = any(cte.parent and cte.parent.args.get("recursive") for cte in block.ctes)
        ctes = [twins[id(cte)].copy() for cte in block.ctes]
        select.set("with_", exp.With(expressions=ctes, recursive=recursive))
    return sql(select)


def over_table(found: Origin, outputs: str) -> str:
    """Outputs over all rows of a column's table, in which `{}` or `{0}` is the column."""
    return f"SELECT {outputs.format(identifier(found.name))} FROM {table_of(found)}"


def _edited(query: Query, edits: Iterable[Edit]) -> dict[int, exp.Expr]:
    """A copy of the tree with the edits made, as each node's twin by the original's id."""
    twins = dict(zip(map(id, query.tree.walk()), query.tree.copy().walk(), strict=True))
    for node, apply in edits:
        if id(node) not in twins:
            raise Undecided("this form of statement cannot be rewritten")
        apply(twins[id(node)])
    return twins


def _verbatim(text: str) -> exp.Expr:
    return exp.Var(this=text)
