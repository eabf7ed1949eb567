"""One date's day of the month less another's is not the days between them."""

from collections.abc import Iterator

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import TIMES, kind
from analytics_agent.checks.query.rewrites import replace
from analytics_agent.checks.query.syntax import shown, sql, uncast
from analytics_agent.checks.traps.suspicion import Suspicion, changes

# Each field, the one at which it starts again, and the true distance from `b` to `a`.
_FIELDS = {
    "month": (
        "year",
        "12 * (extract(year FROM {a}) - extract(year FROM {b})) "
        "+ extract(month FROM {a}) - extract(month FROM {b})",
    ),
    "day": ("month", "({a})::date - ({b})::date"),
    "hour": ("day", "extract(epoch FROM ({a})::timestamp - ({b})::timestamp) / 3600"),
    "minute": ("hour", "extract(epoch FROM ({a})::timestamp - ({b})::timestamp) / 60"),
}


def field_difference(block: Block) -> Iterator[Suspicion]:
    for node in block.find(exp.Sub):
        a, b = uncast(node.this), uncast(node.expression)
        if not isinstance(a, exp.Extract) or not isinstance(b, exp.Extract):
            continue
        unit, ends = a.name.lower(), (a.expression, b.expression)
        if unit != b.name.lower() or unit not in _FIELDS:
            continue
        larger, distance = _FIELDS[unit]
        if any(other.name.lower() == larger for other in block.find(exp.Extract)):
            continue
        if all(kind(Term(block, end)) in TIMES for end in ends):
            whole = distance.format(a=sql(ends[0]), b=sql(ends[1]))
            yield Suspicion(
                "LIKELY_SLIP",
                f"{shown(node)} is not the {unit}s between the two: the field starts again with "
                f"each {larger}.",
                "Subtract the dates themselves, or use age().",
                changes("With the whole distance", replace(node, f"({whole})"), by=0.01),
                # Two clocks are also compared on purpose, as for a time zone's offset.
                sure=unit in ("month", "day") and not block.where,
            )
