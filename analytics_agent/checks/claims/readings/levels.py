"""A cell; or the total, mean, lowest or highest of several; or what is left of 100%."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.rows import Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.readings.amounts import Amount, Reading, amount
from analytics_agent.checks.claims.results.measures import Measure


def levels(topic: Topic, measure: Measure, selection: Selection) -> Iterator[Reading]:
    clause, table, factor = topic.clause, topic.table, measure.factor(topic.quantity)
    if factor is None:
        return
    is_mean = clause.says("average") and measure.is_additive and not measure.percent
    is_of_each = clause.says("each", "every", "both") and not (
        is_mean or clause.says("across", "total")
    )
    # What holds of each named row's mean or rate holds of them together.
    is_rate = measure.percent and "average" in measure.operations
    if selection.named and table.is_complete and (measure.is_centre or is_rate):
        is_of_each = is_of_each or not measure.is_additive
    if len(selection.rows) > 1 and (clause.is_range or is_of_each):
        yield from _extreme(topic, measure, selection, factor)
        return
    is_bounds = clause.is_range and not clause.edge and not selection.named
    found = amount(measure, selection, table)
    if not found or (is_bounds and not measure.names & {"min", "max"}):
        return
    value, size = found.value * factor, len(found.rows)
    yield Reading(value, [found], selection, str(found) if size > 1 else "")
    if size > 1 and is_mean and _is_per_row(topic, measure):
        yield Reading(value / size, [found], selection, f"{found} / {size}", frozenset(["average"]))
    contrary = topic.denies(measure)
    if contrary and topic.quantity.kind == "percent":
        yield Reading(100 - value, [found], selection, f"100% - {found}", contrary)


def _is_per_row(topic: Topic, measure: Measure) -> bool:
    """A mean of monthly totals is no mean per order."""
    per = keys_of(topic.clause.after("per", "a", "each", "average")) & words.ENTITIES
    return per <= topic.table.keys | (measure.names if measure.is_count else frozenset())


def _extreme(
    topic: Topic, measure: Measure, selection: Selection, factor: float
) -> Iterator[Reading]:
    """An end of a range, or the row that comes nearest to breaking what is said of each."""
    clause, table = topic.clause, topic.table
    values = {row: value for row in selection.rows if (value := measure.values[row]) is not None}
    sign = {"<": 1, ">": -1}.get(topic.quantity.hedge[:1], 0)
    if not values or not (table.is_complete or selection.named or table.starts_at(measure, sign)):
        return
    low, high = (end(values, key=values.__getitem__) for end in (min, max))
    if clause.is_range:
        row = high if clause.is_upper_end else low
    else:
        low_holds = topic.quantity.holds(values[low] * factor, alone=True)
        row = high if low_holds and ">" not in topic.quantity.hedge else low
    yield Reading(values[row] * factor, [Amount(values[row], measure, [row], table)], selection)
