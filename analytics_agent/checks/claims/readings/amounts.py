"""A column's value over the rows that a sentence means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from analytics_agent.checks.claims.meaning import ranks, rows
from analytics_agent.checks.claims.meaning.rows import PICKED, Selection
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import plain

_CODES = words.keys("id code")
_IDENTIFYING = _CODES | words.keys("name title")


@dataclass(frozen=True)
class Amount:
    value: float
    measure: Measure
    rows: list[int]
    """One for a cell, several for their sum."""
    table: Table

    def __str__(self) -> str:
        if len(self.rows) == 1:
            return self.table.address(self.rows[0], self.measure)
        return f"sum of {self.measure.name} over {len(self.rows)} rows"


@dataclass(frozen=True)
class Reading:
    value: float
    """In the figure's own terms: per cent, its unit, and positive for the fall that it states."""
    operands: list[Amount]
    selection: Selection
    derivation: str = ""
    """Empty for a cell as it stands."""
    implied: frozenset[str] = frozenset()
    """Keys that the derivation itself makes true, such as `average`."""

    @property
    def measure(self) -> Measure:
        return self.operands[0].measure

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(operand.measure for operand in self.operands))

    @property
    def is_level(self) -> bool:
        """Whether it is a cell, or a plain sum of cells."""
        return len(self.operands) == 1 and not self.implied

    def __str__(self) -> str:
        return self.derivation or str(self.operands[0])


def amount(measure: Measure, selection: Selection, table: Table) -> Amount | None:
    """The cell of one row, or the sum of several where that means something."""
    is_total = not selection.named and len(table.total_rows) == 1
    chosen = table.total_rows if is_total else selection.rows
    if (len(chosen) > 1 and not measure.is_additive) or not _is_all_there(selection, table):
        return None
    values = [value for row in chosen if (value := measure.values[row]) is not None]
    return Amount(math.fsum(values), measure, sorted(chosen), table) if values else None


def _is_all_there(selection: Selection, table: Table) -> bool:
    """Whether a LIMIT cannot have cut off more rows that the same words would name."""
    named = selection.named
    if table.is_complete or PICKED in named or not table.has_choice:
        return True
    if any(d.name in named and d.keys & _IDENTIFYING for d in table.dimensions):
        return True
    if table.is_listing:
        return any(dimension.name in named for dimension in table.dimensions[:1])
    groups = [d.name for d in table.dimensions if d.recipe.is_key and not d.keys & _CODES]
    groups += [table.calendar.grain] if table.calendar.parts else []
    return bool(named) and all(name in named for name in groups)


def _ranking(topic: Topic, measure: Measure) -> Measure:
    """In "the top shop made $9K from 70 orders", it is the top shop by money."""
    table = topic.table
    for host in () if topic.ranks else filter(ranks.rank_claims, topic.clause.earlier):
        fitting = [other for other in table.measures if other.factor(host.quantity)]
        meant = Topic(host, table, topic.around).best_named(fitting)
        return meant[0] if len(meant) == 1 else measure
    return measure


def selections(topic: Topic, measure: Measure) -> Iterator[Selection]:
    """The rows that the words name or, where they leave that open, those that a rank picks."""
    clause, table, selection = topic.clause, topic.table, topic.selection
    if clause.is_denominator or (clause.earlier and clause.says(*plain.WHOLE)):
        yield rows.select(clause, table, inherit=False)
    if table.has_choice and (rank := topic.nearest_rank):
        is_open = not selection.named or len(selection.rows) > len(rank.places)
        if (
            is_open
            and ranks.is_of_rows(rank, table)
            and (picked := ranks.pick(rank, _ranking(topic, measure), selection.rows, table))
        ):
            yield selection.narrowed(PICKED, picked)
            if not selection.named:
                return
    is_cut = not selection.named and not table.is_complete
    if is_cut and any(other.says("these", "those") for other in (clause, *clause.earlier)):
        yield selection.narrowed(PICKED, table.rows)
    elif selection.named or len(table.rows) > 1 or not table.has_choice:
        yield selection
