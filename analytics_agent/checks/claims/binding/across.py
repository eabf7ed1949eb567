"""A figure that follows from two others of its sentence, which different results hold."""

from analytics_agent.checks.claims.binding import wording
from analytics_agent.checks.claims.binding.bind import Outcome
from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.binding.readings import Reading, compare
from analytics_agent.checks.claims.binding.relations import difference


def derive_across(clause: Clause, bound: list[Outcome]) -> Outcome | None:
    """As the 4.4% in "262 of 6,000 orders (4.4%)", or the 50% in "up 50%, from 2M to 3M"."""
    levels = [o for o in bound if o.reading and o.clause.quantity.kind == "plain"]
    if len(levels) != 2 or levels[0].table is levels[1].table:
        return None
    is_base = [o.clause.is_denominator or o.clause.preposition in ("from", "of") for o in levels]
    first, second = levels[::-1] if is_base == [True, False] else levels
    assert first.reading and second.reading
    if len(first.reading.operands) + len(second.reading.operands) > 2:
        return None
    top, bottom = first.reading.operands[0], second.reading.operands[0]
    if (top.measure.is_count, top.measure.unit) != (bottom.measure.is_count, bottom.measure.unit):
        return None
    lexicon = top.measure.lexicon | bottom.measure.lexicon
    if wording.foreign_word(clause, first.table, lexicon, frozenset(), is_named=True):
        return None
    gap = difference(clause)
    if not gap and clause.quantity.kind == "plain":
        return None
    found: list[Reading] = list(compare(clause, top, bottom, first.reading.selection, gap))
    if found and clause.quantity.holds(found[0].value):
        return Outcome(clause, first.table, found[0])
    return None
