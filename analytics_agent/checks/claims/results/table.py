"""A result's columns, sorted into those that measure and those that label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import Period
from analytics_agent.checks.claims.records import BoundCell
from analytics_agent.checks.claims.results.conditions import Condition
from analytics_agent.checks.claims.results.dimensions import Calendar, Dimension, column_periods
from analytics_agent.checks.claims.results.measures import Measure, number
from analytics_agent.checks.claims.results.recipes import Recipe, read_recipes
from analytics_agent.gateway.results import Cell, Result
from analytics_agent.ledger.records import Execution, Finding

_NUMERIC = {"smallint", "integer", "bigint", "numeric", "real", "double precision", "interval"}
_IDENTIFIERS = {"id", "code", "zip", "prefix"}
_AGGREGATES = {"count", "total", "average", "max", "min", "divide", "median"}


@dataclass(frozen=True, eq=False)
class Cited:
    """An execution with its whole result. Indexed on first use, so keep it for many claims."""

    execution: Execution
    result: Result
    about: str = ""
    """Names that a sentence may give to the data as a whole, such as its folder's."""

    @cached_property
    def table(self) -> "Table":
        return Table(self)

    @property
    def warnings(self) -> list[Finding]:
        """The query's warnings, each with the execution that shows it."""
        return [
            warning.model_copy(update={"execution_id": warning.execution_id or self.execution.id})
            for warning in self.execution.warnings
        ]


class Table:
    def __init__(self, cited: Cited) -> None:
        result = self.result = cited.result
        self.execution_id = cited.execution.id
        self.recipes, self.shape = read_recipes(cited.execution, len(result.columns))
        self.measures: list[Measure] = []
        self.dimensions: list[Dimension] = []
        self.dates: list[list[Period]] = []
        """Columns such as the first and last order, which say when a row's data lies."""
        self._times: list[list[Period]] = []
        self._label_positions: list[int] = []
        for position in range(len(result.columns)):
            self._add(position, [row[position] for row in result.rows])
        if len(result.rows) > 1 and not self._label_positions:
            self._promote_label()
        labels = [(result.columns[at], self.recipes[at]) for at in self._label_positions]
        is_weekly = any(
            "week" in {*recipe.operations, *words.atoms(name)} for name, recipe in labels
        )
        self.calendar = Calendar(self._times, is_weekly=is_weekly)
        self.rows = frozenset(range(len(result.rows))) - self.total_rows
        parts = self.calendar.parts - {"day"} | {"week"} if is_weekly else self.calendar.parts
        self.keys = words.all_keys([cited.about, *(name for name, _ in labels), *parts]).union(
            *(recipe.inputs | recipe.keys for _, recipe in labels if not recipe.opaque)
        )
        """What is true of every column."""

    def _add(self, position: int, cells: list[Cell]) -> None:
        name, type_name = self.result.columns[position], self.result.types[position]
        recipe = self.recipes[position]
        if times := column_periods(name, cells, recipe):
            ends = recipe.operations & {"min", "max"} or {"first", "last"} & {*words.atoms(name)}
            # The month of each customer's first order labels a cohort.
            is_edge = bool(ends) and not recipe.is_key
            (self.dates if is_edge else self._times).append(times)
            self._label_positions += [] if is_edge else [position]
        elif _is_measure(name, type_name, cells, recipe):
            self.measures.append(Measure(name, position, type_name, cells, recipe))
        elif any(cell is not None for cell in cells):
            self.dimensions.append(Dimension(name, cells, recipe))
            self._label_positions.append(position)

    def _promote_label(self) -> None:
        """Rows of numbers alone are told apart by the first column, as in a histogram."""
        if len(self.measures) > 1 and self.measures[0].is_whole:
            first = self.measures.pop(0)
            self.dimensions.append(Dimension(first.name, first.cells, first.recipe))
            self._label_positions.append(first.position)

    @cached_property
    def total_rows(self) -> frozenset[int]:
        """The rows that add up the others."""
        labels = ["Total", "total", "TOTAL", "All", "all", "ALL", *[""] * self.shape.subtotals]
        found = {row for d in self.dimensions for label in labels for row in d.rows.get(label, ())}
        if self.shape.subtotals:
            found |= {row for row, moment in enumerate(self.calendar.moments) if not moment}
        return frozenset(found if len(found) < len(self.result.rows) else ())

    @property
    def is_complete(self) -> bool:
        """Whether no LIMIT left rows out."""
        limit, size = self.shape.limit, len(self.result.rows)
        cut = (limit is not None and size >= limit) or size < self.result.row_count
        return not (cut or self.shape.offset)

    def starts_at(self, measure: Measure, sign: int) -> bool:
        """Whether the first row is sure to hold a column's highest (1) or lowest (-1) value."""
        position, direction = self.shape.order or (None, 0)
        if position is None:
            follows = measure is self.measures[0] and measure.values == sorted(
                filter(None, measure.values), reverse=True
            )
        else:
            is_its_share = (
                measure.is_share and measure.recipe.inputs == self.recipes[position].inputs
            )
            follows = position == measure.position or is_its_share
        return follows and direction == sign != 0 and not self.shape.offset

    @cached_property
    def has_choice(self) -> bool:
        """Whether a sentence must say which row it means: there are, or could be, several."""
        labels = [self.recipes[at] for at in self._label_positions]
        has_label = any(recipe.grounded and not recipe.opaque for recipe in labels)
        is_looked_up = self.is_listing and self.is_complete
        return len(self.rows) > 1 or (has_label and not is_looked_up)

    @cached_property
    def is_listing(self) -> bool:
        """Whether its rows are a table's own, rather than groups."""
        return not any(r.is_key or r.opaque or r.operations & _AGGREGATES for r in self.recipes)

    @cached_property
    def row_counter(self) -> Measure:
        """Stands in for a column when a figure counts the rows themselves."""
        recipe = replace(self.recipes[0], operations={"count"}, literals=set(), inputs=set())
        return Measure("rows", -1, "bigint", [], recipe)

    @cached_property
    def lexicon(self) -> frozenset[str]:
        return self.keys.union(*(measure.lexicon for measure in self.measures))

    @cached_property
    def row_keys(self) -> frozenset[str]:
        """What its rows are: states, sellers."""
        return words.all_keys(dimension.name for dimension in self.dimensions)

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(c for recipe in self.recipes for c in recipe.conditions))

    @property
    def span(self) -> list[Period]:
        """The first and last dates, if it is a summary of unfiltered data that has both."""
        is_summary = len(self.dates) == 2 and not self.has_choice and not self.conditions
        return [column[0] for column in self.dates] if is_summary else []

    @cached_property
    def filter_values(self) -> frozenset[str]:
        """The keys of names such as `SP` that the query filters by."""
        voices = (voice for c in self.conditions if c.subject for voice in c.voices)
        return frozenset().union(*voices) - words.CONCEPT_KEYS - words.PLAIN_KEYS

    def label(self, row: int) -> str:
        cells = self.result.rows[row]
        return ", ".join(str(cells[at])[:60] for at in self._label_positions[:3]) or f"row {row}"

    def address(self, row: int, measure: Measure) -> str:
        has_rows = self._label_positions or len(self.result.rows) > 1
        return f"{measure.name}[{self.label(row)}]" if has_rows else measure.name

    def cell(self, row: int, measure: Measure) -> BoundCell:
        value = measure.cells[row]
        return BoundCell(execution_id=self.execution_id, row=row, column=measure.name, value=value)


def _is_measure(name: str, type_name: str, cells: Sequence[Cell], recipe: Recipe) -> bool:
    computed = bool(recipe.operations & _AGGREGATES)
    if recipe.is_key or (not computed and _IDENTIFIERS & {*words.atoms(name)[-1:]}):
        return False
    if type_name in _NUMERIC:
        return True
    filled = [cell for cell in cells if cell is not None]
    return (
        (computed or recipe.opaque) and bool(filled) and all(number(c) is not None for c in filled)
    )
