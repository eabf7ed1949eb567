"""The number of rows: "27 states", or "three states exceed $1M", where each row is a state."""

from collections.abc import Iterator

from analytics_agent.checks.claims.meaning import rows
from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.meaning.rows import PICKED, Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import keys_of
from analytics_agent.checks.claims.readings.amounts import Amount, Reading
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import listed

_SIDES = {">": 1, ">=": 1, "<": -1, "<=": -1}
_NO_TEST = listed(", ; ( and together combined total across")


def row_counts(topic: Topic) -> Iterator[Reading]:
    clause, table = topic.clause, topic.table
    for other in _neighbours(clause):
        if _is_test_of(clause, other, table) and (narrowest := _passing(topic)):
            yield narrowest
            return
        is_count = _is_test_of(other, clause, table)
        if is_count and (narrowest := _passing(Topic(other, table, topic.around))):
            derivation = f"number of rows whose {narrowest.measure.name} passes the bound"
            yield _count(len(narrowest.selection.rows), derivation, narrowest.selection, table)
            return
    if not _counts_rows(clause, table) or not (table.is_complete or clause.says("these", "those")):
        return
    selection, noun = rows.select(clause, table, inherit=False), keys_of(clause.noun[-1:])
    if dimension := next((d for d in table.dimensions if noun & d.keys), None):
        # In "Peru is the cheapest of 56 countries" the count is not of Peru.
        if clause.preposition in ("of", "among"):
            selection = selection.without(dimension.name)
        size = len({dimension.cells[row] for row in selection.rows} - {None})
        yield _count(size, f"number of {dimension.name} values", selection, table)
    else:
        yield _count(len(selection.rows), "number of rows", selection, table)


def _count(size: int, derivation: str, selection: Selection, table: Table) -> Reading:
    counted = Amount(size, table.row_counter, [], table)
    return Reading(size, [counted], selection, derivation, frozenset(["distinct"]))


def _counts_rows(clause: Clause, table: Table) -> bool:
    quantity, noun = clause.quantity, keys_of(clause.noun[-1:])
    if quantity.kind != "plain" or quantity.currencies:
        return False
    if table.calendar.grain in (quantity.unit and quantity.unit.name, *noun):
        has_durations = any(measure.unit for measure in table.measures)
        return not (table.dimensions or table.calendar.is_weekly or has_durations)
    if quantity.unit or any(m.is_count and noun & (m.names | m.entities) for m in table.measures):
        return False
    # In "900 one-star ratings" the ratings are of one row, and are not the rows.
    if any(d.name in t.rows and noun & d.keys for t in clause.noun for d in table.dimensions):
        return False
    kinds = table.row_counter.lexicon | words.PEOPLE_KEYS if table.is_listing else frozenset()
    return bool(noun & kinds.union(*(dimension.keys for dimension in table.dimensions)))


def _neighbours(clause: Clause) -> list[Clause]:
    """The figures on either side, past the 27 of "3 of 27 states"."""
    sides = () if clause.is_denominator else (clause.later, clause.earlier)
    return [c for side in sides for c in [c for c in side if not c.is_denominator][:1]]


def _is_test_of(bound: Clause, count: Clause, table: Table) -> bool:
    """Whether `bound` says which rows `count` counts."""
    if bound.quantity.hedge not in _SIDES:
        return False
    first, second = sorted((bound, count), key=lambda clause: clause.figure.start)
    return (
        _NO_TEST.isdisjoint(token.word for token in (*first.tail, *first.remark, *second.head))
        and (first is count or count.preposition == "in")
        and not count.says("first", "last", "past", "final")
        and _counts_rows(count, table)
    )


def _passing(topic: Topic) -> Reading | None:
    """The rows that pass the figure's bound, with the cell that does so most narrowly."""
    table, quantity, selection = topic.table, topic.quantity, topic.selection
    fitting = [m for m in table.measures if m.factor(quantity) and not (topic.counts and m.percent)]
    meant = topic.best_named(fitting)
    # With a second dimension a row is no whole state.
    if len(meant) != 1 or len(table.dimensions) + bool(table.calendar.parts) > 1:
        return None
    measure, side = meant[0], _SIDES[quantity.hedge]
    factor = measure.factor(quantity) or 0
    cells = {
        row: value
        for row in (table.rows if table.dimensions else selection.rows)
        if (value := measure.values[row]) is not None and quantity.holds(value * factor, alone=True)
    }
    is_cut = not table.is_complete and (
        max(table.rows) in cells or not table.starts_at(measure, side)
    )
    named = (found for token in topic.clause.sentence for found in token.rows.values())
    if not cells or is_cut or (table.dimensions and any(found - cells.keys() for found in named)):
        return None
    row = min(cells, key=lambda row: side * cells[row])
    passing = Selection({PICKED: frozenset(cells)}, table.rows)
    return Reading(cells[row] * factor, [Amount(cells[row], measure, [row], table)], passing)
