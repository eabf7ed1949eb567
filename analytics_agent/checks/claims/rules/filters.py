"""A figure about some of the data must not read as if it were about all of it."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning.topic import Topic, is_said
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.conditions import Condition
from analytics_agent.checks.claims.results.measures import UNSPECIFIC, Measure
from analytics_agent.checks.claims.vocabulary import listed, plain

_UNFILTERED = plain.WHOLE | listed(
    "placed place created submitted received booked dataset database"
)


def unsaid_filter(topic: Topic, reading: Reading) -> Iterator[str]:
    said = keys_of(topic.clause.sentence).union(
        topic.said, topic.around.heard, map(words.opposite, reading.implied)
    )
    said -= {"sell"} - reading.measure.lexicon  # "We sold" says no test of a price.
    # "Orders placed" and "all orders" take in the unfinished ones that a routine filter drops.
    is_of_all = reading.is_level and reading.measure.is_count and topic.clause.says(*_UNFILTERED)
    for measure in reading.measures:
        for condition in measure.recipe.conditions:
            if (condition.routine and not is_of_all) or condition.part or not condition.voices:
                continue
            given = frozenset() if condition.routine else topic.table.keys
            is_voiced = any(
                all(is_said(key, said) or key in given for key in voice)
                for voice in condition.voices
            )
            if is_voiced or _only_drops_rows(condition, topic, reading):
                continue
            if not _is_in_name(condition, measure, topic, said):
                yield f"`{measure.name}` covers only rows where {condition.text}; say so"


def _only_drops_rows(condition: Condition, topic: Topic, reading: Reading) -> bool:
    """A filter on the labels or on the groups' sizes changes no cell, but does change a total."""
    table, named = topic.table, reading.selection.named
    is_whole = reading.measure.is_share or any(
        len(operand.rows) != 1 and not (named and operand is reading.operands[0])
        for operand in reading.operands
    )
    subject = condition.subject or condition.keys
    if labels := [dimension.name for dimension in table.dimensions if dimension.keys >= subject]:
        return not (is_whole or topic.ranks or named.keys().isdisjoint(labels))
    is_size = condition.on_groups or any(subject == measure.alias for measure in table.measures)
    return is_size and table.has_choice and _is_shared(condition, topic) and not is_whole


def _is_shared(condition: Condition, topic: Topic) -> bool:
    return all(condition in measure.recipe.conditions for measure in topic.table.measures)


def _is_in_name(condition: Condition, measure: Measure, topic: Topic, said: frozenset[str]) -> bool:
    """Whether the column's own name, such as `big_spenders`, stands for the filter and is said."""
    recipe = measure.recipe
    rivals = sum(other.subject == condition.subject for other in recipe.conditions)
    if recipe.sides and rivals > 1:
        return True
    # "5 stars" is only a part of `score >= 4`, whatever the column is called.
    if any(key[0] == "=" and voice - {key} for voice in condition.voices for key in voice & said):
        return False
    is_shared = _is_shared(condition, topic)
    # Beside `card_payments`, "card" is the query's own word for `type = 'credit_card'`.
    named = frozenset().union(*(other.alias for other in topic.table.measures))
    if is_shared and any(voice & named & said - ENTITIES for voice in condition.voices):
        return True
    telling = measure.alias - UNSPECIFIC - ENTITIES - recipe.inputs - words.all_keys(recipe.tables)
    # "Instalments" can say `installments > 1`, but "score" cannot say `score = 1`.
    is_choice = all(key[0] == "=" for voice in condition.voices for key in voice)
    telling -= condition.subject if is_choice else condition.subject - said
    telling |= measure.alias & words.all_keys(plain.QUALITIES | plain.SOME)
    telling -= words.MEASURES if is_shared else {"revenue", "sell"}
    # The "late" of `late_orders` stands for the test of lateness, and not for the state too.
    for other in recipe.conditions if is_shared else ():
        if other.subject != condition.subject and not other.routine:
            telling = telling - other.keys if _is_shared(other, topic) else frozenset()
    return any(is_said(key, said) for key in telling)
