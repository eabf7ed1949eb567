"""Bind one figure to one result, or say why it cannot be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from analytics_agent.checks.claims.binding import ranking, rows, wording
from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.binding.comparisons import wrong_direction
from analytics_agent.checks.claims.binding.readings import Reading, readings
from analytics_agent.checks.claims.binding.timing import wrong_period
from analytics_agent.checks.claims.prose.words import opposite
from analytics_agent.checks.claims.results.measures import UNSPECIFIC, Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary.concepts import MARKED

_HINT_ROWS = 10_000


@dataclass(frozen=True)
class Surroundings:
    """What is known of a sentence beyond the one result."""

    labels: frozenset[int] = frozenset()
    """Where it names a row or a filter's value of any cited result."""
    heard: frozenset[str] = frozenset()
    """The keys of the text before it."""
    is_dated: bool = False


@dataclass(frozen=True)
class Outcome:
    clause: Clause
    table: Table
    reading: Reading | None
    """The one that holds, or else the likeliest meant."""
    problem: str | None = None
    closeness: int = 0
    """How well a failure fits, to choose among several results' failures."""


def bind(clause: Clause, table: Table, around: Surroundings) -> Outcome:
    found = list(readings(clause, table))
    if not found:
        return Outcome(clause, table, None, _no_reading(clause, table, around))
    problems = [next(_misnamed(clause, table, reading, around), None) for reading in found]
    fitting = _best_named(clause, table, [r for r, p in zip(found, problems, strict=True) if not p])
    failure = None
    for reading in fitting:
        if _holds(
            clause,
            reading,
            alone=len(found) == 1
            or (_is_named(clause, reading) and len(fitting) == 1 and not clause.quantity.is_bare),
        ):
            problem = next(_misplaced(clause, table, reading), None)
            if not problem:
                return Outcome(clause, table, reading)
            failure = Outcome(clause, table, reading, problem, 4)
    if failure:
        return failure
    stated = clause.quantity.value
    if fitting:
        nearest = min(fitting, key=lambda reading: abs(abs(reading.value) - abs(stated)))
        return Outcome(clause, table, nearest, _wrong_value(clause, table, nearest), 3)
    at = min(range(len(found)), key=lambda at: abs(found[at].value - stated))
    return Outcome(clause, table, found[at], problems[at], 1 + _holds(clause, found[at]))


def _holds(clause: Clause, reading: Reading, *, alone: bool = False) -> bool:
    quantity = clause.quantity
    if quantity.grouped and not reading.formula and reading.measures[0].is_count:
        quantity = replace(quantity, value=quantity.grouped, step=1)
    is_interval = (
        clause.edge
        and len(reading.selection.rows) == 1
        and not reading.measures[0].names & {"min", "max"}
    )
    return (replace(quantity, hedge=clause.edge) if is_interval else quantity).holds(
        reading.value, alone=alone
    )


def _is_named(clause: Clause, reading: Reading) -> bool:
    said = wording.said_keys(clause)
    return any(
        wording.knows(measure.names, key)
        for measure in reading.measures
        for key in said - UNSPECIFIC
    )


def _misnamed(
    clause: Clause, table: Table, reading: Reading, around: Surroundings
) -> Iterator[str]:
    """Why a reading is not of what the sentence speaks about, whatever its value."""
    measures = reading.measures
    lexicon = reading.implied.union(*(measure.lexicon for measure in measures))
    if word := wording.foreign_word(
        clause, table, lexicon, around.labels, _is_named(clause, reading)
    ):
        yield (
            f'Nothing ties "{word.text}" to `{measures[0].name}`: use the words of the result\'s '
            "columns, labels and filters, or cite a query that has this one"
        )
    for measure in measures:
        if reading.formula != "100% - {}" and (measure is measures[0] or measure.names & MARKED):
            yield from wording.mismatches(clause, table, measure, is_cell=not reading.formula)
        if measure.names & {"max", "min"} and not ranking.asks_for_extreme(clause, measure):
            yield f"`{measure.name}` is an extreme that the sentence does not ask for"
        if condition := wording.unsaid_filter(
            clause,
            table,
            measure,
            around.heard | frozenset(map(opposite, reading.implied)),
        ):
            yield f"`{measure.name}` covers only rows where {condition.text}; say so"
    row = next(iter(reading.operands[0].rows), None)
    if problem := wrong_period(clause, table, measures, row, is_dated=around.is_dated):
        yield problem


def _best_named(clause: Clause, table: Table, found: list[Reading]) -> list[Reading]:
    quantity = clause.quantity
    if quantity.is_bare and not quantity.is_whole and not quantity.grouped:
        found = [r for r in found if r.formula or not r.measures[0].is_count] or found
    single = [reading.measures[0] for reading in found if len(reading.measures) == 1]
    best = wording.best_named(clause, table, list(dict.fromkeys(single)))
    return [
        reading for reading in found if len(reading.measures) > 1 or reading.measures[0] in best
    ]


def _misplaced(clause: Clause, table: Table, reading: Reading) -> Iterator[str]:
    """Why a reading whose value fits still does not support the sentence."""
    for operand in reading.operands:
        measure = operand.measure
        if not measure.recipe.grounded or any(map(measure.is_typed, operand.rows)):
            yield f"`{measure.name}` is typed into the code, not computed from a table"
    measure = reading.measures[0]
    if measure.position >= 0:
        for rank in ranking.rank_claims(clause):
            if problem := ranking.wrong_rank(rank, clause, measure, reading.selection, table):
                yield problem
        if problem := wrong_direction(clause, reading, table):
            yield problem


def describe(reading: Reading) -> str:
    return (reading.formula or "{}").format(*(operand.describe() for operand in reading.operands))


def _wrong_value(clause: Clause, table: Table, reading: Reading) -> str:
    quantity = clause.quantity
    suffix = {"percent": "%", "points": " points", "multiple": "x"}.get(quantity.kind, "")
    suffix = f" {quantity.unit.name}" if quantity.unit else suffix
    size = abs(reading.value)
    shown = f"{size:,.2f}".removesuffix(".00") if size >= 100 else f"{size:.4g}"
    if reading.value < 0 < quantity.value:
        return f"{describe(reading)} is {shown}{suffix} in the other direction"
    problem = f"{describe(reading)} is {'-' * (reading.value < 0)}{shown}{suffix}"
    owner = _owner(clause, table, reading.measures)
    return f"{problem}; {clause.figure.text} fits {owner}" if owner else problem


def _owner(clause: Clause, table: Table, first: list[Measure]) -> str | None:
    """A cell that the figure does fit, for a hint alone."""
    quantity = clause.quantity
    for measure in () if quantity.hedge else dict.fromkeys([*first, *table.measures]):
        if factor := measure.factor(quantity):
            for row, value in enumerate(measure.values[:_HINT_ROWS]):
                if value is not None and quantity.holds(value * factor):
                    return table.address(row, measure)
    return None


def _no_reading(clause: Clause, table: Table, around: Surroundings) -> str:
    selection = rows.select(clause, table)
    if not selection.rows:
        return "The result has no row for what the sentence names; cite a query that has"
    word = wording.foreign_word(clause, table, table.lexicon, around.labels, False)
    owner = _owner(clause, table, [])
    hint = f"; {clause.figure.text} fits {owner}" if owner else ""
    if word:
        return f'The result has no row or column for "{word.text}"{hint}'
    if owner and (len(selection.rows) > 1 or not selection.named):
        return f"The sentence does not say which row it is about{hint}: name it as the result does"
    return "No named cell holds a figure of this kind or unit; compute it in a query and cite that"
