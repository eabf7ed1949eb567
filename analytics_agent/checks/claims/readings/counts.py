"""The number of rows: "27 states", where each row is a state."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning import rows
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.readings.amounts import Amount, Reading


def row_counts(topic: Topic) -> Iterator[Reading]:
    clause, table, quantity = topic.clause, topic.table, topic.quantity
    noun = keys_of(clause.noun[-1:])
    if not quantity.is_bare or not noun or not (table.is_complete or clause.says("these", "those")):
        return
    if any(m.is_count and noun & (m.names | m.entities) for m in table.measures):
        return
    selection, counter = rows.select(clause, table, inherit=False), table.row_counter
    dimension = next((d for d in table.dimensions if noun & d.keys), None)
    if dimension:
        size = len({dimension.cells[row] for row in selection.rows} - {None})
        derivation = f"number of {dimension.name} values"
    elif table.is_listing and noun & (counter.lexicon | words.PEOPLE_KEYS):
        size, derivation = len(selection.rows), "number of rows"
    else:
        return
    yield Reading(
        size, [Amount(size, counter, [], table)], selection, derivation, frozenset(["distinct"])
    )
