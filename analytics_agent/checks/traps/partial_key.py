"""A join on only part of a composite key matches each row with its partner's siblings too."""

from collections.abc import Iterator

from analytics_agent.checks.query.aggregates import WEIGHED, aggregates
from analytics_agent.checks.query.blocks import Block, Ref
from analytics_agent.checks.query.grain import grain_of
from analytics_agent.checks.query.joins import known_join, links
from analytics_agent.checks.query.lineage import traced
from analytics_agent.checks.query.rewrites import restrict
from analytics_agent.checks.query.syntax import sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def partial_key(block: Block) -> Iterator[Suspicion]:
    for tie in (tie for source in block.sources if source.table for tie in links(source)):
        child, parent = tie.near.source, tie.far.source
        join = known_join(block.query.catalog, traced(tie.near), traced(tie.far))
        if not join or len(join.child_columns) < 2 or not parent.table or parent.block is not block:
            continue
        if parent in grain_of(block).settled([child], block.group):
            continue
        whole = " AND ".join(
            f"{sql(Ref(child, own).term.node)} = {sql(Ref(parent, key).term.node)}"
            for own, key in zip(join.child_columns, join.parent_columns, strict=True)
        )
        yield Suspicion(
            "FAN_OUT",
            f"A row of {child.label} has one partner in {parent.label}, by "
            f"({', '.join(join.parent_columns)}); the join uses only part of that, and finds more.",
            "Join on all of those columns.",
            changes("With the whole key", restrict(block, whole)),
            sure=any(not found.distinct for found in aggregates(block, *WEIGHED)),
        )
