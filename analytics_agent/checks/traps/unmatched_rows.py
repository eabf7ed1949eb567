"""An inner join leaves out the rows that have no partner, and says nothing."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import Link, filters_on, is_cut, known_join, links
from analytics_agent.checks.query.grain import grain_of, passes_rows_on
from analytics_agent.checks.query.lineage import Origin, beneath, origin, sources_of, traced
from analytics_agent.checks.query.rewrites import as_left_join, identifier, table_of
from analytics_agent.checks.query.sources import Source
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
    if (join := known_join(catalog, loser, partner)) and not partner.repeats:
        lost = None if join.orphans is None else join.orphans + (loser.column.nulls or 0)
    elif (join := known_join(catalog, partner, loser)) and not loser.repeats:
        lost = join.childless
    else:
        return
    side = _side(tie) if lost != 0 else set()
    # A side that is filtered is there to choose rows.
    if not side or any(filters_on(s, block) or any(map(is_cut, s.arms)) for s in side):
        return
    orphaned, measured = join.child == loser.table.table, _measured(block)
    if (measured and measured <= side) or not (orphaned or _is_about(block, side, loser)):
        return
    # In a ranking of named things, nobody misses the nameless ones.
    total = block.limit is None and not (block.group and loser.table is partner.table)
    many = (lost or 0) >= _SURE_SHARE * loser.table.row_count
    rows = f"{lost:,} of the {loser.table.row_count:,} rows" if lost else "any row"
    yield Suspicion(
        "DROPPED_ROWS",
        f"The inner join drops {rows} of {loser.table.table}, which have no match in "
        f"{partner.label}.",
        "Use LEFT JOIN to keep them.",
        _probe(tie, side, loser, partner),
        sure=orphaned and total and many and not filters_on(loser.ref.source, block),
    )


def _side(tie: Link) -> set[Source]:
    """The near source, with what hangs from it."""
    side = {tie.near.source}
    while more := {t.far.source for s in side for t in links(s)} - side - {tie.far.source}:
        side |= more
    return side | {inner for source in side for arm in source.arms for inner in beneath(arm)}


def _measured(block: Block) -> set[Source]:
    """The tables whose values the aggregates take; none if one of them only counts rows."""
    read = [[Term(block, name) for name in found.measures] for found in aggregates(block)]
    tables = {s for terms in read for term in terms for s in sources_of(term) if s.stored}
    return tables if all(read) else set()


def _is_about(block: Block, side: set[Source], parent: Origin) -> bool:
    """Whether the query counts or measures parents, so that the childless ones are missed."""
    keys = [origin(Term(block, key)) for key in block.group]
    if any(key and key.ref.source is parent.ref.source and key.repeats is False for key in keys):
        users = (b for b in block.query.blocks.values() if any(s.inner is block for s in b.sources))
        return any(aggregates(user, exp.Avg, exp.Min, exp.PercentileCont) for user in users)
    if any(sources_of(Term(block, key)) & side for key in block.group):
        return False
    grain = grain_of(block)
    one_each = not grain.loose(grain.settled([parent.ref.source]))
    for found in aggregates(block):
        read = sources_of(Term(block, found.node))
        named = names.counted(found.alias) == names.entity(parent.table)
        own = parent.ref.source in read and (found.measures or isinstance(found.call, exp.Avg))
        if not read & side and (one_each or named or own):
            return True
    return False


def _probe(tie: Link, side: set[Source], loser: Origin, partner: Origin) -> Probe:
    joins = [source.join for source in side if source.block is tie.near.source.block]
    own = [join for join in joins if join and (join.args.get("on") or join.args.get("using"))]
    if len(own) == len(joins):
        return changes("With LEFT JOIN", *map(as_left_join, own), by=_NOTABLE)
    return measures(partial(_question, loser, partner), _effect)


def _question(loser: Origin, partner: Origin) -> str:
    return f"""
        SELECT count(*), count(p.k)
        FROM {table_of(loser)} l
        LEFT JOIN (SELECT DISTINCT {identifier(partner.ref.name)} AS k FROM {table_of(partner)}) p
            ON p.k = l.{identifier(loser.ref.name)}"""


def _effect(row: Sequence[Any]) -> str | None:
    rows, matched = row
    return f"{matched:,} of {rows:,} remain." if matched < (1 - _NOTABLE) * rows else None
