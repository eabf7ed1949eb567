"""An id or a line number is a label: its sum measures nothing."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.kinds import WHOLE
from analytics_agent.checks.query.lineage import Origin, origin
from analytics_agent.checks.query.rewrites import over_rows
from analytics_agent.checks.query.syntax import operands, shown, sql, uncast
from analytics_agent.checks.traps.suspicion import Suspicion, measures


def summed_ids(block: Block) -> Iterator[Suspicion]:
    for found in aggregates(block, exp.Sum, exp.Avg):
        for factor in operands(found.value, exp.Mul):
            column = origin(Term(block, uncast(factor)))
            if column and _is_label(column):
                yield Suspicion(
                    "WRONG_GRAIN",
                    f"{shown(found.call)} takes {column.label} for a quantity, but it "
                    "identifies or numbers the rows.",
                    "To count rows, use count(*).",
                    measures(
                        partial(over_rows, block, f"sum({sql(factor)}), count({sql(factor)})"),
                        lambda row: f"It adds up to {figure(row[0])} over {row[1]:,} rows.",
                    ),
                    sure=True,
                )


def _is_label(column: Origin) -> bool:
    name, key = column.name, column.table.key
    if column.kind not in WHOLE:
        return False
    numbering = re.search("seq|line|position|index|number|(^|_)n[or]$", name)
    return column.identifies is not None or (len(key) > 1 and name in key and bool(numbering))
