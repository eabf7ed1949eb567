"""The named rows as a share of all rows, or of the group that follows "of"."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.rows import Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.readings.amounts import Reading, amount
from analytics_agent.checks.claims.results.measures import Measure


def shares(topic: Topic, measure: Measure, selection: Selection) -> Iterator[Reading]:
    table = topic.table
    if topic.quantity.kind != "percent" or measure.percent or not measure.is_additive:
        return
    whole = selection.without(*_parts(topic, selection))
    part, total = amount(measure, selection, table), amount(measure, whole, table)
    if part and total and total.value and whole.rows > selection.rows and table.is_complete:
        yield Reading(100 * part.value / total.value, [part, total], selection, f"{part} / {total}")


def _parts(topic: Topic, selection: Selection) -> set[str]:
    """The dimensions that pick the part out of the whole."""
    clause = topic.clause
    among = {name for token in clause.after("among") for name in token.rows}
    parts = selection.named.keys() - clause.groups(selection.named) - among
    if clause.says("rate"):
        # A late rate is the share of late rows; a state's share of the orders is no rate.
        traits = words.TRAITS - {"man", "woman"}
        return parts & {
            d.name for d in topic.table.dimensions if d.is_flag or d.meanings.keys() & traits
        }
    return parts - set(selection.times) or parts
