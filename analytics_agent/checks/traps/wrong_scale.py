"""A threshold above every value, such as 5 for 5% of a column of fractions."""

from collections.abc import Iterator
from functools import partial

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.differences import as_number, figure
from analytics_agent.checks.query.kinds import NUMBERS
from analytics_agent.checks.query.lineage import origin
from analytics_agent.checks.query.rewrites import over_table
from analytics_agent.checks.query.syntax import COMPARISONS, comparisons, number, shown
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def wrong_scale(block: Block) -> Iterator[Suspicion]:
    for node in block.find(*COMPARISONS):
        for subject, operator, value in comparisons(node):
            threshold = number(value) if operator in (">", ">=", "=") else None
            column = origin(Term(block, subject)) if threshold else None
            if not threshold or not column or column.kind not in NUMBERS:
                continue
            top = as_number(column.profile.max) if column.table.exact else None
            # Just above the largest value, it is a test of the data; far above, another unit.
            if top and 0 < 2 * top <= threshold and column.identifies is None:
                met = f"count(*) FILTER (WHERE {{}} {operator} {threshold}), count(*)"
                yield Suspicion(
                    "UNKNOWN_VALUE",
                    f"{shown(node)} is out of reach: {column.label} runs from "
                    f"{figure(column.profile.min)} to {figure(top)}.",
                    "Check its unit and scale.",
                    measures(
                        partial(over_table, column, met),
                        lambda row: f"{row[0]:,} of {row[1]:,} rows meet it.",
                    ),
                    sure=top <= 1 < threshold,
                )
