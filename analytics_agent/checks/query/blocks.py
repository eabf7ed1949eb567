"""A statement as SELECT blocks whose names are resolved against the catalog.

Names are resolved on demand and the tree is left as it was written, so a lookup costs
microseconds and a message can quote its reader's own words.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from sqlglot import exp

from analytics_agent.catalog.records import Catalog, ColumnProfile, TableProfile
from analytics_agent.checks.query.syntax import bare, column, columns, conjuncts, folded, number

MAX_STEPS = 60_000
_BLOCK_STEPS = 100
_VALUES_ROWS = 12

Node = TypeVar("Node", bound=exp.Expr)


class TooComplex(Exception):
    """The statement needs more work than an analysis may take."""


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
    optional: bool = False
    """Whether an outer join fills it with NULL where nothing matches."""
    stored: bool = False
    """Whether it is a table, profiled or not."""

    @property
    def inner(self) -> Block | None:
        return self.arms[0] if isinstance(self.body, exp.Select) else None

    @property
    def label(self) -> str:
        return self.table.table if self.table else self.alias


class Ref(NamedTuple):
    """A column of one source."""

    source: Source
    name: str

    @property
    def position(self) -> int | None:
        names = self.source.names or ()
        return names.index(self.name) if self.name in names else None

    @property
    def profile(self) -> ColumnProfile | None:
        table, position = self.source.table, self.position
        return table.columns[position] if table and position is not None else None

    @property
    def term(self) -> Term:
        return Term(self.source.block, column(self.source.alias, self.name))

    def definitions(self) -> list[Term]:
        """The expression behind it in each arm of a subquery."""
        at = self.position
        arms = [arm for arm in self.source.arms if at is not None and at < len(arm.outputs)]
        return [Term(arm, arm.outputs[at or 0].node) for arm in arms]


class Term(NamedTuple):
    """An expression, and the block in which its names mean something."""

    block: Block
    node: exp.Expr

    def at(self, node: exp.Expr) -> Term:
        return Term(self.block, node)


class Output(NamedTuple):
    name: str
    node: exp.Expr


class Block:
    """One SELECT. A CTE gets a block for each use, because each use has its own rows."""

    def __init__(
        self, query: Query, select: exp.Select, outer: Block | None, ctes: tuple[exp.CTE, ...]
    ) -> None:
        query.spend(_BLOCK_STEPS)
        self.query, self.select, self.outer, self.ctes = query, select, outer, ctes
        self.sources: list[Source] = []
        self.subqueries: dict[int, list[Block]] = {}
        """The arms of each subquery in an expression, by its node's id."""
        self._merged: set[Ref] = set()
        self._nodes: dict[type, list[Any]] = defaultdict(list)
        if start := select.args.get("from_"):
            self._add(start.this, None)
        for join in select.args.get("joins") or ():
            self._add(join.this, join)
        self._index()
        query.blocks.setdefault(id(select), self)

    def find(self, *kinds: type[Node]) -> list[Node]:
        """This block's own nodes of exactly these classes."""
        return [node for kind in kinds for node in self._nodes.get(kind, ())]

    def resolve(self, node: exp.Expr) -> Ref | None:
        """The column that a name means, here or in an enclosing query."""
        self.query.spend(1)
        node = bare(node)
        if not isinstance(node, exp.Column):
            return None
        name, table = folded(node.this), node.args.get("table")
        if table:
            found = [source for source in self.sources if source.alias == folded(table)]
        else:
            found = [source for source in self.sources if name in (source.names or ())]
            found = found or [source for source in self.sources if source.names is None]
        if found:
            return Ref(found[0], name)
        return self.outer.resolve(node) if self.outer else None

    def refs(self, node: exp.Expr) -> list[Ref]:
        return [ref for name in columns(node) if (ref := self.resolve(name))]

    def reads(self, node: exp.Expr) -> set[Source]:
        return {ref.source for ref in self.refs(node)}

    def meaning(self, key: exp.Expr, *, inputs_first: bool = False) -> exp.Expr:
        """The expression behind a key of ORDER BY or GROUP BY: a position, an alias or itself."""
        key = bare(key)
        if (position := number(key)) and 1 <= position <= len(self.outputs):
            return self.outputs[int(position) - 1].node
        if isinstance(key, exp.Column) and not key.table:
            ref = self.resolve(key) if inputs_first else None
            if not ref or ref.source.block is not self or ref.position is None:
                name = folded(key.this)
                return next((out.node for out in self.outputs if out.name == name), key)
        return key

    @cached_property
    def outputs(self) -> list[Output]:
        return [output for node in self.select.expressions for output in self._expand(node)]

    @cached_property
    def where(self) -> list[exp.Expr]:
        return conjuncts(self.select.args.get("where"))

    @cached_property
    def conditions(self) -> list[exp.Expr]:
        """What holds for every row: WHERE, and the conditions of inner joins."""
        inner = [source for source in self.sources if source.join and not source.join.side]
        return self.where + [condition for source in inner for condition in source.on]

    @cached_property
    def predicates(self) -> list[exp.Expr]:
        """WHERE, and the conditions of all joins."""
        return self.where + [condition for source in self.sources for condition in source.on]

    @cached_property
    def group(self) -> list[exp.Expr]:
        clause = self.select.args.get("group")
        keys, stack = [], list(clause.iter_expressions()) if clause else []
        while stack:
            key = stack.pop(0)
            if isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
                stack += key.expressions
            else:
                keys.append(self.meaning(key, inputs_first=True))
        return keys

    @cached_property
    def limit(self) -> int | None:
        clause = self.select.args.get("limit")
        if isinstance(clause, exp.Fetch):
            return int(number(clause.args.get("count")) or 1)
        rows = number(clause.expression) if clause else None
        return None if rows is None else int(rows)

    def _expand(self, node: exp.Expr) -> list[Output]:
        if not node.is_star or isinstance(node, exp.Query):
            return [Output(_output_name(node), bare(node))]
        if table := node.args.get("table"):
            sources = [source for source in self.sources if source.alias == folded(table)]
            refs = [Ref(source, name) for source in sources for name in source.names or "*"]
        else:
            refs = self._star()
        self.query.spend(len(refs))
        return [Output(ref.name, ref.term.node) for ref in refs]

    def _star(self) -> list[Ref]:
        """`*` shows the columns of USING once, and first."""
        refs: list[Ref] = []
        for source in self.sources:
            own = [Ref(source, name) for name in source.names or "*"]
            shared = [ref.name for ref in own if ref in self._merged]
            refs.sort(key=lambda ref: ref.name not in shared)
            refs += [ref for ref in own if ref not in self._merged]
        return refs

    def _add(self, node: exp.Expr, join: exp.Join | None) -> None:
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table) and not node.alias:
            self._add(node.this, join)
            return
        source = self._source(node, join)
        if join:
            source.on = conjuncts(join.args.get("on")) + list(self._using(source, join))
            source.optional = join.side in ("LEFT", "FULL")
            for earlier in self.sources if join.side in ("RIGHT", "FULL") else ():
                earlier.optional = True
        self.sources.append(source)
        for nested in node.args.get("joins") or ():
            self._add(nested.this, nested)
            self.sources[-1].optional |= source.optional

    def _source(self, node: exp.Expr, join: exp.Join | None) -> Source:
        named = isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)
        name, alias = folded(node.this) if named else "", node.args.get("alias")
        source = Source(self, node, folded(alias.this) if alias and alias.this else name, join)
        cte = next((c for c in reversed(self.ctes) if folded(c.args["alias"].this) == name), None)
        if named and cte and not node.args.get("db"):
            self._derive(source, cte.this, self.outer, self.ctes[: _index(self.ctes, cte)])
            _rename(source, cte.args["alias"])
        elif named and not _is_recursion(node, name):
            source.stored, source.table = True, self.query.profile(node)
            source.names = [c.name for c in source.table.columns] if source.table else None
        elif isinstance(node, exp.Subquery | exp.Values):
            self._derive(source, node, self.outer, self.ctes)
        elif isinstance(node, exp.Lateral) and isinstance(node.this, exp.Subquery):
            # It sees the sources before it, and never itself.
            before = copy(self)
            before.sources = list(self.sources)
            self._derive(source, node.this, before, self.ctes)
        _rename(source, alias)
        return source

    def _derive(
        self, source: Source, body: exp.Expr, outer: Block | None, ctes: tuple[exp.CTE, ...]
    ) -> None:
        source.body, source.arms = body.unnest(), self.query.arms_of(body, outer, ctes)
        names = [output.name for output in source.arms[0].outputs] if source.arms else ["*"]
        source.names = None if "*" in names else names

    def _using(self, source: Source, join: exp.Join) -> Iterator[exp.Expr]:
        natural = source.names or [] if join.method == "NATURAL" else []
        for name in natural or map(folded, join.args.get("using") or ()):
            if left := next((s for s in self.sources if name in (s.names or ())), None):
                self._merged.add(Ref(source, name))
                yield exp.EQ(this=column(left.alias, name), expression=column(source.alias, name))

    def _index(self) -> None:
        derived = {id(source.node) for source in self.sources if source.body}
        stack = [node for node in self.select.iter_expressions() if not isinstance(node, exp.With)]
        for node in stack:
            self.query.spend(1)
            if id(node) in derived:
                continue
            if isinstance(node, exp.Select | exp.SetOperation):
                self.subqueries[id(node)] = self.query.arms_of(node, self, self.ctes)
            else:
                self._nodes[type(node)].append(node)
                stack += node.iter_expressions()


class Query:
    """A whole statement. Whatever reads it raises `TooComplex` once its steps are spent."""

    def __init__(self, tree: exp.Expr, catalog: Catalog) -> None:
        self.tree, self.catalog = tree, catalog
        self.blocks: dict[int, Block] = {}
        """One block for each SELECT that the result depends on, by its node's id."""
        self._steps = 0
        self.arms = self.arms_of(tree, None, ())

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooComplex

    def profile(self, table: exp.Expr) -> TableProfile | None:
        name, schema, tables = folded(table.this), table.args.get("db"), self.catalog.tables
        if schema and folded(schema) == "information_schema":
            return None
        return (tables.get(f"{folded(schema)}.{name}") if schema else None) or tables.get(name)

    def arms_of(
        self, node: exp.Expr, outer: Block | None, ctes: tuple[exp.CTE, ...]
    ) -> list[Block]:
        if clause := node.args.get("with_"):
            ctes += tuple(clause.expressions)
        if isinstance(node, exp.Select):
            return [Block(self, node, outer, ctes)]
        if isinstance(node, exp.SetOperation):
            return self.arms_of(node.left, outer, ctes) + self.arms_of(node.right, outer, ctes)
        if isinstance(node, exp.Subquery | exp.Paren):
            return self.arms_of(node.this, outer, ctes)
        if isinstance(node, exp.Values):
            rows = [row.copy().expressions for row in node.expressions[:_VALUES_ROWS]]
            return [Block(self, exp.Select(expressions=row), outer, ctes) for row in rows]
        return [Block(self, exp.Select(expressions=[exp.Null()]), outer, ctes)]


def _index(ctes: tuple[exp.CTE, ...], cte: exp.CTE) -> int:
    return next(position for position, other in enumerate(ctes) if other is cte)


def _is_recursion(table: exp.Expr, name: str) -> bool:
    cte = table.find_ancestor(exp.CTE)
    if not cte or not cte.parent or not cte.parent.args.get("recursive"):
        return False
    return folded(cte.args["alias"].this) == name


def _rename(source: Source, alias: exp.Expr | None) -> None:
    if alias and (names := [folded(name) for name in alias.args.get("columns") or ()]):
        source.names = names + (source.names or [])[len(names) :]


def _output_name(node: exp.Expr) -> str:
    if isinstance(node, exp.Alias):
        return folded(node.args["alias"])
    while isinstance(node, exp.Paren | exp.Cast | exp.Window | exp.Filter):
        node = node.this
    return folded(node.this) if isinstance(node, exp.Column) else node.key
