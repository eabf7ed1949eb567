""" "Rose from … to" and "higher than" must agree with the cells."""

from collections.abc import Iterator
from itertools import pairwise

from analytics_agent.checks.claims.meaning import rows
from analytics_agent.checks.claims.meaning.relations import difference, direction
from analytics_agent.checks.claims.meaning.rows import PICKED
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.readings.amounts import Reading, amount
from analytics_agent.checks.claims.results.measures import FORMAL
from analytics_agent.checks.claims.vocabulary import comparing

_MOVES = comparing.MOVEMENTS | comparing.CAUSATIVES


def wrong_direction(topic: Topic, reading: Reading) -> Iterator[str]:
    clause, quantity = topic.clause, topic.quantity
    if (
        topic.difference
        or quantity.kind == "multiple"
        or reading.measure is topic.table.row_counter
    ):
        return
    before = (token for token in reversed(clause.sentence) if token.start < clause.figure.start)
    moved = next((token for token in before if token.word in _MOVES), None)
    if moved and not clause.is_range and clause.preposition in ("from", "to"):
        change = _movement(topic, reading)
        if change is None and not any(map(difference, clause.earlier)):
            yield f'The result has no earlier value to show "{moved.text}"; name or cite one'
        elif change is not None and change * direction(moved.word, reading.measure) < 0:
            yield f'"{moved.text}" does not hold: `{reading.measure.name}` went the other way'
    elif reading.selection.times and not any(map(difference, (*clause.earlier, *clause.later))):
        yield from _wrong_trend(topic, reading)
    for token in clause.tokens:
        if token.word in comparing.COMPARATIVES:
            yield from _wrong_comparative(token, topic, reading)


def _wrong_trend(topic: Topic, reading: Reading) -> Iterator[str]:
    """ "Sales fell in May, at 5M" and "5M in May, up from April" state a move besides the level."""
    clause, table, measure = topic.clause, topic.table, reading.measure
    moves = [token for token in clause.tokens if token.word in comparing.MOVEMENTS]
    if len(moves) != 1 or measure.is_change or clause.earlier or clause.later:
        return
    name, selection = reading.selection.times[0], reading.selection
    bases = [t.rows[name] for t in clause.remark if name in t.rows]
    base = selection.narrowed(name, bases[0]) if bases else rows.baseline(clause, selection, table)
    start = amount(measure, base, table) if base else None
    series = [start.value, reading.operands[0].value] if start else []
    if clause.says("every", "each"):
        in_order = sorted(selection.without(name).rows, key=table.calendar.order)
        series = [value for row in in_order if (value := measure.values[row]) is not None]
    sign = direction(moves[0].word, measure)
    if any(sign * (later - earlier) < 0 for earlier, later in pairwise(series)):
        yield f'"{moves[0].text}" does not hold: `{measure.name}` went the other way'


def _movement(topic: Topic, reading: Reading) -> float | None:
    """How far the value moved, where the figure is the start or the end of a move."""
    clause, table, quantity = topic.clause, topic.table, topic.quantity
    others = [*(c for c in clause.later[:1] if c.preposition in ("from", "to")), *clause.earlier]
    others = [c for c in others if c.quantity.kind == quantity.kind and not difference(c)]
    if clause.preposition == "from":
        return others[0].quantity.value - quantity.value if others else 0
    if any(other.preposition == "from" for other in others):
        return 0
    base = rows.baseline(clause, reading.selection, table)
    start = amount(reading.measure, base, table) if base else None
    return reading.operands[0].value - start.value if start else None


def _wrong_comparative(word: Token, topic: Topic, reading: Reading) -> Iterator[str]:
    clause, table = topic.clause, topic.table
    at = clause.sentence.index(word)
    before, after = clause.sentence[:at], clause.sentence[at:]
    beside = keys_of(after[:2]) - FORMAL - table.keys
    measure = next(
        (m for m in (reading.measure, *table.measures) if m.names & beside), reading.measure
    )
    sides = [
        [
            reading.selection.without(PICKED).narrowed(name, side.rows[name])
            for side in (first, second)
        ]
        for second in after
        for name, named in second.rows.items()
        for first in reversed(before)
        if first.rows.get(name, named) != named
    ]
    # "Late orders have the higher score" sets them against the one other row.
    is_alone = not (sides or clause.earlier or clause.later) and len(table.rows) == 2
    if is_alone and (other := rows.baseline(clause, reading.selection, table)):
        sides = [[reading.selection, other]]
    if sides:
        values = [found.value for side in sides[0] if (found := amount(measure, side, table))]
    else:
        # Where columns or results are compared, the sentence's two figures are the two sides.
        figures = [token.quantity for token in clause.sentence if token.quantity]
        alike = len({(figure.kind, figure.currencies) for figure in figures}) == 1
        values = [figure.value for figure in figures if alike]
    if len(values) == 2 and (values[0] - values[1]) * direction(word.word, measure) <= 0:
        yield f'"{word.text}" does not hold: it is {values[0]:,.6g} against {values[1]:,.6g}'
