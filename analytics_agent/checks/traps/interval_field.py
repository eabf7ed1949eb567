"""`extract(hour FROM interval)` is the hours beyond whole days, not the length in hours."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind, kind
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import bare, shown, sql
from analytics_agent.checks.traps.suspicion import Suspicion, changes

_SECONDS = {
    "year": 31_557_600,
    "month": 2_629_800,
    "day": 86_400,
    "hour": 3600,
    "minute": 60,
    "second": 1,
}


def interval_field(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.Extract):
        unit, span = _unit(node), Term(block, bare(node.expression))
        if unit not in _SECONDS or kind(span) is not Kind.INTERVAL:
            continue
        # `age` counts in years, months and days; a difference of times in days and below.
        aged = any(isinstance(inner, exp.Anonymous) for inner in definition(span).node.walk())
        largest = _SECONDS["year" if aged else "day"]
        others = [_unit(n) for n in block.find(exp.Extract) if bare(n.expression) == span.node]
        with_larger = any(_SECONDS.get(other, 0) > _SECONDS[unit] for other in others)
        if _SECONDS[unit] == largest or (_SECONDS[unit] < largest and with_larger):
            continue
        length = f"extract(epoch FROM {{0}}) / {_SECONDS[unit]}"
        if aged and unit == "month":  # whose seconds PostgreSQL reckons at 30 days
            length = "12 * extract(year FROM {0}) + extract(month FROM {0})"
        whole = length.format(sql(span.node))
        yield Suspicion(
            "LIKELY_SLIP",
            f"{shown(node)} gives only that field of the interval, not its length in {unit}s.",
            f"Use {length.format('…')}.",
            changes("With the whole length", replace(node, f"floor({whole})"), by=0.01),
            sure=bool(block.refs(span.node)),
        )


def _unit(node: exp.Extract) -> str:
    return node.name.lower().removesuffix("s")
