"""An inner join leaves out the rows that have no partner, and says nothing."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import Aggregate, aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import filters_on, is_cut
from analytics_agent.checks.query.grain import grain_of, passes_rows_on
from analytics_agent.checks.query.joins import Link, known_join, links
from analytics_agent.checks.query.lineage import Origin, beneath, origin, sources_of, traced, users
from analytics_agent.checks.query.rewrites import as_left_join, identifier, table_of
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Probe, Suspicion, changes, measures

_NOTABLE = 0.001
_SURE_SHARE = 0.005


def unmatched_rows(block: Block) -> Iterator[Suspicion]:
    for source in _joined(block) if is_aggregated(block) else ():
        for tie in links(source):
            if any(tie.node is condition for condition in source.block.conditions):
                yield from _judge(block, tie)


def _joined(block: Block) -> Iterator[Source]:
    for source in block.sources:
        yield source
        if source.inner and passes_rows_on(source.inner):
            yield from _joined(source.inner)


def _judge(block: Block, tie: Link) -> Iterator[Suspicion]:
    """Can the `near` side, where partners are lacking, take rows of the `far` side with it?"""
    catalog, partner, loser = block.query.catalog, traced(tie.near), traced(tie.far)
    if not partner or not loser or tie.far.source.optional:
        return
    if (join := known_join(catalog, loser, partner)) and _is_lookup(tie, partner):
        lost = None if join.orphans is None else join.orphans + loser.nulls
    elif loser.table is partner.table:
        return
    elif (join := known_join(catalog, partner, loser)) and not loser.repeats:
        lost = join.childless
    elif _are_siblings(catalog, loser, partner):
        lost = None
    else:
        return
    side = _side(tie) if lost != 0 else set()
    # A side that is filtered is there to choose rows.
    if not side or any(filters_on(s, block) or any(map(is_cut, s.arms)) for s in side):
        return
    orphaned = join is not None and join.child == loser.table.table
    if not (_reaches_beyond(block, side) if orphaned else _is_about(block, side, loser, partner)):
        return
    # In a ranking of named things, nobody misses the nameless ones.
    total = block.limit is None and not (block.group and loser.table is partner.table)
    many = lost is not None and lost >= _SURE_SHARE * loser.table.row_count
    rows = f"{lost:,} of the {loser.table.row_count:,} rows" if lost else "the rows"
    yield Suspicion(
        "DROPPED_ROWS",
        f"The inner join drops {rows} of {loser.table.table} that have no match in "
        f"{partner.label}.",
        "Use LEFT JOIN to keep them.",
        _probe(tie, side, loser, partner),
        sure=orphaned and total and many and not filters_on(loser.ref.source, block),
    )


def _is_lookup(tie: Link, partner: Origin) -> bool:
    """Whether the near side has one row for a value, be it only after DISTINCT or GROUP BY."""
    near = tie.near.source
    if not partner.repeats or not near.inner:
        return not partner.repeats
    return near in grain_of(near.block).settled(keys=[tie.near.term.node])


def _are_siblings(catalog: Catalog, loser: Origin, partner: Origin) -> bool:
    """Whether both refer to one key, some of whose values the partner lacks."""

    def parents(child: Origin) -> dict[tuple[str, ...], int | None]:
        own = (child.table.table, (child.name,))
        return {
            (join.parent, *join.parent_columns): join.childless
            for join in catalog.joins
            if (join.child, join.child_columns) == own and join.cardinality != "many_to_many"
        }

    lacking = {key for key, childless in parents(partner).items() if childless != 0}
    return not lacking.isdisjoint(parents(loser))


def _side(tie: Link) -> set[Source]:
    """The near source, with what hangs from it."""
    side = {tie.near.source}
    while more := {t.far.source for s in side for t in links(s)} - side - {tie.far.source}:
        side |= more
    return side | {inner for source in side for arm in source.arms for inner in beneath(arm)}


def _reaches_beyond(block: Block, side: set[Source]) -> bool:
    """Whether an aggregate counts rows, or takes values from elsewhere than one side."""
    read = [[Term(block, name) for name in found.measures] for found in aggregates(block)]
    tables = {s for terms in read for term in terms for s in sources_of(term) if s.stored}
    return not (tables and all(read) and tables <= side)


def _is_about(block: Block, side: set[Source], parent: Origin, child: Origin) -> bool:
    """Whether the query counts or measures parents, so that the childless ones are missed."""
    keys = [origin(Term(block, key)) for key in block.group]
    if any(key and key.ref.source is parent.ref.source and key.repeats is False for key in keys):
        return any(aggregates(user, exp.Avg, exp.Min, exp.PercentileCont) for user in users(block))
    if any(sources_of(Term(block, key)) & side for key in block.group):
        return False
    if any(_counts_parents(block, found, parent, child) for found in aggregates(block, exp.Count)):
        return True
    if not _reaches_beyond(block, side):
        return False
    grain = grain_of(block)
    one_each = not grain.loose(grain.settled([parent.ref.source]))
    # `FROM sales JOIN products` only looks the products up.
    leads = next(s for s in beneath(block) if s in side or s is parent.ref.source) not in side
    for found in aggregates(block):
        read = sources_of(Term(block, found.node))
        named = names.counted(found.alias) == names.entity(parent.table)
        own = (
            leads
            and parent.ref.source in read
            and (found.measures or isinstance(found.call, exp.Avg))
        )
        # A name such as `reviewed_orders` shows that its author means those with children.
        meant = set(names.entity(child.table)) & set(names.subjects(found.alias))
        if not read & side and not meant and (one_each or named or own):
            return True
    return False


def _counts_parents(block: Block, found: Aggregate, parent: Origin, child: Origin) -> bool:
    """By the child's copy of their key: named for them, or as USING merged it with their own."""
    column = origin(Term(block, found.argument)) if found.distinct and found.argument else None
    if not column or column.ref != child.ref or parent.repeats:
        return False
    if found.alias:
        return names.subjects(found.alias) == names.entity(parent.table)
    return isinstance(found.argument, exp.Column) and not found.argument.table


def _probe(tie: Link, side: set[Source], loser: Origin, partner: Origin) -> Probe:
    joins = [source.join for source in side if source.block is tie.near.source.block]
    own = [join for join in joins if join and (join.args.get("on") or join.args.get("using"))]
    if len(own) == len(joins):
        return changes("With LEFT JOIN", *map(as_left_join, own), by=_NOTABLE)
    return measures(partial(_question, loser, partner), _effect)


def _question(loser: Origin, partner: Origin) -> str:
    """How many of the loser's rows pass its own filters, and how many of those have a partner."""
    source, block = loser.ref.source, loser.ref.source.block
    own = [c for c in block.conditions if block.reads(c) == {source} and not c.find(exp.Query)]
    return f"""
        SELECT count(*), count(_partner._key)
        FROM {table_of(loser)} {identifier(source.alias)}
        LEFT JOIN (SELECT DISTINCT {identifier(partner.name)} AS _key
                   FROM {table_of(partner)}) _partner ON _partner._key = {sql(loser.ref.term.node)}
        WHERE {" AND ".join(f"({sql(condition)})" for condition in own) or "TRUE"}"""


def _effect(row: Sequence[Any]) -> str | None:
    rows, matched = row
    return f"{matched:,} of {rows:,} remain." if matched < (1 - _NOTABLE) * rows else None
