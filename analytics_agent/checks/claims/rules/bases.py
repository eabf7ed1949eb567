"""A percentage is of one whole: "7% of late orders" is not the late rate."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import UNSPECIFIC, Measure
from analytics_agent.checks.claims.vocabulary import concepts


def wrong_base(topic: Topic, reading: Reading) -> Iterator[str]:
    measure, base = reading.measure, topic.clause.base
    if topic.quantity.kind != "percent" or measure.is_change:
        return
    is_share = measure.is_share or (measure.is_additive and len(reading.measures) == 1)
    if is_share and measure.is_money and "rate" in keys_of(topic.clause.own) - measure.alias:
        yield f"A share of `{measure.name}` is no rate"
    if is_share and any(token.count for token in base):
        yield f"`{measure.name}` gives shares of all rows, not of the first few"
    if reading.derivation or not base:
        return
    groups = topic.clause.groups(reading.selection.named) - {*PARTS}
    is_outside = "window" in measure.operations and any(
        d.name in groups and not d.keys & measure.recipe.partition for d in topic.table.dimensions
    )
    if is_outside or keys_of(base) & _numerator(measure, keys_of(base[:-1])):
        yield f"`{measure.name}` is not a share of {' '.join(token.text for token in base)}"


def _numerator(measure: Measure, adjectives: frozenset[str]) -> frozenset[str]:
    """The keys that describe the part, and not the whole."""
    above, below = measure.recipe.sides or (frozenset(), frozenset())
    found = above & (concepts.MARKED | words.TRAITS)
    if not measure.is_share:
        found |= measure.names & words.TRAITS
        if "average" in measure.operations and "divide" not in measure.operations:
            found |= measure.alias & measure.recipe.inputs
        if not measure.is_money:
            found |= (measure.alias - UNSPECIFIC - ENTITIES) & adjectives
    return found - below - measure.routine_keys
