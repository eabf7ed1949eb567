"""An age counted to today, in data that stopped long ago, mostly measures the export's age."""

from collections.abc import Iterator
from datetime import date

from sqlglot import exp

from analytics_agent.checks.query import calendar, names
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.coverage import coverage
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.periods import NOW, dates_in
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import COMPARISONS, comparisons, shown, uncast
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_STALE_DAYS = 90


def since_today(block: Block) -> Iterator[Suspicion]:
    ages: list[tuple[exp.Expr, exp.Expr]] = [(node, node.this) for node in block.find(exp.Sub)]
    ages += [(n, n.expressions[0]) for n in block.find(exp.Anonymous) if _is_age(n)]
    # `max(day) < now() - interval '90 days'` asks for an age too.
    for test in block.find(*COMPARISONS) if block.find(*NOW) else ():
        for left, _, right in comparisons(test):
            latest = isinstance(definition(Term(block, left), uncast).node, exp.Max)
            ages += [(test, right.this)] if latest and isinstance(right, exp.Sub) else []
    for node, first in ages:
        today = uncast(first)
        for column in dates_in([Term(block, node)]) if isinstance(today, NOW) else ():
            covered = coverage(column.profile)
            if not covered or names.says(column.name, "birth birthday birthdate born dob"):
                continue
            end = calendar.last_day(covered.full)
            if (date.today() - end).days > _STALE_DAYS:
                then = f"{'date' if isinstance(today, exp.CurrentDate) else 'timestamp'} '{end}'"
                yield Suspicion(
                    "PARTIAL_PERIOD",
                    f"{shown(node)} counts to today, but {column.label} stops on {end}.",
                    "Count to the data's last date.",
                    changes("As of that date", replace(today, then)),
                )


def _is_age(call: exp.Anonymous) -> bool:
    return call.name.lower() == "age" and len(call.expressions) == 2
