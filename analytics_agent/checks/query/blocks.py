"""A statement as SELECT blocks whose names are resolved against the catalog.

Names are resolved on demand and the tree is left as it was written, so a lookup costs
microseconds and a message can quote its reader's own words.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from sqlglot import exp

from analytics_agent.catalog.records import Catalog, ColumnProfile, TableProfile
from analytics_agent.checks.query.sources import Source, add_source
from analytics_agent.checks.query.syntax import bare, column, columns, conjuncts, folded, number

_STEPS_PER_LOOK = 200
_VALUES_ROWS = 12

Node = TypeVar("Node", bound=exp.Expr)
Fact = TypeVar("Fact")


class TooComplex(Exception):
    """The statement needs more work than an analysis may take."""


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
        nodes = self.source.nodes
        if self.name not in nodes:
            nodes[self.name] = column(self.source.alias, self.name)
        return Term(self.source.block, nodes[self.name])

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
        self.query, self.select, self.outer, self.ctes = query, select, outer, ctes
        self.sources: list[Source] = []
        self.subqueries: dict[int, list[Block]] = {}
        """The arms of each subquery in an expression, by its node's id."""
        self._nodes: dict[type, list[Any]] = defaultdict(list)
        if start := select.args.get("from_"):
            add_source(self, start.this, None)
        for join in select.args.get("joins") or ():
            add_source(self, join.this, join)
        self._index()
        query.blocks.setdefault(id(select), self)

    def find(self, *kinds: type[Node]) -> list[Node]:
        """This block's own nodes of exactly these classes."""
        return [node for kind in kinds for node in self._nodes.get(kind, ())]

    def resolve(self, node: exp.Expr) -> Ref | None:
        """The column that a name means, here or in an enclosing query."""
        self.query.step()
        node = bare(node)
        if not isinstance(node, exp.Column):
            return None
        name, table = folded(node.this), node.args.get("table")
        if table:
            alias = folded(table)
            found = [source for source in self.sources if source.alias == alias]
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

    def selected(self, subquery: exp.Expr) -> list[Term]:
        """What each arm of a subquery in an expression selects; nothing if it is no subquery."""
        arms = self.subqueries.get(id(subquery.unnest()), ())
        return [Term(arm, output.node) for arm in arms for output in arm.outputs[:1]]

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
        self.query.step(len(refs))
        return [Output(ref.name, ref.term.node) for ref in refs]

    def _star(self) -> list[Ref]:
        """`*` shows the columns of USING once, and first."""
        refs: list[Ref] = []
        for source in self.sources:
            refs.sort(key=lambda ref: ref.name not in source.merged)
            refs += [Ref(source, name) for name in source.names or "*" if name not in source.merged]
        return refs

    def _index(self) -> None:
        derived = {id(source.node) for source in self.sources if source.body}
        stack = [node for node in self.select.iter_expressions() if not isinstance(node, exp.With)]
        for node in stack:
            self.query.step()
            if id(node) in derived:
                continue
            if isinstance(node, exp.Select | exp.SetOperation):
                self.subqueries[id(node)] = self.query.arms_of(node, self, self.ctes)
            else:
                self._nodes[type(node)].append(node)
                stack += node.iter_expressions()


class Query:
    """A whole statement. Whatever reads it raises `TooComplex` once its time is spent."""

    def __init__(self, tree: exp.Expr, catalog: Catalog, cpu_seconds: float = 1) -> None:
        self.tree, self.catalog = tree, catalog
        self.blocks: dict[int, Block] = {}
        """One block for each SELECT that the result depends on, by its node's id."""
        self.memory: dict[Hashable, Any] = {}
        self._cpu_seconds, self._steps = cpu_seconds, 0
        self._deadline: float | None = None
        self.arms = self.arms_of(tree, None, ())

    def step(self, steps: int = 1) -> None:
        """Counts work, and now and then looks at the clock, which a small statement never does."""
        self._steps += steps
        if self._steps >= _STEPS_PER_LOOK:
            now = time.thread_time()
            self._deadline = self._deadline or now + self._cpu_seconds
            if now > self._deadline:
                raise TooComplex
            self._steps = 0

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


def columns_of(*sources: Source) -> list[Ref]:
    return [Ref(source, name) for source in sources for name in source.names or ()]


def remembered(derive: Callable[[Block], Fact]) -> Callable[[Block], Fact]:
    """For what many checks ask of the same block."""

    @wraps(derive, updated=())
    def recall(block: Block) -> Fact:
        memory = block.query.memory
        if (derive, block) not in memory:
            memory[derive, block] = derive(block)
        fact: Fact = memory[derive, block]
        return fact

    return recall


def _output_name(node: exp.Expr) -> str:
    if isinstance(node, exp.Alias):
        return folded(node.args["alias"])
    while isinstance(node, exp.Paren | exp.Cast | exp.Window | exp.Filter):
        node = node.this
    return folded(node.this) if isinstance(node, exp.Column) else node.key
