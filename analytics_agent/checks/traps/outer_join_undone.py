"""A condition on the optional side of a LEFT JOIN throws away the rows that it was to keep."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.filters import is_cut
from analytics_agent.checks.query.grain import grain_of, passes_rows_on
from analytics_agent.checks.query.joins import links
from analytics_agent.checks.query.lineage import ancestry, origin, sources_of
from analytics_agent.checks.query.nulls import may_be_unmatched, requiring
from analytics_agent.checks.query.rewrites import (
    Edit,
    as_left_join,
    identifier,
    over_rows,
    replace,
    row_identities,
)
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.query.syntax import negated, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes, measures


def outer_join_undone(block: Block) -> Iterator[Suspicion]:
    for at, source in enumerate(block.sources):
        if source.inner and passes_rows_on(source.inner):
            yield from _from_outside(source)
        if source.join and source.join.side == "LEFT":
            yield from _by_where(source, source.join, block.sources[:at])
            yield from _by_later_join(source, block.sources[:at], block.sources[at + 1 :])
        elif source.join and source.join.side == "RIGHT":
            for earlier in block.sources[:at]:
                yield from _by_where(earlier, source.join, [source])


def _by_where(source: Source, join: exp.Join, kept: list[Source]) -> Iterator[Suspicion]:
    block = source.block
    undoing = requiring(source, block.where)
    # IS NOT NULL asks for the matched rows in so many words.
    if not undoing or any(condition.find(exp.Is) for condition in undoing):
        return
    counted = any(source in block.reads(found.node) for found in aggregates(block))
    # Selecting by a looked-up label is an ordinary filter, whatever the join is called.
    label = source.table and not counted and source in grain_of(block).settled(kept)
    if label and not any(map(negated, undoing)):
        yield from _by_far_end(source, undoing, kept)
        return
    yield Suspicion(
        "DROPPED_ROWS",
        f"{shown(undoing[0])} in WHERE turns the {join.side} JOIN with {source.label} into an "
        f"inner join: rows of {kept[0].label} without such a match are gone.",
        "Move the condition into ON.",
        changes("With the condition in ON", *_moved(source, join, undoing)),
        sure=(counted and _counts(block, kept)) or _lists_each(block, kept),
    )


def _by_far_end(
    source: Source, undoing: list[exp.Expr], earlier: list[Source]
) -> Iterator[Suspicion]:
    """In a chain of LEFT JOINs, a condition on the last undoes those before it too."""
    block, kept = source.block, [one for one in earlier if not one.optional]
    middle = [t.far.source for t in links(source) if t.far.source in earlier]
    if not kept or not middle or not middle[0].optional or not _counts(block, middle):
        return
    # Without a breakdown of the kept side, it is an ordinary filter.
    broken_down = any(block.reads(key) <= {*kept} for key in block.group)
    if not (broken_down and _counts(block, kept)) and not _lists_each(block, kept):
        return
    (row,), edits = row_identities([(kept[0],)])
    met = " AND ".join(f"({sql(condition)})" for condition in undoing)
    outputs = f"count(DISTINCT {row}) FILTER (WHERE {met}), count(DISTINCT {row})"
    edits += [replace(condition, "TRUE") for condition in undoing]
    yield Suspicion(
        "DROPPED_ROWS",
        f"{shown(undoing[0])} in WHERE also undoes the LEFT JOIN to {middle[0].label}: rows of "
        f"{kept[0].label} without such a match are gone.",
        "Move the condition into a FILTER of the aggregates that it is meant for.",
        measures(
            partial(over_rows, block, outputs, edits),
            lambda row: f"{row[0]:,} of {row[1]:,} remain." if row[0] < row[1] else None,
        ),
        sure=_lists_each(block, kept),
    )


def _from_outside(subquery: Source) -> Iterator[Suspicion]:
    """The outer join is in a subquery or CTE, and the condition in the block that reads it."""
    block = subquery.block
    for condition in requiring(subquery, block.where) if aggregates(block) else ():
        inside = (ref for ref in ancestry(Term(block, condition)) if ref.source.block is not block)
        optional = next((ref.source for ref in inside if may_be_unmatched(ref)), None)
        if not optional or condition.find(exp.Is):
            continue
        kept = {source for source in optional.block.sources if not source.optional}
        counts = (sources_of(Term(block, found.node)) for found in aggregates(block, exp.Count))
        if any(read & kept and optional not in read for read in counts):
            yield Suspicion(
                "DROPPED_ROWS",
                f"{shown(condition)} in WHERE undoes the outer join with {optional.label} in "
                f"{subquery.label}: the rows without a match are gone.",
                "Move the condition into that join's ON.",
                changes("With them", replace(condition, f"({sql(condition)}) IS NOT FALSE")),
            )


def _by_later_join(source: Source, kept: list[Source], later: list[Source]) -> Iterator[Suspicion]:
    block = source.block
    for other in later:
        hangs = all(tie.far.source is source for tie in links(other) if tie.node in other.on)
        chosen = requiring(other, block.where) or requiring(source, block.where)
        if other.join and not other.join.side and hangs and requiring(source, other.on):
            yield Suspicion(
                "DROPPED_ROWS",
                f"The inner join to {other.label} drops the rows that the LEFT JOIN to "
                f"{source.label} kept.",
                "Make it a LEFT JOIN too.",
                changes("As a LEFT JOIN", as_left_join(other.join)),
                sure=not chosen and (_counts(block, kept) or _lists_each(block, kept)),
            )


def _counts(block: Block, kept: list[Source]) -> bool:
    """Whether an aggregate is about the kept side alone."""
    return any(set() < block.reads(found.node) <= {*kept} for found in aggregates(block))


def _lists_each(block: Block, kept: list[Source]) -> bool:
    """Whether the result is meant to have a row for each row of the kept side."""
    keys = [origin(Term(block, key)) for key in block.group if block.reads(key) <= {*kept}]
    each = any(key and key.repeats is False for key in keys)
    return each and bool(aggregates(block)) and not is_cut(block)


def _moved(source: Source, join: exp.Join, conditions: list[exp.Expr]) -> list[Edit]:
    moved = " AND ".join(f"({sql(condition)})" for condition in conditions)
    edits = [replace(condition, "TRUE") for condition in conditions]
    if on := join.args.get("on"):
        return [*edits, replace(on, f"({sql(on)}) AND {moved}")]
    narrowed = f"(SELECT * FROM {sql(source.node)} WHERE {moved}) {identifier(source.alias)}"
    return [*edits, replace(source.node, narrowed)]
