"""A join to a table with several matching rows counts each value once for every match."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import (
    WEIGHED,
    Aggregate,
    aggregates,
    is_aggregated,
    partition,
    value_columns,
)
from analytics_agent.checks.query.blocks import Block, Ref, Source, Term
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.filters import filters_on, known_join, levels, links
from analytics_agent.checks.query.grain import Fact, Grain, holds
from analytics_agent.checks.query.kinds import NUMBERS, TIMES, kind, kind_named
from analytics_agent.checks.query.lineage import Origin, ancestry, definition, origin, origins
from analytics_agent.checks.query.rewrites import over_rows, row_identity
from analytics_agent.checks.query.syntax import columns, core, shown, sql, walk
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def fan_out(block: Block) -> Iterator[Suspicion]:
    if not any(len(level.sources) > 1 for level in levels(block)):
        return
    weighed = [found for found in aggregates(block, *WEIGHED) if not found.distinct]
    grain = Grain(block) if weighed else None
    for found in weighed:
        if grain and not (found.window and is_aggregated(block)):
            yield from _judge(grain, found)


def _judge(grain: Grain, found: Aggregate) -> Iterator[Suspicion]:
    block = grain.block
    keys = partition(block, found.window) if found.window else block.group
    owners, certain = _owners(grain, found)
    known = grain.settled(owners, keys)
    loose = grain.loose(known) if owners else []
    if not loose:
        return
    culprit = max(loose, key=lambda source: bool(_joined_on(source, known)))
    joined = _joined_on(culprit, known)
    evidence = _evidence(culprit, joined)
    sure = (
        certain
        and evidence is not None
        and not filters_on(culprit, block)
        and not _is_read(culprit, block, [*found.conditions, found.node])
        and not _is_lookup(grain, owners)
        and not _may_be_meant(block, found, owners, joined, keys)
    )
    cure = "Count DISTINCT keys" if isinstance(found.call, exp.Count) else ""
    yield Suspicion(
        "FAN_OUT",
        f"{shown(found.call)} takes each row of {owners[0].label} once for every matching row of "
        f"{culprit.label}{f', which has {evidence}' if evidence else ''}.",
        f"{cure or f'Reduce {culprit.label} to one row for each key first'}, or filter by EXISTS.",
        measures(partial(_question, grain, found, owners, keys), partial(_effect, found)),
        sure,
    )


def _owners(grain: Grain, found: Aggregate) -> tuple[list[Source], bool]:
    """The sources whose rows an aggregate is about, and whether the query says so plainly."""
    block, leaves = grain.block, [leaf[-1] for leaf in grain.leaves]
    if found.argument and _is_apportioned(Term(block, found.argument)):
        return [], False
    if read := [s for name in found.measures for s in _holders(Term(block, name), leaves)]:
        return list(dict.fromkeys(read)), True
    noun = names.counted(found.alias)
    named = [s for s in leaves if noun and s.table and names.entity(s.table) == noun]
    if len(named) == 1 and found.is_additive:
        return named, True
    if isinstance(found.call, exp.Avg) and found.argument:
        tested = {ref.source for ref in ancestry(Term(block, found.argument))}
        return [leaf for leaf in leaves if leaf in tested], False
    # A bare count is right for the finest table, unless there is none: then it counts pairs.
    if len({leaf.label for leaf in leaves}) < len(leaves) or not all(map(links, leaves)):
        return [], False
    return [min(leaves, key=lambda s: len(grain.loose(grain.settled([s], block.group))))], False


def _holders(term: Term, leaves: list[Source]) -> Iterator[Source]:
    ref = term.block.resolve(term.node)
    if ref and ref.source in leaves:
        yield ref.source
    elif ref and ref.source.inner:
        for inner in ref.definitions():
            if any(isinstance(node, exp.RowNumber) for node in walk(inner.node)):
                continue
            for name in value_columns(inner.node):
                yield from _holders(inner.at(name), leaves)


def _is_apportioned(argument: Term) -> bool:
    """`amount / lines` and `amount * share` spread a value over its repeats on purpose."""
    block, node = definition(argument, core)
    divisors = [inner.expression for inner in walk(node) if isinstance(inner, exp.Div)]
    parts = [definition(Term(block, n), core).node for d in divisors for n in (d, *columns(d))]
    return any(isinstance(part, exp.Count | exp.Window) for part in parts)


def _joined_on(source: Source, known: set[Fact]) -> list[Origin]:
    refs = (Ref(source, name) for name in source.names or ())
    return [column for ref in refs if holds(ref, known) and (column := origin(ref.term))]


def _evidence(culprit: Source, joined: list[Origin]) -> str | None:
    """What the profiles show of the repeats."""
    if not culprit.table or not culprit.table.exact or not joined:
        return None
    column = joined[0]
    if len(joined) == 1 and column.repeats:
        return f"{column.filled:,} rows for {column.column.distinct:,} values of {column.ref.name}"
    return None


def _is_read(culprit: Source, block: Block, nodes: list[exp.Expr]) -> bool:
    return any(ref.source is culprit for node in nodes for ref in ancestry(Term(block, node)))


def _is_lookup(grain: Grain, owners: list[Source]) -> bool:
    """Whether filters pick a single row, of which the profiles say nothing."""
    fixed = grain.settled()
    return all(owner in fixed for owner in owners)


def _may_be_meant(
    block: Block, found: Aggregate, owners: list[Source], joined: list[Origin], keys: list[exp.Expr]
) -> bool:
    """A product's weight is rightly summed once for each sale; an order's total is not."""
    table = owners[0].table
    if not table:
        return False
    own = [origin(Ref(owners[0], column.name).term) for column in table.columns]
    if not any(
        known_join(block.query.catalog, joined[0], key) and key and not key.repeats for key in own
    ):
        return False
    if isinstance(found.call, exp.Count) or not found.measures:
        # Grouped by something on the far side, a count of links is what is usually wanted.
        read = [column for key in keys for column in origins(Term(block, key))]
        return bool(keys) and any(column.ref.source is not owners[0] for column in read)
    return not any(kind_named(column.type) in TIMES for column in table.columns)


def _question(grain: Grain, found: Aggregate, owners: list[Source], keys: list[exp.Expr]) -> str:
    block, argument = grain.block, found.argument
    identities = [row_identity(grain.leaf(owner), f"_row{n}") for n, owner in enumerate(owners)]
    parts = [*(value for value, _ in identities), *map(sql, keys)]
    value = sql(argument) if argument and not argument.is_star else "1"
    if (
        not argument
        or kind(Term(block, argument)) not in NUMBERS
        or isinstance(found.call, exp.Count)
    ):
        value = f"CASE WHEN ({value}) IS NOT NULL THEN 1 END"
    if isinstance(found.call, exp.Sum):
        value = f"nullif({value}, 0)"
    if found.filter:
        value = f"CASE WHEN {sql(found.filter)} THEN {value} END"
    outputs = ", ".join(f"{part} AS k{n}" for n, part in enumerate(parts))
    rows = over_rows(block, f"{outputs}, {value} AS v", [e for _, es in identities for e in es])
    return f"""
        SELECT sum(copies), count(*), sum(v * copies), sum(v)
        FROM (SELECT count(*) AS copies, avg(v) AS v FROM ({rows}) joined WHERE v IS NOT NULL
              GROUP BY {", ".join(f"k{n}" for n in range(len(parts)))}) once"""


def _effect(found: Aggregate, row: Sequence[Any]) -> str | None:
    joined, once, inflated, true = (float(cell or 0) for cell in row)
    if joined == once:
        return None
    counts = f"{figure(once)} rows became {figure(joined)}"
    if isinstance(found.call, exp.Avg):
        inflated, true = inflated / joined, true / once
    if not isinstance(found.call, exp.Sum | exp.Avg) or (inflated, true) == (joined, once):
        return f"{counts}."
    if inflated == true:
        return f"{counts}."
    return f"{counts}: taking each once gives {figure(true)} in all instead of {figure(inflated)}."
