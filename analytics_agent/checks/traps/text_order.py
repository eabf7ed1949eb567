"""Dates and numbers that are stored as text sort by their first character: '9' comes after '10'."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from analytics_agent.catalog.records import ColumnProfile
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind
from analytics_agent.checks.query.lineage import origin
from analytics_agent.checks.query.rewrites import over_table
from analytics_agent.checks.query.syntax import COMPARISONS, comparisons, quoted, shortened
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_DATE = re.compile(r"\d\d?([/.-])\d\d?\1(\d\d|\d{4})( [\d:. APM]+)?")
_AMOUNT = re.compile(r"[$€£]?-?(0|[1-9][\d,]*)(\.\d+)? ?(%|[a-z]{1,3})?")


def text_order(block: Block) -> Iterator[Suspicion]:
    ranked = [node.this for node in block.find(exp.Min, exp.Max)]
    for node in block.find(*COMPARISONS):
        ranked += [side.left for side in comparisons(node) if side.operator not in ("=", "<>")]
    if block.limit is not None and (order := block.select.args.get("order")):
        ranked.append(block.meaning(order.expressions[0].this))
    for node in ranked:
        column = origin(Term(block, node))
        if column and column.kind is Kind.TEXT and (held := _held(column.profile)):
            yield Suspicion(
                "LIKELY_SLIP",
                f"{column.label} holds {held} as text, which is ordered character by character.",
                f"Convert it first, with {'to_date' if held == 'dates' else 'a cast'}.",
                measures(
                    partial(over_table, column, "min({0}), max({0})"),
                    lambda row: (
                        f"That puts {shortened(' first and '.join(map(quoted, row)))} last."
                    ),
                ),
                sure=held == "dates",
            )


def _held(column: ColumnProfile) -> str | None:
    seen = [value for value in (column.min, column.max, *(column.values or column.common)) if value]
    if seen and all(map(_DATE.fullmatch, seen)):
        return "dates"
    # Codes of one length sort as their numbers do.
    amounts = [value for value in seen if _AMOUNT.fullmatch(value)]
    widths = {len(re.split(r"\D", value.lstrip("$€£-").replace(",", ""))[0]) for value in amounts}
    return "numbers" if len(amounts) >= 0.8 * len(seen) and len(widths) > 1 else None
