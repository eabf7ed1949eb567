"""Tables that no condition ties together give every pairing of their rows."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.aggregates import WEIGHED, aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.filters import filters_on
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.sources import Source
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def missing_join(block: Block) -> Iterator[Suspicion]:
    tables = [source for source in block.sources if source.table]
    if len(tables) < 2:
        return
    tied = _tied_to(tables[0])
    for source in tables[1:]:
        if source in tied or (source.join and source.join.kind == "CROSS"):
            continue
        # Pairing with one row, such as a table of parameters, multiplies nothing.
        fixed = grain_of(block).settled()
        if source in fixed or all(table in fixed for table in tables if table in tied):
            continue
        yield Suspicion(
            "FAN_OUT",
            f"No condition ties {source.label} to {tables[0].label}, so each row of one is "
            "paired with every row of the other.",
            "Add the join condition, or write CROSS JOIN if that is meant.",
            measures(
                lambda: over_rows(block, "count(*)"),
                lambda row: f"The join has {int(row[0]):,} rows." if int(row[0]) > 1 else None,
            ),
            sure=_shows_repeats(block) and not filters_on(source, block),
        )
        return


def _shows_repeats(block: Block) -> bool:
    return not is_aggregated(block) or not all(one.distinct for one in aggregates(block, *WEIGHED))


def _tied_to(start: Source) -> set[Source]:
    block, tied = start.block, {start}
    ties = [_sources_in(block, predicate) for predicate in block.predicates]
    ties += [{source, *_sources_in(block, source.node)} for source in block.sources]
    while more := {source for tie in ties if tie & tied for source in tie} - tied:
        tied |= more
    return tied


def _sources_in(block: Block, node: exp.Expr) -> set[Source]:
    """Also those that its subqueries read."""
    return {ref.source for name in node.find_all(exp.Column) if (ref := block.resolve(name))}
