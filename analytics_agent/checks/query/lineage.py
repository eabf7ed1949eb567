"""Where a value comes from, followed through aliases, CTEs and subqueries."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from analytics_agent.catalog.records import ColumnProfile, TableProfile
from analytics_agent.checks.query import names
from analytics_agent.checks.query.blocks import Block, Query, Ref, Term, remembered
from analytics_agent.checks.query.kinds import Kind, kind_named
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import bare, uncast

Strip = Callable[[exp.Expr], exp.Expr]


class Origin(NamedTuple):
    """A table's column, which reaches an expression unchanged."""

    table: TableProfile
    profile: ColumnProfile
    path: tuple[Ref, ...]
    """The names that it goes by, from the expression down to the table."""

    @property
    def ref(self) -> Ref:
        return self.path[-1]

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def kind(self) -> Kind:
        return kind_named(self.profile.type)

    @property
    def nulls(self) -> int:
        return self.profile.nulls or 0

    @property
    def label(self) -> str:
        return f"{self.table.table}.{self.name}"

    @property
    def filled(self) -> int:
        return self.table.row_count - self.nulls

    @property
    def identifies(self) -> tuple[str, ...] | None:
        return names.identified(self.table, self.name)

    @property
    def has_times(self) -> bool:
        """Whether times of day are the rule, not a few hours shifted by daylight saving."""
        ends = (self.profile.min or "", self.profile.max or "")
        return self.profile.always_midnight is False and not all("00:00:00" in end for end in ends)

    @property
    def repeats(self) -> bool | None:
        """Whether two of the table's rows share a value."""
        if self.table.is_unique(self.profile):
            return False
        return True if self.table.measured and self.profile.distinct else None


def origin(term: Term) -> Origin | None:
    return traced(term.block.resolve(term.node))


def traced(ref: Ref | None) -> Origin | None:
    path: tuple[Ref, ...] = ()
    while ref:
        path += (ref,)
        if ref.source.table and (profile := ref.profile):
            return Origin(ref.source.table, profile, path)
        inner = ref.definitions() if ref.source.inner else []
        ref = inner[0].block.resolve(inner[0].node) if inner else None
    return None


def candidates(term: Term) -> list[Origin]:
    """The columns that an expression hands on unchanged: one, or those of a `coalesce`."""
    if column := origin(term):
        return [column]
    block, node = definition(term)
    if isinstance(node, exp.Coalesce | exp.Greatest | exp.Least):
        return [one for part in node.iter_expressions() for one in candidates(Term(block, part))]
    return []


def definition(term: Term, strip: Strip = bare) -> Term:
    """The expression that a name stands for, looking through what `strip` takes off."""
    return _follow(term, strip)[0]


def value_of(term: Term) -> Term:
    """The expression behind a name or a scalar subquery, without its casts."""
    term = definition(term, uncast)
    selected = term.block.selected(term.node)
    return value_of(selected[0]) if len(selected) == 1 else term


def route(term: Term, strip: Strip = bare) -> list[Source]:
    """The subqueries on the way to the definition, outermost first."""
    return _follow(term, strip)[1]


def _follow(term: Term, strip: Strip) -> tuple[Term, list[Source]]:
    passed: list[Source] = []
    while True:
        term = term.at(strip(term.node))
        ref = term.block.resolve(term.node)
        if not ref or not ref.source.inner or not ref.definitions():
            return term, passed
        passed.append(ref.source)
        term = ref.definitions()[0]


def ancestry(term: Term) -> Iterator[Ref]:
    """Every column that an expression is computed from, at any depth."""
    seen: set[Ref] = set()
    stack = [term]
    while stack:
        block, node = stack.pop()
        for ref in block.refs(node):
            if ref not in seen:
                seen.add(ref)
                stack += ref.definitions()
                yield ref


def sources_of(term: Term) -> set[Source]:
    return {ref.source for ref in ancestry(term)}


def origins(term: Term) -> list[Origin]:
    found = (traced(ref) for ref in ancestry(term) if ref.source.table)
    return [one for one in found if one]


def beneath(block: Block) -> Iterator[Source]:
    """A block's sources, and theirs in turn."""
    for source in block.sources:
        yield source
        for arm in source.arms:
            yield from beneath(arm)


@remembered
def levels(top: Block) -> list[Block]:
    """A block, and the subqueries and CTEs that it selects from."""
    return [top, *(arm for source in beneath(top) for arm in source.arms)]


def users(block: Block) -> list[Block]:
    """The blocks that select from a subquery or CTE."""
    blocks = block.query.blocks.values()
    return [b for b in blocks if any(s.body is block.select for s in b.sources)]


def used_columns(query: Query) -> dict[str, set[str]]:
    """The columns of each table that a statement selects, joins, filters, groups or sorts by."""
    terms = [Term(arm, output.node) for arm in query.arms for output in arm.outputs]
    for block in query.blocks.values():
        nodes = (*block.find(exp.Column), *block.predicates, *block.group)
        terms += [Term(block, node) for node in nodes]
    used: dict[str, set[str]] = {}
    for found in (found for term in terms for found in origins(term)):
        used.setdefault(found.table.table, set()).add(found.name)
    return used
