"""An inner join leaves out the rows that have no partner, and says nothing."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block, Source, Term
from analytics_agent.checks.query.filters import Link, filters_on, known_join, links
from analytics_agent.checks.query.grain import passes_rows_on
from analytics_agent.checks.query.lineage import Origin, ancestry, beneath, origin
from analytics_agent.checks.query.rewrites import assign, table_of
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Probe, Suspicion, changes, measures

_NOTABLE = 0.001


def unmatched_rows(block: Block) -> Iterator[Suspicion]:
    if not is_aggregated(block):
        return
    for source in _joined(block):
        for tie in links(source):
            if any(tie.node is condition for condition in source.block.conditions):
                yield from _judge(block, tie)


def _joined(block: Block) -> Iterator[Source]:
    for source in block.sources:
        yield source
        if source.inner and passes_rows_on(source.inner):
            yield from _joined(source.inner)


def _judge(block: Block, tie: Link) -> Iterator[Suspicion]:
    """Can the `near` side, which lacks partners, take rows of the `far` side with it?"""
    catalog, partner, loser = block.query.catalog, origin(tie.near.term), origin(tie.far.term)
    if not partner or not loser:
        return
    side = _side(tie)
    if any(filters_on(source, block) for source in side) or tie.far.source.optional:
        return
    measured = _measured(block)
    if (join := known_join(catalog, loser, partner)) and not partner.repeats:
        lost = None if join.orphans is None else join.orphans + (loser.column.nulls or 0)
        if lost == 0 or (measured and measured <= side):
            return
        # In a ranking of named things, nobody misses the nameless ones.
        total = block.limit is None and not (block.group and loser.table is partner.table)
        sure = total and (lost or 0) >= 0.005 * loser.table.row_count
        sure = sure and not filters_on(loser.ref.source, block)
    elif (join := known_join(catalog, partner, loser)) and not loser.repeats:
        lost, sure = join.childless, False
        if lost == 0 or not _is_about(block, measured, side, loser):
            return
    else:
        return
    rows = f"{lost:,} of the {loser.table.row_count:,} rows" if lost else "any row"
    yield Suspicion(
        "DROPPED_ROWS",
        f"The inner join drops {rows} of {loser.table.table} with no matching {partner.label}.",
        "Use LEFT JOIN to keep them.",
        _probe(tie, side, loser, partner),
        sure,
    )


def _side(tie: Link) -> set[Source]:
    """The near source, with what hangs from it."""
    side = {tie.near.source}
    while more := {t.far.source for s in side for t in links(s)} - side - {tie.far.source}:
        side |= more
    return side | {inner for source in side for arm in source.arms for inner in beneath(arm)}


def _measured(block: Block) -> set[Source]:
    terms = [Term(block, name) for found in aggregates(block) for name in found.measures]
    return {ref.source for term in terms for ref in ancestry(term) if ref.source.stored}


def _is_about(block: Block, measured: set[Source], side: set[Source], parent: Origin) -> bool:
    """Whether the query counts or measures parents, so that the childless ones are missed."""
    keys = [origin(Term(block, key)) for key in block.group]
    each = any(key and key.ref.source is parent.ref.source and key.repeats is False for key in keys)
    if each:
        users = (b for b in block.query.blocks.values() if any(s.inner is block for s in b.sources))
        return any(aggregates(user, exp.Avg, exp.Min, exp.PercentileCont) for user in users)
    grouped = {ref.source for key in block.group for ref in ancestry(Term(block, key))}
    return parent.ref.source in measured and not grouped & side


def _probe(tie: Link, side: set[Source], loser: Origin, partner: Origin) -> Probe:
    joins = [source.join for source in side if source.block is tie.near.source.block]
    own = [join for join in joins if join and (join.args.get("on") or join.args.get("using"))]
    if len(own) == len(joins):
        edits = [
            assign(j, part, to) for j in own for part, to in (("side", "LEFT"), ("kind", None))
        ]
        return changes("With LEFT JOIN", *edits, by=_NOTABLE)
    key, other = (sql(exp.column(found.ref.name, quoted=True)) for found in (loser, partner))
    return measures(
        lambda: (
            f"""
            SELECT count(*), count(p.k) FROM {table_of(loser)} l
            LEFT JOIN (SELECT DISTINCT {other} AS k FROM {table_of(partner)}) p ON p.k = l.{key}"""
        ),
        lambda row: (
            f"{row[1]:,} of its {row[0]:,} rows remain." * (row[1] < (1 - _NOTABLE) * row[0])
        ),
    )
