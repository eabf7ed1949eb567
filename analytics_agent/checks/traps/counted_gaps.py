"""`count(*)` over a LEFT JOIN gives 1, not 0, where nothing matches."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query import names
from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.joins import Link, known_join, links
from analytics_agent.checks.query.lineage import traced
from analytics_agent.checks.query.nulls import requiring
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def counted_gaps(block: Block) -> Iterator[Suspicion]:
    for source in block.sources:
        ties = links(source) if source.optional else []
        if ties := [tie for tie in ties if not tie.far.source.optional]:
            yield from _judge(block, ties[0])


def _judge(block: Block, tie: Link) -> Iterator[Suspicion]:
    source, catalog = tie.near.source, block.query.catalog
    tests = [test for test in block.find(exp.Is) if source in block.reads(test)]
    counts = [found for found in aggregates(block) if found.counts_rows and not found.filter]
    if not counts or tests or requiring(source, block.conditions):
        return
    if source in grain_of(block).settled(s for s in block.sources if not s.optional):
        return
    join = known_join(catalog, traced(tie.near), traced(tie.far))
    if join and join.childless == 0 and len(source.on) == 1:
        return
    # Beside a count of the matches, `count(*)` is there to show the difference.
    beside = any(source in block.reads(found.node) for found in aggregates(block, exp.Count))
    for found in counts:
        if names.counted(found.alias) != ("row",):
            key = tie.near.term.node
            yield Suspicion(
                "WRONG_GRAIN",
                f"{shown(found.call)} also counts 1 for each row of {tie.far.source.label} that "
                f"has no match in {source.label}, so it counts neither table.",
                f"Use count({source.alias}.{tie.near.name}).",
                changes("Counting matches", replace(found.call, f"count({sql(key)})")),
                sure=bool(join and join.childless) and not beside,
            )
