""" "Largest", "top 3" and "ranks second" must be true of the figure's row."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from analytics_agent.checks.claims.meaning import ranks, rows
from analytics_agent.checks.claims.meaning.ranks import Rank
from analytics_agent.checks.claims.meaning.rows import PICKED, Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import PARTS
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, listed, plain

_PHRASE_ENDS = plain.AUXILIARIES | listed(", : ( – — - came comes goes")
_WITHIN = listed("in of among for during within")


def wrong_rank(topic: Topic, reading: Reading) -> Iterator[str]:
    if reading.measure is topic.table.row_counter:
        return
    if topic.clause.says("followed") and topic.clause.earlier:
        yield from _wrong_successor(topic, reading)
    if topic.clause.says("majority") and not _is_most(topic, reading):
        yield '"majority" needs more than half'
    if rival := _also_true_of(topic, reading):
        yield f'"only" does not hold: the same is true of {rival}'
    for rank in topic.ranks:
        is_of_rows = topic.table.has_choice and reading.selection.named
        if rank.word == "most" and not is_of_rows and rank.token is topic.clause.sentence[0]:
            if not _is_most(topic, reading):
                yield f'"{rank.token.text}" needs more than half'
        elif rank.fits_extreme(reading.measure) and any(token.rows for token in rank.after):
            continue  # "The longest stay in Lyon" is Lyon's own maximum.
        elif not (
            _orders_labels(rank, topic) if is_of_rows else _is_held(rank, topic, reading.measure)
        ):
            yield from _wrong_place(rank, topic, reading)


def _is_most(topic: Topic, reading: Reading) -> bool:
    if topic.quantity.kind == "percent":
        return reading.value > 50
    values = (reading.measure.values[row] or 0 for row in topic.table.rows)
    return not reading.measure.is_additive or 2 * reading.operands[0].value > sum(values)


def _also_true_of(topic: Topic, reading: Reading) -> str | None:
    """Another row that "the only state above 1M" would fit."""
    table, measure, quantity = topic.table, reading.measure, topic.quantity
    factor = measure.factor(quantity)
    if factor and not reading.derivation and keys_of(topic.clause.after("only")) & table.keys:
        for row in sorted(table.rows - reading.selection.rows):
            value = measure.values[row]
            if value is not None and quantity.holds(value * factor, alone=True):
                return table.label(row)
    return None


def _wrong_successor(topic: Topic, reading: Reading) -> Iterator[str]:
    table, values = topic.table, reading.measure.values
    pair = rows.select(topic.clause.earlier[0], table).rows | reading.selection.rows
    ends = sorted(value for row in pair if (value := values[row]) is not None)
    for row in table.rows if len(ends) == 2 and len(table.dimensions) == 1 else ():
        if (value := values[row]) is not None and ends[0] < value < ends[1]:
            yield f'"followed by" does not hold: {table.label(row)} lies between them'


def _is_held(rank: Rank, topic: Topic, measure: Measure) -> bool:
    """Whether the column is the extreme itself, or the word is about a date: "the first in May"."""
    is_aside = rank.word != rank.token.word and bool(topic.table.dates)
    return is_aside or rank.fits_extreme(measure) or rank.word in measure.atoms


def _orders_labels(rank: Rank, topic: Topic) -> bool:
    """ "The lowest score, 1" ranks the labels themselves."""
    noun = keys_of(rank.after[:1])
    return any(d.keys & noun and all(map(str.isdecimal, d.rows)) for d in topic.table.dimensions)


def _wrong_place(rank: Rank, topic: Topic, reading: Reading) -> Iterator[str]:
    table, chosen, says = topic.table, reading.selection.rows, f'"{rank.token.text}"'
    problem = f"The result cannot show {says}: cite one with every row, or sorted from that end"
    is_shown = reading.selection.named and not _is_inside_row(rank, topic, reading.measure)
    first = rank.places.start
    last = rank.places.stop if len(rank.places) > 1 else first + len(chosen)
    for by in _ranked_by(rank, reading, table) if is_shown else ():
        if order := ranks.standings(rank, by, _peers(rank, topic, reading.selection), table):
            allowed = {by.values[row] for row in order[first:last]}
            wrong = min((row for row in chosen if by.values[row] not in allowed), default=None)
            if wrong is None:
                return
            place = f"number {order.index(wrong) + 1}" if wrong in order else "unranked"
            standing = f"{table.label(wrong)} is {place} and {table.label(order[0])} is first"
            problem = f"{says} does not hold: by `{by.name}`, {standing}"
    yield problem


def _is_inside_row(rank: Rank, topic: Topic, measure: Measure) -> bool:
    """ "The top shop in Texas" is not Texas, nor is "the lowest score in Texas" its average."""
    phrase = list(takewhile(lambda token: token.word not in _PHRASE_ENDS, rank.after))
    is_inside = any(token.rows and token.period is None for token in phrase[2:])
    is_extreme = measure.is_centre and not topic.said & words.STATISTICS
    if is_extreme and phrase and phrase[0].rows and phrase[0].period is None:
        return True
    return is_inside and (is_extreme or not ranks.is_of_rows(rank, topic.table))


def _ranked_by(rank: Rank, reading: Reading, table: Table) -> list[Measure]:
    """ "The lowest revenue per order" ranks by a quotient that no column holds."""
    if (
        len(reading.measures) != 2
        or " / " not in reading.derivation
        or rank.word in comparing.SIZES
    ):
        return ranks.ranked_by(rank, reading.measure, table)
    if reading.derivation.startswith("100%"):
        return []
    top, bottom = reading.measures
    pairs = zip(top.values, bottom.values, strict=True)
    cells = [a / b if a is not None and b else None for a, b in pairs]
    return [Measure(f"{top.name} / {bottom.name}", -1, "numeric", cells, top.recipe)]


def _peers(rank: Rank, topic: Topic, selection: Selection) -> frozenset[int]:
    """The rows that compete: in "the best month of 2018", those of 2018."""
    table = topic.table
    over_time = rank.word in comparing.PEAKS or keys_of(rank.after[:3]) & words.all_keys(PARTS)
    within = {
        name
        for before, token in pairwise(topic.clause.sentence)
        if before.word in _WITHIN or before is rank.token
        for name in token.rows
    }
    has_labels = len(selection.times) < len(selection.named)
    varying = [PICKED]
    for name in selection.named:
        if name in PARTS:
            is_fixed = (name in within and name != table.calendar.grain) or (
                has_labels and not over_time
            )
        else:
            is_fixed = bool(over_time and table.calendar.parts) or name in within
        varying += [] if is_fixed else [name]
    peers = selection.without(*varying).rows
    return peers if len(peers) > len(selection.rows) else table.rows
