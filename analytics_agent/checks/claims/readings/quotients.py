"""Two columns of the same rows: a rate, a remainder, an amount per order, or both added up."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.rows import Selection
from analytics_agent.checks.claims.meaning.topic import Topic, is_said
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES, knows
from analytics_agent.checks.claims.readings.amounts import Amount, Reading, amount
from analytics_agent.checks.claims.results.measures import Measure


def quotients(topic: Topic, measure: Measure, selection: Selection) -> Iterator[Reading]:
    clause, table = topic.clause, topic.table
    is_percent = topic.quantity.kind == "percent"
    contrary = topic.denies(measure)
    if not (is_percent or contrary or clause.says("per", "average", "and", "plus", "including")):
        return
    if not _is_tally(measure) or not (top := amount(measure, selection, table)):
        return
    for other in table.measures:
        if other is measure or not _is_tally(other):
            continue
        bottom = amount(other, selection, table)
        if bottom and bottom.value and contrary:
            yield from _rest(topic, top, bottom, selection, contrary)
        elif bottom and bottom.value:
            yield from (_rate if is_percent else _per_or_plus)(topic, top, bottom, selection)


def _is_tally(measure: Measure) -> bool:
    return measure.is_count or (measure.is_additive and not measure.percent)


def _named(measure: Measure, keys: frozenset[str]) -> bool:
    return any(knows(measure.names, key) for key in keys)


def _rate(topic: Topic, top: Amount, bottom: Amount, selection: Selection) -> Iterator[Reading]:
    base = keys_of(topic.clause.after("of", "to"))
    tests = {*top.measure.recipe.conditions} - {*bottom.measure.recipe.conditions}
    telling = (top.measure.names - bottom.measure.names).union(
        *(v for c in tests for v in c.voices)
    )
    if top.measure.is_count != bottom.measure.is_count or topic.clause.says("including"):
        return
    # Where no column is named as the base, a count is a part of the larger count.
    is_unnamed = not any(_named(measure, base) for measure in topic.table.measures)
    is_whole = is_unnamed and bottom.measure.is_count and top.value <= bottom.value
    said = topic.near - base
    is_part = any(knows(telling, key) for key in said) or (
        "missing" in telling and is_said("missing", said)
    )
    if is_part and (is_whole or _named(bottom.measure, base)):
        yield Reading(100 * top.value / bottom.value, [top, bottom], selection, f"{top} / {bottom}")


def _rest(
    topic: Topic, part: Amount, whole: Amount, selection: Selection, contrary: frozenset[str]
) -> Iterator[Reading]:
    """Those that were not late: a count, less the count that has one more filter."""
    is_within = {*whole.measure.recipe.conditions} < {*part.measure.recipe.conditions}
    if is_within and part.measure.is_count and whole.measure.is_count:
        value, derivation = whole.value - part.value, f"{whole} - {part}"
        if topic.quantity.kind == "percent":
            value, derivation = 100 * value / whole.value, f"100% - {part} / {whole}"
        if topic.quantity.is_bare or topic.quantity.kind == "percent":
            yield Reading(value, [whole, part], selection, derivation, contrary)


def _per_or_plus(
    topic: Topic, top: Amount, bottom: Amount, selection: Selection
) -> Iterator[Reading]:
    clause, operands = topic.clause, [top, bottom]
    one, other = top.measure, bottom.measure
    if not (factor := one.factor(topic.quantity)):
        return
    per = keys_of(clause.after("per"))
    if not per and clause.says("average"):
        per = topic.near & ENTITIES - keys_of(clause.noun)
    if other.is_count and _named(other, per):
        implied = frozenset(["average", "ticket"])
        yield Reading(
            factor * top.value / bottom.value, operands, selection, f"{top} / {bottom}", implied
        )
    named = [topic.near & (a.names - b.names) for a, b in ((one, other), (other, one))]
    both = all(named) or (
        any(named) and clause.says("together", "combined", "including") and not selection.named
    )
    is_sum = one.position < other.position and clause.says("and", "plus", "including")
    if both and is_sum and factor == other.factor(topic.quantity):
        yield Reading(factor * (top.value + bottom.value), operands, selection, f"{top} + {bottom}")
