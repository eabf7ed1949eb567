"""A join to a table with several matching rows counts each value once for every match."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlglot import exp

from analytics_agent.catalog.records import TableProfile
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import (
    WEIGHED,
    Aggregate,
    aggregates,
    is_aggregated,
    partition,
    value_columns,
)
from analytics_agent.checks.query.blocks import Block, Term, columns_of
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.filters import filters_on, is_cut
from analytics_agent.checks.query.grain import Fact, Grain, grain_of, holds
from analytics_agent.checks.query.joins import alternatives, known_join, links
from analytics_agent.checks.query.kinds import NUMBERS, TIMES, kind, kind_named
from analytics_agent.checks.query.lineage import (
    Origin,
    definition,
    levels,
    origins,
    sources_of,
    traced,
)
from analytics_agent.checks.query.rewrites import over_rows, row_identities
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import columns, core, shown, sql, walk
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_PER_UNIT = "price cost weight mass length height width volume size duration seconds milliseconds"


class Repeat(NamedTuple):
    """An aggregate about the rows of `owners`, which the join to `culprit` can repeat."""

    grain: Grain
    aggregate: Aggregate
    keys: list[exp.Expr]
    owners: list[Source]
    culprit: Source
    joined: list[Origin]
    """The culprit's columns that the join settles."""

    @property
    def is_parent(self) -> bool:
        """Whether the culprit's rows each refer to one of the owner's."""
        owner, catalog = self.owners[0], self.grain.block.query.catalog
        ids = map(traced, columns_of(owner))
        keys = [key for key in ids if key and key.repeats is False]
        return any(known_join(catalog, child, key) for child in self.joined for key in keys)


def fan_out(block: Block) -> Iterator[Suspicion]:
    # Over groups, a window adds up their totals, which are judged by themselves.
    weighed = [
        found
        for found in aggregates(block, *WEIGHED)
        if not found.distinct and not (found.window and is_aggregated(block))
    ]
    if weighed and any(len(level.sources) > 1 for level in levels(block)):
        grain = grain_of(block)
        for found in weighed:
            yield from _judge(grain, found)


def _judge(grain: Grain, found: Aggregate) -> Iterator[Suspicion]:
    keys = partition(grain.block, found.window) if found.window else grain.block.group
    owners, plainly = _owners(grain, found)
    known = grain.settled(owners, keys)
    if not owners or not (loose := grain.loose(known)):
        return
    culprit = max(loose, key=lambda source: bool(_joined_on(source, known)))
    joined = _joined_on(culprit, grain.settled(owners)) or _joined_on(culprit, known)
    repeat = Repeat(grain, found, keys, owners, culprit, joined)
    if _is_looked_up(repeat) or _is_harmless(repeat):
        return
    evidence, counts = _evidence(repeat), isinstance(found.call, exp.Count)
    cure = "Count DISTINCT keys" if counts else f"Reduce {culprit.label} to one row a key first"
    yield Suspicion(
        "FAN_OUT",
        f"{shown(found.call)} takes each row of {owners[0].label} once for every matching row of "
        f"{culprit.label}{evidence}.",
        f"{cure}, or filter by EXISTS.",
        measures(partial(_question, repeat), partial(_effect, found)),
        sure=plainly
        and bool(evidence)
        and not _may_be_narrowed(repeat)
        and not _may_be_meant(repeat),
    )


def _owners(grain: Grain, found: Aggregate) -> tuple[list[Source], bool]:
    """The sources whose rows an aggregate is about, and whether the query says so plainly."""
    block, leaves = grain.block, [leaf[-1] for leaf in grain.leaves]
    if found.argument and _is_apportioned(Term(block, found.argument)):
        return [], False
    if read := [s for name in found.measures for s in _holders(Term(block, name), leaves)]:
        return list(dict.fromkeys(read)), True
    named = [s for s in leaves if s.table and names.entity(s.table) == names.counted(found.alias)]
    if len(named) == 1 and found.is_additive:
        return named, True
    if isinstance(found.call, exp.Avg) and found.argument:
        tested = sources_of(Term(block, found.argument))
        return [leaf for leaf in leaves if leaf in tested], False
    # A bare count is right for the finest table, unless there is none: then it counts pairs,
    # which only a self-join or a CROSS JOIN sets out to do.
    if len({leaf.label for leaf in leaves}) < len(leaves) or not all(map(links, leaves)):
        return [], False
    return [min(leaves, key=lambda s: len(grain.loose(grain.settled([s], block.group))))], False


def _holders(term: Term, leaves: list[Source]) -> Iterator[Source]:
    ref = term.block.resolve(term.node)
    if ref and ref.source in leaves:
        yield ref.source
    elif ref and ref.source.inner:
        for inner in ref.definitions():
            if not any(isinstance(node, exp.RowNumber) for node in walk(inner.node)):
                for name in value_columns(inner.node):
                    yield from _holders(inner.at(name), leaves)


def _is_apportioned(argument: Term) -> bool:
    """`amount / lines` spreads a value over its repeats on purpose."""
    block, node = definition(argument, core)
    divisors = [inner.expression for inner in walk(node) if isinstance(inner, exp.Div)]
    parts = [definition(Term(block, n), core).node for d in divisors for n in (d, *columns(d))]
    return any(isinstance(part, exp.Count | exp.Window) for part in parts)


def _joined_on(source: Source, known: set[Fact]) -> list[Origin]:
    """Its columns that are settled; in a join by OR, one that repeats in any one arm."""
    if settled := [c for ref in columns_of(source) if holds(ref, known) and (c := traced(ref))]:
        return settled
    block = source.block
    arms = [arm for predicate in block.predicates for arm in alternatives(block, predicate)]
    ends = [pair for near, far, _ in arms for pair in ((near, far), (far, near))]
    own = (traced(near) for near, far in ends if near.source is source and holds(far, known))
    return [column for column in own if column and column.repeats][:1]


def _evidence(repeat: Repeat) -> str:
    """What the profiles show of the repeats, if anything."""
    if not repeat.culprit.table or len(repeat.joined) != 1 or not repeat.joined[0].repeats:
        return ""
    column = repeat.joined[0]
    values = f"{column.profile.distinct:,} values of {column.name}"
    return f", which has {column.filled:,} rows for {values}"


def _may_be_narrowed(repeat: Repeat) -> bool:
    """Whether a condition may leave one match, of which the profiles say nothing."""
    block, culprit = repeat.grain.block, repeat.culprit
    # Another reading of its table may choose the keys that occur once, by HAVING.
    choosing = (other for other in block.query.blocks.values() if other is not block)
    return (
        culprit in sources_of(Term(block, repeat.aggregate.node))
        or bool(filters_on(culprit, block))
        or {*repeat.owners} <= repeat.grain.settled()
        or any(is_cut(b) and culprit.label in (s.label for s in b.sources) for b in choosing)
    )


def _is_harmless(repeat: Repeat) -> bool:
    """Within a group, a mean survives even repeats, and counting its one row counts the matches."""
    call, grain = repeat.aggregate.call, repeat.grain
    if not repeat.keys or not isinstance(call, exp.Avg | exp.Count):
        return False
    known = grain.settled(keys=repeat.keys)
    if isinstance(call, exp.Count):
        return {*repeat.owners} <= known and len(grain.loose(known)) == 1
    return (
        grain.loose(grain.settled(repeat.owners, repeat.keys)) == [repeat.culprit]
        and bool(repeat.joined)
        and all(holds(column.ref, known) for column in repeat.joined)
        and not filters_on(repeat.culprit, grain.block)
    )


def _is_looked_up(repeat: Repeat) -> bool:
    """`FROM sales JOIN products` rightly takes a product's weight once for each sale."""
    order, owner = [leaf[-1] for leaf in repeat.grain.leaves], repeat.owners[0]
    values = [Term(repeat.grain.block, name) for name in repeat.aggregate.measures]
    read = [column for value in values for column in origins(value)]
    if not read or order.index(owner) < order.index(repeat.culprit):
        return False
    if any(_holds_events(column.table) for column in read):
        return False
    if owner.inner:  # such as the mean position of each postcode
        return all(isinstance(definition(value, core).node, exp.Avg) for value in values)
    return repeat.is_parent and all(names.says(column.name, _PER_UNIT) for column in read)


def _holds_events(table: TableProfile | None) -> bool:
    return not table or any(kind_named(column.type) in TIMES for column in table.columns)


def _may_be_meant(repeat: Repeat) -> bool:
    """A thing's property can be wanted once for each of its uses; an order's total cannot."""
    found, block = repeat.aggregate, repeat.grain.block
    if not repeat.is_parent:
        return False
    measured = found.measures and not isinstance(found.call, exp.Count)
    if measured and not _holds_events(repeat.owners[0].table):
        return True
    if measured and isinstance(found.call, exp.Sum):
        return False
    # Grouped by something on the far side, a count or mean over the links is usually wanted.
    own = repeat.grain.settled(repeat.owners)
    return any(c.ref.source not in own for key in repeat.keys for c in origins(Term(block, key)))


def _question(repeat: Repeat) -> str:
    block, found = repeat.grain.block, repeat.aggregate
    identities, edits = row_identities(map(repeat.grain.leaf, repeat.owners))
    parts = [*identities, *map(sql, repeat.keys)]
    numeric = found.argument and kind(Term(block, found.argument)) in NUMBERS
    value = found.contribution if numeric else found.presence
    value = f"nullif({value}, 0)" if isinstance(found.call, exp.Sum) else value
    outputs = ", ".join(f"{part} AS k{n}" for n, part in enumerate(parts))
    return f"""
        SELECT sum(copies), count(*), sum(v * copies), sum(v)
        FROM (SELECT count(*) AS copies, avg(v) AS v
              FROM ({over_rows(block, f"{outputs}, {value} AS v", edits)}) joined
              WHERE v IS NOT NULL
              GROUP BY {", ".join(f"k{n}" for n in range(len(parts)))}) once"""


def _effect(found: Aggregate, row: Sequence[Any]) -> str | None:
    joined, once, inflated, true = (float(cell or 0) for cell in row)
    if joined == once:
        return None
    counts = f"{figure(once)} rows became {figure(joined)}"
    if not isinstance(found.call, exp.Sum | exp.Avg) or (inflated, true) == (joined, once):
        return f"{counts}."
    if isinstance(found.call, exp.Avg):
        inflated, true = inflated / joined, true / once
    if figure(inflated) == figure(true):
        return f"{counts}."
    return f"{counts}: taking each once gives {figure(true)} overall instead of {figure(inflated)}."
