"""How each column of a result was computed, read from the SQL or Python that made it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.results.conditions import Condition, read_conditions
from analytics_agent.checks.claims.vocabulary.concepts import MARKED
from analytics_agent.checks.query import syntax
from analytics_agent.checks.query.aggregates import aggregate, is_aggregated, partition
from analytics_agent.checks.query.blocks import Block, Query, Term, TooComplex
from analytics_agent.checks.query.grounding import grounded_outputs
from analytics_agent.ledger.records import Execution

_OPERATIONS: dict[type[exp.Expr], str] = {
    exp.Count: "count",
    exp.Sum: "total",
    exp.Avg: "average",
    exp.Max: "max",
    exp.Min: "min",
    exp.Corr: "correlation",
    exp.Sub: "subtract",
    exp.Lag: "lag",
    **dict.fromkeys((exp.Stddev, exp.StddevPop, exp.StddevSamp), "deviation"),
    **dict.fromkeys((exp.Variance, exp.VariancePop), "variance"),
    **dict.fromkeys((exp.Rank, exp.DenseRank, exp.RowNumber, exp.Ntile), "rank"),
}
_SUMMARIES = frozenset({"average", "total", "median", "percentile"})
_NUMBER = re.compile(r"(?<![\w.])\d[\d_]*(?:\.\d*)?(?:e[+-]?\d+)?(?!\w)", re.IGNORECASE)
_SQL_IN_PYTHON = re.compile(r"""("{3}|'{3}|"|')\s*((?:select|with)\b.*?)\1""", re.I | re.DOTALL)
_DROPS_ROWS = re.compile(
    r"\.(?:head|tail|nlargest|nsmallest|most_common|sample|query|iloc|isin)\b"
    r"|\[-?\d*:|\b(?:if|limit)\b|[<>!=]=|\s[<>]\s",
    re.IGNORECASE,
)
_DESCENDS = re.compile(r"nlargest|most_common|ascending\s*=\s*False|reverse\s*=\s*True|\bDESC\b")


@dataclass
class Recipe:
    grounded: bool = True
    """Whether it derives from a table."""
    opaque: bool = False
    """Whether its expression is unknown, as in Python."""
    is_key: bool = False
    """Whether the query groups by it."""
    inputs: set[str] = field(default_factory=set)
    """The keys of the columns whose values it takes in."""
    keys: set[str] = field(default_factory=set)
    """Every other key that is true of it."""
    partition: set[str] = field(default_factory=set)
    """The keys of the columns within which a window sums."""
    grain: frozenset[str] = frozenset()
    """The keys by which the subquery that it aggregates is grouped."""
    tables: list[str] = field(default_factory=list)
    operations: set[str] = field(default_factory=set)
    bounds: dict[str, str] = field(default_factory=dict)
    """For `CASE WHEN age < 18 THEN 'child'`, the label by the key of its bound."""
    percentile: str = ""
    """Which one it is, from 0 to 100."""
    literals: set[float] = field(default_factory=set)
    conditions: list[Condition] = field(default_factory=list)
    sides: tuple[frozenset[str], frozenset[str]] | None = None
    """For a difference or a quotient, the keys that only its left side has, and only its right."""


@dataclass(frozen=True)
class Shape:
    """What a query says about the rows that its result leaves out."""

    limit: int | None = None
    offset: bool = False
    order: tuple[int | None, int] | None = None
    """The sorting column's position, if known, and 1 if the highest comes first, else -1."""
    subtotals: bool = False


def read_recipes(execution: Execution, width: int) -> tuple[list[Recipe], Shape]:
    if execution.kind != "sql":
        return [_python_recipe(execution, width)] * width, _python_shape(execution.code)
    return _sql_recipes(execution.code, width) or ([Recipe(grounded=False)] * width, Shape())


def _sql_recipes(sql: str, width: int) -> tuple[list[Recipe], Shape] | None:
    try:
        tree = next(tree for tree in sqlglot.parse(sql, "postgres") if tree)
        query = Query(tree, Catalog({}))
        recipes = [Recipe(grounded) for grounded in grounded_outputs(query, width)]
        for position, recipe in enumerate(recipes):
            tracer, filters = _Tracer(recipe), []
            for arm in query.arms:
                known = len(recipe.conditions)
                tracer.output(arm, position if len(arm.outputs) == width else None)
                filters.append(recipe.conditions[known:])
            # What only some arms of a union filter by is told by their rows' labels.
            recipe.conditions = [
                c
                if all(c in arm for arm in filters)
                else Condition(c.text, c.subject, c.voices, routine=True)
                for c in recipe.conditions
            ]
        return recipes, _shape(query)
    except (sqlglot.errors.SqlglotError, TooComplex, RecursionError, StopIteration):
        return None


def _python_recipe(execution: Execution, width: int) -> Recipe:
    code = execution.code
    external = execution.kind == "external"
    recipe = Recipe(grounded=external or bool(execution.source_ids), opaque=True)
    recipe.keys = set(words.keys(code))
    recipe.literals = {float(number.replace("_", "")) for number in _NUMBER.findall(code)}
    if width == 1:
        recipe.operations = set(words.keys(code.strip().rpartition("\n")[2]) & words.STATISTICS)
    statements = _SQL_IN_PYTHON.findall(code)
    # With several statements there is no telling whose filters stand behind a value.
    if len(statements) == 1 and (read := _sql_recipes(statements[0][1], 1)):
        recipe.conditions, recipe.tables = read[0][0].conditions, read[0][0].tables
    return recipe


def _python_shape(code: str) -> Shape:
    """Code that may have dropped rows is taken to have, from the end that it sorts to."""
    if not _DROPS_ROWS.search(code):
        return Shape()
    return Shape(limit=0, order=(None, 1) if _DESCENDS.search(code) else None)


def _shape(query: Query) -> Shape:
    top = query.arms[0]
    limits = [block.limit for block in _feeding(top) if block.limit is not None]
    if isinstance(query.tree, exp.SetOperation) and (limit := query.tree.args.get("limit")):
        limits.append(int(syntax.number(limit.expression) or 0))
    order = None
    if clause := top.select.args.get("order"):
        first = clause.expressions[0]
        sorted_by = syntax.core(top.meaning(first.this))
        at = [n for n, output in enumerate(top.outputs) if syntax.core(output.node) == sorted_by]
        order = (at[0], 1 if first.args.get("desc") else -1) if at else None
    return Shape(
        limit=min(limits, default=None),
        offset=query.tree.find(exp.Offset) is not None,
        order=order,
        subtotals=query.tree.find(exp.Rollup, exp.Cube, exp.GroupingSets) is not None,
    )


def _feeding(block: Block) -> Iterator[Block]:
    """A block, and those beneath it whose rows reach it one for one."""
    yield block
    if not is_aggregated(block):
        for source in block.sources:
            for arm in source.arms:
                yield from _feeding(arm)


class _Tracer:
    """Follows one output down to the tables, and writes what it meets into a recipe."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.seen: set[object] = set()

    def output(self, block: Block, position: int | None) -> None:
        self._block(block)
        if position is not None:
            self._value(Term(block, block.outputs[position].node), whole=True)

    def _block(self, block: Block) -> None:
        if block in self.seen:
            return
        self.seen.add(block)
        having = syntax.conjuncts(block.select.args.get("having"))
        for predicate in (*block.conditions, *having):
            self._condition(block, predicate)
        self.recipe.keys |= _keys(block.group)
        for source in block.sources:
            if any(arm.group or arm.select.args.get("distinct") for arm in source.arms):
                self.recipe.keys.add("distinct")
            if source.stored:
                self.recipe.tables.append(source.node.name)
            else:
                self.recipe.keys |= words.keys(source.alias) - MARKED
            # A one-row aggregate that is joined in filters only the columns that read it.
            for arm in source.arms:
                if arm.group or not is_aggregated(arm):
                    self._block(arm)
                if is_aggregated(block) and not block.sources[1:] and not self.recipe.grain:
                    self.recipe.grain = _keys(arm.group)
                if arm.limit is not None and is_aggregated(block) and not block.group:
                    self.recipe.conditions.append(_limited(arm))

    def _condition(self, block: Block, predicate: exp.Expr) -> None:
        self.recipe.conditions += read_conditions(predicate)
        for node in syntax.walk(predicate):
            for arm in block.subqueries.get(id(node), ()):
                self._block(arm)
        for ref in block.refs(predicate):
            nodes = [term.node for term in ref.definitions()]
            self.recipe.keys |= _keys(nodes) | {"average" for n in nodes if n.find(exp.Avg)}

    def _value(self, term: Term, whole: bool = False) -> None:
        block, node = term.block, syntax.bare(term.node)
        recipe = self.recipe
        block.query.step()
        recipe.is_key |= whole and any(node == key for key in block.group)
        if isinstance(node, exp.Column):
            self._column(block, node, whole)
        elif (number := syntax.number(node)) is not None:
            recipe.literals.add(float(number))
        elif isinstance(node, exp.Query):
            for arm in block.subqueries.get(id(node.unnest()), ()):
                self._block(arm)
                self._value(Term(arm, arm.outputs[0].node))
        elif isinstance(node, exp.Predicate):
            self._condition(block, node)
        elif aggregate(node):
            self._aggregate(term.at(node))
        elif isinstance(node, exp.Case):
            for test in (branch.this for branch in node.args["ifs"]):
                recipe.keys.update(*(condition.keys for condition in read_conditions(test)))
            recipe.bounds |= _bounds(node) if whole else {}
            for branch in syntax.branches(node):
                self._value(term.at(branch))
        else:
            self._operation(node)
            if isinstance(node, exp.Sub | exp.Div) and not recipe.sides:
                self._sides(block, node.this, node.expression)
            parts = (
                [node.this] if isinstance(node, exp.Window | exp.Round) else node.iter_expressions()
            )
            for part in parts:
                self._value(term.at(part), whole and isinstance(node, exp.Cast))

    def _sides(self, block: Block, *nodes: exp.Expr) -> None:
        if any(map(_is_constant, nodes)):
            return
        found = []
        for node in nodes:
            side = Recipe(sides=(frozenset(), frozenset()))
            _Tracer(side)._value(Term(block, node))
            found.append(frozenset(side.inputs).union(*(c.keys for c in side.conditions)))
        self.recipe.sides = found[0] - found[1], found[1] - found[0]

    def _operation(self, node: exp.Expr) -> None:
        operations = self.recipe.operations
        if isinstance(node, exp.Div):
            operations.add("scale" if _is_constant(node.expression) else "divide")
        elif isinstance(node, exp.Extract):
            operations.add(node.this.name.lower())
        elif isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
            operations.add(node.text("unit").lower())
        elif isinstance(node, exp.Max | exp.Min) and operations & _SUMMARIES:
            return  # A mean of maxima is no extreme.
        elif type(node) in _OPERATIONS:
            operations.add(_OPERATIONS[type(node)])

    def _column(self, block: Block, node: exp.Column, whole: bool) -> None:
        self.recipe.inputs |= words.keys(node.name)
        ref = block.resolve(node)
        if ref and ref not in self.seen:
            self.seen.add(ref)
            for term in ref.definitions():
                self._block(term.block)
                self._value(term, whole)

    def _aggregate(self, term: Term) -> None:
        found, recipe = aggregate(term.node), self.recipe
        assert found
        self._operation(found.call)
        known = len(recipe.conditions)
        for condition in found.conditions:
            self._condition(term.block, condition)
        is_rate = isinstance(found.call, exp.Avg) and not found.filter
        recipe.conditions[known:] = [
            c.as_essence() if is_rate or (isinstance(found.call, exp.Count) and not c.voices) else c
            for c in recipe.conditions[known:]
        ]
        if isinstance(found.call, exp.PercentileCont | exp.PercentileDisc):
            share = float(syntax.number(found.call.this) or 0)
            recipe.operations.add("median" if share == 0.5 else "percentile")
            recipe.percentile = f"{100 * share:g}"
        if found.window:
            recipe.operations.add("cumulative" if found.window.args.get("order") else "window")
            recipe.partition |= _keys(partition(term.block, found.window))
        if found.distinct:
            recipe.operations.add("distinct")
            recipe.keys.add("distinct")
        if isinstance(found.call, exp.Count):
            recipe.inputs |= words.all_keys(column.name for column in found.measures)
        elif found.argument:
            self._value(term.at(found.argument))
            if isinstance(found.call, exp.Corr):
                self._value(term.at(found.call.expression))


def _keys(nodes: Iterable[exp.Expr]) -> frozenset[str]:
    return words.all_keys(column.name for node in nodes for column in syntax.columns(node))


def _bounds(case: exp.Case) -> dict[str, str]:
    """Only the first branch, and the ELSE after steps in one direction, have just one bound."""
    branches = case.args["ifs"]
    first, last = branches[0], branches[-1]
    is_stepped = len({(type(b.this), b.this.args.get("this")) for b in branches}) == 1
    default = case.args.get("default") if is_stepped else None
    found: dict[str, str] = {}
    for test, positive, branch in ((first, True, first.args["true"]), (last, False, default)):
        conditions = list(read_conditions(test.this, positive))
        if branch and (label := syntax.string(branch)) and len(conditions) == 1:
            found |= {key: label for key in conditions[0].keys if key[0] in "<>"}
    return found


def _limited(block: Block) -> Condition:
    """A total over a subquery with a LIMIT is a total of the "top 10" alone."""
    order = block.select.args.get("order")
    end = "top" if order and order.expressions[0].args.get("desc") else "bottom"
    voice = frozenset([f"{end} {block.limit}"])
    return Condition(f"`LIMIT {block.limit}` keeps them", frozenset(), (voice,))


def _is_constant(node: exp.Expr) -> bool:
    return node.find(exp.Column, exp.AggFunc, exp.Query) is None
