"""The values that a figure may stand for: a named cell, or a few derivations from named cells.

Nothing here looks at the figure's value, so a large result offers no more chances than a small one.
"""

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.readings.amounts import Reading, selections
from analytics_agent.checks.claims.readings.comparisons import comparisons, is_proportion_of_row
from analytics_agent.checks.claims.readings.counts import row_counts
from analytics_agent.checks.claims.readings.levels import levels
from analytics_agent.checks.claims.readings.quotients import quotients
from analytics_agent.checks.claims.readings.shares import shares

_OF_ONE_SELECTION = (levels, shares, quotients)


def readings(topic: Topic) -> list[Reading]:
    if topic.difference or topic.quantity.kind == "multiple":
        return list(comparisons(topic))
    if counted := list(row_counts(topic)):
        return counted
    found = list(comparisons(topic)) if is_proportion_of_row(topic) else []
    is_change = topic.quantity.signed or topic.clause.says("growth", "change")
    for measure in topic.table.measures:
        for selection in selections(topic, measure) if is_change or not measure.is_change else ():
            for read in _OF_ONE_SELECTION:
                found += read(topic, measure, selection)
    return found
