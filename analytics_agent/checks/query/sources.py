"""The items of a FROM clause."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sqlglot import exp

from analytics_agent.catalog.records import TableProfile
from analytics_agent.checks.query.syntax import column, conjuncts, folded

if TYPE_CHECKING:
    from analytics_agent.checks.query.blocks import Block


@dataclass(eq=False)
class Source:
    """One item of a FROM clause: a table, a subquery or CTE, a function or a VALUES list."""

    block: Block
    node: exp.Expr
    alias: str
    join: exp.Join | None
    names: list[str] | None = None
    """Its columns, where they are known."""
    table: TableProfile | None = None
    body: exp.Expr | None = None
    """The query behind a subquery or CTE."""
    arms: list[Block] = field(default_factory=list)
    """The blocks of `body`: one, or those of a set operation."""
    on: list[exp.Expr] = field(default_factory=list)
    """The conjuncts of its join, with USING written out."""
    merged: set[str] = field(default_factory=set)
    """The columns that USING shares with an earlier source."""
    optional: bool = False
    """Whether an outer join fills it with NULL where nothing matches."""
    stored: bool = False
    """Whether it is a table, profiled or not."""
    nodes: dict[str, exp.Expr] = field(default_factory=dict)
    """Its columns as expressions, made when first asked for."""

    @property
    def inner(self) -> Block | None:
        return self.arms[0] if isinstance(self.body, exp.Select) else None

    @property
    def label(self) -> str:
        return self.table.table if self.table else self.alias


def add_source(block: Block, node: exp.Expr, join: exp.Join | None) -> None:
    if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table) and not node.alias:
        add_source(block, node.this, join)
        return
    source = _source(block, node, join)
    if join:
        source.on = conjuncts(join.args.get("on")) + list(_using(source, join))
        source.optional = join.side in ("LEFT", "FULL")
        for earlier in block.sources if join.side in ("RIGHT", "FULL") else ():
            earlier.optional = True
    block.sources.append(source)
    for nested in node.args.get("joins") or ():
        add_source(block, nested.this, nested)
        block.sources[-1].optional |= source.optional


def _source(block: Block, node: exp.Expr, join: exp.Join | None) -> Source:
    named = isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)
    name, alias = folded(node.this) if named else "", node.args.get("alias")
    source = Source(block, node, folded(alias.this) if alias and alias.this else name, join)
    ctes = [at for at, cte in enumerate(block.ctes) if _name_of(cte) == name]
    if named and ctes and not node.args.get("db"):
        cte = block.ctes[ctes[-1]]
        _derive(source, cte.this, block.outer, block.ctes[: ctes[-1]])
        _rename(source, cte.args["alias"])
    elif named and not _is_recursion(node, name):
        source.stored, source.table = True, block.query.profile(node)
        source.names = [c.name for c in source.table.columns] if source.table else None
    elif isinstance(node, exp.Subquery | exp.Values):
        _derive(source, node, block.outer, block.ctes)
    elif isinstance(node, exp.Lateral) and isinstance(node.this, exp.Subquery):
        # It sees the sources before it, and never itself.
        before = copy(block)
        before.sources = list(block.sources)
        _derive(source, node.this, before, block.ctes)
    _rename(source, alias)
    return source


def _derive(source: Source, body: exp.Expr, outer: Block | None, ctes: tuple[exp.CTE, ...]) -> None:
    source.body, source.arms = body.unnest(), source.block.query.arms_of(body, outer, ctes)
    names = [output.name for output in source.arms[0].outputs] if source.arms else ["*"]
    source.names = None if "*" in names else names


def _using(source: Source, join: exp.Join) -> Iterator[exp.Expr]:
    natural = source.names or [] if join.method == "NATURAL" else []
    for name in natural or map(folded, join.args.get("using") or ()):
        if left := next((s for s in source.block.sources if name in (s.names or ())), None):
            source.merged.add(name)
            yield exp.EQ(this=column(left.alias, name), expression=column(source.alias, name))


def _name_of(cte: exp.CTE) -> str:
    return folded(cte.args["alias"].this)


def _is_recursion(table: exp.Expr, name: str) -> bool:
    cte = table.find_ancestor(exp.CTE)
    return bool(cte and cte.parent and cte.parent.args.get("recursive") and _name_of(cte) == name)


def _rename(source: Source, alias: exp.Expr | None) -> None:
    if alias and (names := [folded(name) for name in alias.args.get("columns") or ()]):
        source.names = names + (source.names or [])[len(names) :]
