"""A number that was typed into the code is no evidence."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.readings.amounts import Reading


def typed_in(topic: Topic, reading: Reading) -> Iterator[str]:
    for operand in reading.operands:
        measure = operand.measure
        if not measure.recipe.grounded or any(map(measure.is_typed, operand.rows)):
            yield f"`{measure.name}` is typed into the code; compute it from a table"
