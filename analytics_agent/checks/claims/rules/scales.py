"""A rating is "out of 10" only if its column's values suggest that scale."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.readings.amounts import Reading

_USUAL_TOPS = (5, 10, 100)


def wrong_scale(topic: Topic, reading: Reading) -> Iterator[str]:
    if not (top := topic.quantity.out_of):
        return
    measure = reading.measure
    highest = max(
        value
        for other in topic.table.measures
        if other is measure
        or ("max" in other.names and other.recipe.inputs == measure.recipe.inputs)
        for value in other.values
        if value is not None
    )
    if highest > top or any(highest <= usual < top for usual in _USUAL_TOPS):
        yield f"Nothing shows that `{measure.name}` is out of {top}; select its highest value too"
