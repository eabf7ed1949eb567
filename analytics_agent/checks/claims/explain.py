"""Tell the writer of an unbound figure what is true, and how to make the claim checkable."""

from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.rules.strangers import stranger

_HINT_ROWS = 2_000
_SUFFIXES = {"percent": "%", "points": " points", "multiple": "x", "plain": ""}


def other_value(topic: Topic, reading: Reading) -> str:
    quantity, size = topic.quantity, abs(reading.value)
    shown = f"{size:,.2f}".removesuffix(".00") if size >= 100 else f"{size:.4g}"
    if unit := quantity.unit:
        shown += f" {unit.name}{'s' * (len(unit.name) > 2)}"
    shown += _SUFFIXES[quantity.kind]
    if reading.value < 0 < quantity.value and topic.difference:
        return f"{reading} is {shown} in the other direction"
    return f"{reading} is {'-' * (reading.value < 0)}{shown}{_hint(topic, reading.measures)}"


def no_cell(topic: Topic) -> str:
    table, selection = topic.table, topic.selection
    if not selection.rows:
        return "The result has no row for what the sentence names; cite a query that has"
    hint = _hint(topic, [])
    if token := stranger(topic, table.lexicon, is_named=False):
        return f'The result has no row or column for "{token.text}"{hint}'
    if hint and table.has_choice and (len(selection.rows) > 1 or not selection.named):
        return f"The sentence does not say which row it is about{hint}: name it as the result does"
    if not table.is_complete and len(selection.rows) > 1:
        return "A LIMIT cut the result, so it holds no total; compute that in a query"
    return "No named cell holds a figure of this kind or unit; compute it in a query and cite that"


def _hint(topic: Topic, likeliest: list[Measure]) -> str:
    """A cell that the figure does fit. It supports nothing, but often shows the slip."""
    quantity, table = topic.quantity, topic.table
    reach = quantity.step + 0.02 * abs(quantity.value)
    for measure in () if quantity.hedge else dict.fromkeys([*likeliest, *table.measures]):
        if factor := measure.factor(quantity):
            for row, value in enumerate(measure.values[:_HINT_ROWS]):
                if value is None or abs(value * factor - quantity.value) > reach:
                    continue
                if quantity.holds(value * factor):
                    return f"; {topic.clause.figure.text} fits {table.address(row, measure)}"
    return ""
