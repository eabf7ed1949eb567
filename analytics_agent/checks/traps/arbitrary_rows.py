"""LIMIT without ORDER BY takes whichever rows come first: neither a sample nor a top."""

from collections.abc import Iterator

from analytics_agent.checks.query.aggregates import aggregates, is_aggregated
from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.lineage import levels
from analytics_agent.checks.query.rewrites import assign
from analytics_agent.checks.traps.suspicion import Suspicion, changes


def arbitrary_rows(block: Block) -> Iterator[Suspicion]:
    if not aggregates(block):
        return
    for inner in levels(block):
        if not inner.limit or any(b.select.args.get("order") for b in levels(inner)):
            continue
        probe = changes("Without the LIMIT", assign(inner.select, "limit", None))
        if inner is not block and inner.limit > 1:
            rows = max((s.table.row_count for s in inner.sources if s.table), default=0)
            yield Suspicion(
                "LIKELY_SLIP",
                f"The aggregate sees only {inner.limit:,} arbitrary rows, because a LIMIT "
                "without ORDER BY comes before it.",
                "Remove the LIMIT, or add ORDER BY for a top.",
                probe,
                sure=rows > inner.limit and not is_aggregated(inner),
            )
        elif inner is block and block.group and block.query.arms == [block]:
            fact = f"LIMIT {inner.limit:,} without ORDER BY shows arbitrary groups, not the top."
            yield Suspicion("LIKELY_SLIP", fact, "Add ORDER BY.", probe)
