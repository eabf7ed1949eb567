"""A condition on the optional side of a LEFT JOIN throws away the rows that it was to keep."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Source, Term
from analytics_agent.checks.query.filters import links, rejects_null
from analytics_agent.checks.query.grain import Grain
from analytics_agent.checks.query.lineage import origin
from analytics_agent.checks.query.rewrites import Edit, assign, replace
from analytics_agent.checks.query.syntax import bare, negated, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def outer_join_undone(block: Block) -> Iterator[Suspicion]:
    for source in block.sources:
        if source.join and source.join.side == "LEFT":
            yield from _by_where(block, source, source.join)
            yield from _by_later_join(block, source)


def _rejecting(source: Source, conditions: list[exp.Expr]) -> list[exp.Expr]:
    return [c for c in conditions if rejects_null(source.block, c, lambda r: r.source is source)]


def _by_where(block: Block, source: Source, join: exp.Join) -> Iterator[Suspicion]:
    undoing = _rejecting(source, block.where)
    # IS NOT NULL asks for the matched rows in so many words.
    if not undoing or any(
        isinstance(bare(c.this or c), exp.Is) or isinstance(c, exp.Is) for c in undoing
    ):
        return
    kept = block.sources[: block.sources.index(source)]
    if not any(map(negated, undoing)) and _is_label(block, source, kept):
        return
    read = [block.reads(found.node) for found in aggregates(block)]
    both = any(source in r for r in read) and any(r and source not in r for r in read)
    keys = [origin(Term(block, key)) for key in block.group if source not in block.reads(key)]
    each = bool(read) and any(key and key.repeats is False for key in keys)
    yield Suspicion(
        "DROPPED_ROWS",
        f"{shown(undoing[0])} in WHERE turns the LEFT JOIN to {source.label} into an inner "
        f"join: rows of {kept[0].label} without such a match are gone.",
        "Move the condition into ON.",
        changes("With the condition in ON", *_moved(source, join, undoing)),
        sure=both or (each and block.limit is None and not block.select.args.get("having")),
    )


def _is_label(block: Block, source: Source, kept: list[Source]) -> bool:
    """Selecting by a looked-up label is an ordinary filter, whatever the join is called."""
    counted = any(source in block.reads(found.node) for found in aggregates(block))
    return bool(source.table) and not counted and source in Grain(block).settled(kept)


def _moved(source: Source, join: exp.Join, conditions: list[exp.Expr]) -> list[Edit]:
    moved = " AND ".join(f"({sql(condition)})" for condition in conditions)
    edits = [replace(condition, "TRUE") for condition in conditions]
    if on := join.args.get("on"):
        return [*edits, replace(on, f"({sql(on)}) AND {moved}")]
    alias = sql(exp.to_identifier(source.alias, quoted=True))
    return [
        *edits,
        replace(source.node, f"(SELECT * FROM {sql(source.node)} WHERE {moved}) {alias}"),
    ]


def _by_later_join(block: Block, source: Source) -> Iterator[Suspicion]:
    for later in block.sources[block.sources.index(source) + 1 :]:
        join = later.join
        hangs = all(tie.far.source is source for tie in links(later) if tie.node in later.on)
        if join and not join.side and hangs and _rejecting(source, later.on):
            yield Suspicion(
                "DROPPED_ROWS",
                f"The inner join to {later.label} drops the rows that the LEFT JOIN to "
                f"{source.label} kept.",
                "Make it a LEFT JOIN too.",
                changes("As a LEFT JOIN", assign(join, "side", "LEFT"), assign(join, "kind", None)),
                sure=not _rejecting(later, block.where) and not _rejecting(source, block.where),
            )
