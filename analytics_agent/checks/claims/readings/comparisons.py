"""A difference, change or multiple: between two rows, between two columns, or held by a column."""

from collections.abc import Iterator
from itertools import permutations

from analytics_agent.checks.claims.meaning import rows
from analytics_agent.checks.claims.meaning.pairs import pair
from analytics_agent.checks.claims.meaning.rows import Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.readings.amounts import Amount, Reading, amount, selections
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.vocabulary import comparing


def is_proportion_of_row(topic: Topic) -> bool:
    """ "RJ sold 31% of what SP did", "half as many as SP"."""
    clause = topic.clause
    return topic.quantity.kind == "percent" and any(
        len(tokens) == 2 and tokens[0] in clause.head and tokens[1] in clause.tail
        for tokens in rows.mentions(clause, inherit=False).values()
    )


def comparisons(topic: Topic) -> Iterator[Reading]:
    table, sides = topic.table, pair(topic.clause, topic.table)
    for measure in table.measures:
        yield from _held(topic, measure, sides)
    if sides and sides[0].rows.isdisjoint(sides[1].rows):
        # A year of twelve months says nothing against one of eight.
        is_fair = not sides[0].times or len(sides[0].rows) == len(sides[1].rows)
        for measure in table.measures if is_fair else ():
            first, second = (amount(measure, side, table) for side in sides)
            if first and second and not measure.is_change:
                yield from compare(topic, first, second, sides[0])
    for columns in _column_pairs(topic):
        first, second = (amount(measure, topic.selection, table) for measure in columns)
        if first and second:
            yield from compare(topic, first, second, topic.selection)


def compare(topic: Topic, first: Amount, second: Amount, selection: Selection) -> Iterator[Reading]:
    quantity, gap, measure = topic.quantity, topic.difference, first.measure
    sign, operands = gap.sign(measure) if gap else 1, [first, second]
    if quantity.kind == "multiple" or not gap:
        if sign < 0 and quantity.value > 1:
            first, second = second, first
        if first.value > 0 and second.value > 0:
            ratio = first.value / second.value * (100 if quantity.kind == "percent" else 1)
            yield Reading(ratio, operands, selection, f"{first} / {second}")
    elif quantity.kind == "percent":
        if second.value > 0:
            change = 100 * sign * (first.value / second.value - 1)
            yield Reading(change, operands, selection, f"{first} / {second} - 1")
    elif factor := measure.factor(quantity):
        value = factor * sign * (first.value - second.value)
        yield Reading(
            abs(value) if gap.is_gap else value, operands, selection, f"{first} - {second}"
        )


def _column_pairs(topic: Topic) -> Iterator[tuple[Measure, Measure]]:
    """Two columns that the sentence tells apart: "revenue is 6x freight", or two years'."""
    places = {token.key: token.start for token in reversed(topic.clause.sentence)}
    named = [m for m in topic.table.measures if m.period or m.names & places.keys()]
    for first, second in permutations(named, 2):
        if (first.percent, first.is_count, first.unit) != (
            second.percent,
            second.is_count,
            second.unit,
        ):
            continue
        if first.period and second.period:
            is_same = not (first.alias ^ second.alias) & words.CONCEPT_KEYS
            is_later = periods.order(first.period) > periods.order(second.period)
            if is_same and is_later != _looks_back(topic):
                yield first, second
            continue
        mine = [places[key] for key in first.names - second.names if key in places]
        theirs = [places[key] for key in second.names - first.names if key in places]
        if mine and theirs and min(mine) < min(theirs):
            yield first, second


def _looks_back(topic: Topic) -> bool:
    """Whether an earlier period is the subject, as in "2022 was 1.5x 2023"."""
    clause = topic.clause
    sides = [[t.period for t in part if t.period] for part in (clause.head, clause.tail)]
    return all(sides) and periods.order(sides[0][0]) < periods.order(sides[1][0])


def _held(
    topic: Topic, measure: Measure, sides: tuple[Selection, Selection] | None
) -> Iterator[Reading]:
    """A column that holds the change, gap or ratio itself."""
    quantity, gap = topic.quantity, topic.difference
    factor = measure.factor(quantity)
    if not factor:
        return
    if quantity.kind == "multiple":
        factor *= not _is_reversed(topic, measure)
    elif gap and (measure.is_change or _is_own_gap(topic, measure, sides)):
        factor *= gap.sign(measure) * (-1 if measure.is_fall else 1)
        if _is_reversed(topic, measure) and gap.word not in comparing.MOVEMENTS:
            factor *= 0 if quantity.kind == "percent" else -1
        if quantity.kind != "plain" and not measure.recipe.opaque:
            factor *= (quantity.kind == "points") == measure.is_in_points
    else:
        return
    for selection in _held_rows(topic, measure, sides) if factor else ():
        if len(selection.rows) == 1 and (found := amount(measure, selection, topic.table)):
            value = found.value * factor
            yield Reading(abs(value) if gap and gap.is_gap else value, [found], selection)


def _is_own_gap(topic: Topic, measure: Measure, sides: tuple[Selection, Selection] | None) -> bool:
    """A delivery time is a difference of dates, but "2 days slower in May" compares two rows."""
    subtracted = (measure.recipe.sides or (frozenset(), frozenset()))[1]
    is_between_rows = sides and measure.unit and subtracted.isdisjoint(topic.said)
    return "subtract" in measure.operations and not is_between_rows


def _held_rows(
    topic: Topic, measure: Measure, sides: tuple[Selection, Selection] | None
) -> list[Selection]:
    """A change is kept in the later row, and is the change from the row just before."""
    clause, table, named = topic.clause, topic.table, rows.mentions(topic.clause)
    if sides and any(tokens[1:] for tokens in named.values()):
        before = rows.baseline(clause, sides[0], table)
        return [sides[0]] if before and before.rows == sides[1].rows else []
    if sides and not named and len(table.rows) == 2:
        return [sides[0]]
    return list(selections(topic, measure))


def _is_reversed(topic: Topic, measure: Measure) -> bool:
    """Whether the sentence's subject is what the column subtracts or divides by."""
    left, right = measure.recipe.sides or (frozenset(), frozenset())
    return next((t.key for t in topic.clause.sentence if t.key in left | right), None) in right
