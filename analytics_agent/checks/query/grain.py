"""Grain: which rows and values are settled once others are.

Keys, equalities, GROUP BY, DISTINCT and `row_number() = 1` each say "given these, that has one
value". Following those rules from a table's row shows which joins can repeat it.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

from sqlglot import exp

from analytics_agent.checks.query.aggregates import AGGREGATES, is_aggregated, partition
from analytics_agent.checks.query.blocks import Block, Ref, Term, remembered
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import bare, comparisons, number, walk

# A Ref stands for a column's value, a Source or a Block for one of its rows, and a Term for
# the value of an expression.
Fact: TypeAlias = Hashable
Rule: TypeAlias = tuple[Sequence[Fact], Fact]
Leaf: TypeAlias = tuple[Source, ...]
"""A source with rows of its own, after the subqueries that only pass its rows on."""

_ONLY_THE_FIRST = {"<=": 1, "<": 2}


class Grain:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.leaves = list(_leaves(block))
        self._rules = list(_row_rules(block))

    def settled(self, rows: Iterable[Source] = (), keys: Iterable[exp.Expr] = ()) -> set[Fact]:
        """All that has one value among the joined rows that share these rows and keys."""
        known: set[Fact] = {*rows, *(_fact(Term(self.block, key)) for key in keys)}
        waiting = self._rules
        while True:
            self.block.query.step(len(waiting) // 8)
            waiting = [rule for rule in waiting if rule[1] not in known]
            reached = {then for given, then in waiting if all(holds(f, known) for f in given)}
            if not reached:
                return known
            known |= reached

    def settles(self, keys: Iterable[exp.Expr], values: Iterable[exp.Expr]) -> bool:
        """Whether rows that agree on some expressions agree on others."""
        known = self.settled(keys=keys)
        return all(
            _fact(Term(self.block, value)) in known
            or all(holds(ref, known) for ref in self.block.refs(value))
            for value in values
        )

    def loose(self, known: set[Fact]) -> list[Source]:
        """The leaves that can still have several rows."""
        return [leaf[-1] for leaf in self.leaves if leaf[-1] not in known]

    def leaf(self, source: Source) -> Leaf:
        return next(leaf for leaf in self.leaves if leaf[-1] is source)


grain_of = remembered(Grain)


def holds(fact: Fact, known: set[Fact]) -> bool:
    return fact in known or (isinstance(fact, Ref) and fact.source in known)


def passes_rows_on(block: Block) -> bool:
    return (
        bool(block.sources) and not is_aggregated(block) and not block.select.args.get("distinct")
    )


def _leaves(block: Block) -> Iterator[Leaf]:
    for source in block.sources:
        if source.inner and passes_rows_on(source.inner):
            yield from ((source, *leaf) for leaf in _leaves(source.inner))
        else:
            yield (source,)


def _fact(term: Term) -> Fact:
    node = bare(term.node)
    while isinstance(node, exp.Cast) and not node.to.is_type("date"):
        node = bare(node.this)
    return term.block.resolve(node) or term.at(node)


def _computed(term: Term) -> Iterator[Rule]:
    """An expression has one value once its columns have."""
    if not any(isinstance(node, (exp.Window, exp.Rand, *AGGREGATES)) for node in walk(term.node)):
        yield list(term.block.refs(term.node)), _fact(term)


def _row_rules(block: Block) -> Iterator[Rule]:
    """What holds among a block's rows before they are grouped."""
    for source in block.sources:
        yield from _source_rules(source)
    for predicate in block.predicates:
        for left, operator, right in comparisons(predicate):
            if operator == "=" or number(right) == _ONLY_THE_FIRST.get(operator, ""):
                yield from _equality_rules(Term(block, left), Term(block, right), operator)
        if isinstance(predicate, exp.NullSafeEQ):
            a, b = Term(block, predicate.this), Term(block, predicate.expression)
            yield from (*_equality_rules(a, b, "="), *_equality_rules(b, a, "="))
        elif isinstance(predicate, exp.In) and len(predicate.expressions) == 1:
            yield [], _fact(Term(block, predicate.this))


def _equality_rules(left: Term, right: Term, operator: str) -> Iterator[Rule]:
    ref = left.block.resolve(left.node)
    if operator == "=" or (ref and ref.source.inner):
        own = [r for r in right.block.refs(right.node) if r.source.block is right.block]
        outer = [r for r in right.block.refs(right.node) if r not in own]
        yield [_fact(right)], _fact(left)
        yield [*own, *(r for r in outer if _is_sibling(r, right.block))], _fact(left)


def _is_sibling(ref: Ref, block: Block) -> bool:
    """A LATERAL subquery reads its neighbours' rows; any other outer value is a constant."""
    return any(block in source.arms for source in ref.source.block.sources)


def _source_rules(source: Source) -> Iterator[Rule]:
    if table := source.table:
        if table.key:
            yield [Ref(source, name) for name in table.key], source
        if table.exact and table.row_count <= 1:
            yield [], source
        yield from (([Ref(source, c.name)], source) for c in table.columns if table.is_unique(c))
    elif inner := source.inner:
        yield from (([source], inner), ([inner], source))
        for name, output in zip(source.names or (), inner.outputs, strict=False):
            ref, value = Ref(source, name), _fact(Term(inner, output.node))
            yield from (([ref], value), ([value], ref), ([inner], value))
            if not isinstance(value, Ref):
                yield from _computed(Term(inner, output.node))
        yield from (*_row_rules(inner), *_output_rules(inner))
    elif isinstance(source.body, exp.Union) and source.body.args.get("distinct") and source.names:
        yield [Ref(source, name) for name in source.names], source
    elif isinstance(source.body, exp.Values) or not (source.stored or source.body):
        # A series or a list of values is as good as always free of repeats.
        name = source.names[0] if source.names else source.alias
        yield [Ref(source, name)], source


def _output_rules(block: Block) -> Iterator[Rule]:
    """What makes one row of a block's result."""

    def facts(nodes: Iterable[exp.Expr]) -> list[Fact]:
        return [_fact(Term(block, node)) for node in nodes]

    if is_aggregated(block):
        yield facts(block.group), block
        yield from (([block], key) for key in facts(block.group))
        yield from (rule for key in block.group for rule in _computed(Term(block, key)))
    else:
        yield list(block.sources), block
    if passes_rows_on(block):
        yield from (([block], source) for source in block.sources)
    if distinct := block.select.args.get("distinct"):
        on = distinct.args.get("on")
        keys = map(block.meaning, on.expressions) if on else (out.node for out in block.outputs)
        yield facts(keys), block
    if block.limit == 1:
        yield [r for n in block.predicates for r in block.refs(n) if _is_sibling(r, block)], block
    for window in block.find(exp.Window):
        if isinstance(window.this, exp.RowNumber):
            yield facts([window, *partition(block, window)]), block
