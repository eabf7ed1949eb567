"""The columns that say which row is which: labels, and the calendar."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import islice

from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.periods import Period
from analytics_agent.checks.claims.results.conditions import threshold_key, value_voices
from analytics_agent.checks.claims.results.recipes import Recipe
from analytics_agent.checks.claims.vocabulary import concepts
from analytics_agent.checks.claims.vocabulary.places import OTHER_NAMES
from analytics_agent.checks.claims.vocabulary.units import HEDGES, UNITS, Unit
from analytics_agent.gateway.results import Cell

MAX_LABEL_CHARACTERS = 200
_FEW_LABELS = 50
_BOUND = re.compile(
    r"(?=.*[+<>a-z])(?P<hedge>[<>]=?|under|over)? ?(?P<number>\d+)(?(hedge)|\+)[ a-z]*"
)
JOINERS = frozenset({"and", "to"})
_NUMBERED = {"year": range(1900, 2100), "quarter": range(1, 5), "month": range(1, 13)}
_NUMBERED |= {"hour": range(24), "dow": range(7), "isodow": range(1, 8)}
_SHORT = {"yr": "year", "y": "year", "qtr": "quarter", "mon": "month", "hr": "hour"}


class Dimension:
    def __init__(self, name: str, cells: Sequence[Cell], recipe: Recipe) -> None:
        self.name, self.cells, self.recipe = name, cells, recipe
        self.keys = words.keys(name) | recipe.inputs
        self.rows: dict[str, list[int]] = defaultdict(list)
        """By label, which is empty for NULL."""
        for row, cell in enumerate(cells):
            self.rows["" if cell is None else str(cell).removesuffix(".0")].append(row)

    @cached_property
    def is_flag(self) -> bool:
        return all(label.lower() in concepts.FLAGS for label in self.rows if label)

    @cached_property
    def spellings(self) -> dict[tuple[str, ...], list[str]]:
        """Labels by the stems of their words, without "and"."""
        found = defaultdict(list)
        for label in () if self.is_flag else self.rows:
            if len(label) <= MAX_LABEL_CHARACTERS and not label.isdecimal():
                atoms = words.atoms(label)
                for name in (atoms, *map(str.split, OTHER_NAMES.get(" ".join(atoms), ()))):
                    if spelling := tuple(
                        words.label_stem(a) for a in name if a not in JOINERS or not name[1:]
                    ):
                        found[spelling].append(label)
        return found

    @cached_property
    def openings(self) -> dict[str, list[tuple[str, ...]]]:
        found = defaultdict(list)
        for spelling in self.spellings:
            found[spelling[0]].append(spelling)
        return found

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """Labels by the one concept that each stands for: `F` is "women", `false` "not late"."""
        found = defaultdict(list)
        own = words.keys(self.name) or self.keys
        own = own - concepts.ENTITIES.keys() or own
        for label in self.rows if len(self.rows) <= _FEW_LABELS else ():
            if self.is_flag:
                keys = [min(voice) for voice in value_voices(label, own)]
            elif bound := _BOUND.fullmatch(label.lower()):
                hedge = HEDGES.get(bound["hedge"], ">=")
                keys = [threshold_key(hedge, float(bound["number"]))]
            elif label.lower() in concepts.FLAGS and label.lower() not in concepts.SEXES:
                keys = []
            else:
                voices = value_voices(label or "missing", self.keys)
                voices = [voice - concepts.ENTITIES.keys() or voice for voice in voices]
                keys = [min(voice) for voice in voices if len(voice) == 1]
                keys = [key for key in keys if key in words.CONCEPT_KEYS or key[0] == "!"]
            for key in keys:
                found[key].append(label)
        return {key: [label] for key, label in self.recipe.bounds.items()} | found

    @cached_property
    def units(self) -> frozenset[Unit]:
        """Those that its name, its inputs and its first labels speak of."""
        said = self.keys.union(self.recipe.keys, *map(words.atoms, islice(self.rows, _FEW_LABELS)))
        return frozenset(UNITS[word] for word in said if word in UNITS)

    def having(self, labels: Sequence[str]) -> frozenset[int]:
        return frozenset(row for label in labels for row in self.rows.get(label, ()))


def column_periods(name: str, cells: Sequence[Cell], recipe: Recipe) -> list[Period] | None:
    """A period for each cell, at the column's grain, if the column is part of the calendar."""
    texts = {
        cell: str(cell).removesuffix(".0") for cell in dict.fromkeys(cells) if cell is not None
    }
    if not texts:
        return None
    hints = [
        *(recipe.operations & _NUMBERED.keys()),
        *(_SHORT.get(a, a) for a in words.atoms(name)),
    ]
    if all(text.isdecimal() for text in texts.values()):
        part = next((hint for hint in hints if hint in _NUMBERED), None)
        computed = recipe.operations & {"count", "total", "average"}
        if not part or computed or any(int(t) not in _NUMBERED[part] for t in texts.values()):
            return None
        weekday = part.endswith("dow")
        read = {
            cell: {"weekday": int(text) or 7} if weekday else {part: int(text)}
            for cell, text in texts.items()
        }
    else:
        read = {}
        for cell, text in texts.items():
            if not (period := periods.read_period(text)):
                return None
            read[cell] = period
        _coarsen(list(read.values()), {*hints, *recipe.operations})
    return [{} if cell is None else read[cell] for cell in cells]


def _coarsen(found: list[Period], hints: set[str]) -> None:
    """`2017-11-01 00:00:00` is November, where every cell starts a month."""
    several = len(found) > 1
    if all(period.get("hour") == 0 and "day" in period for period in found):
        for period in found:
            del period["hour"]
    if any(period.get("day") != 1 for period in found):
        return
    if not several and not hints & {"month", "quarter", "year"}:
        return
    starts = {period["month"] for period in found}
    for period in found:
        del period["day"]
        if "month" in hints:
            continue
        if "quarter" in hints and starts <= {1, 4, 7, 10}:
            period["quarter"] = (period.pop("month") + 2) // 3
        elif starts == {1}:
            del period["month"]


class Calendar:
    """When each row is, from all the columns that hold a part of it."""

    def __init__(self, columns: list[list[Period]], *, is_weekly: bool) -> None:
        self.is_weekly = is_weekly
        self.moments: list[Period] = [
            {part: value for period in reversed(row) for part, value in period.items()}
            for row in zip(*columns, strict=True)
        ]
        self.parts = {part for moment in self.moments for part in moment}
        self.grain = max(self.parts, key=periods.PARTS.index, default="")
        self._rows: dict[str, dict[int | None, set[int]]] = {}

    def knows(self, part: str) -> bool:
        sources = {"half": {"quarter", "month"}, "quarter": {"month"}, "weekday": {"day"}}
        return part in self.parts or bool(self.parts & sources.get(part, set()))

    def during(self, period: Period) -> frozenset[int]:
        for part in period.keys() - self._rows.keys():
            self._rows[part] = defaultdict(set)
            for row, moment in enumerate(self.moments):
                self._rows[part][_part(moment, part)].add(row)
        return frozenset(set.intersection(*(self._rows[p][n] for p, n in period.items())))

    def extent(self, row: int, part: str) -> tuple[date, date] | None:
        """The year, half, quarter or month in which a row lies."""
        moment = self.moments[row]
        return periods.extent({p: n for p in ("year", part) if (n := _part(moment, p))})

    def order(self, row: int) -> tuple[int, ...]:
        return self._orders[row]

    @cached_property
    def _orders(self) -> list[tuple[int, ...]]:
        return list(map(periods.order, self.moments))


def _part(moment: Period, part: str) -> int | None:
    if part in moment or part == "year" or not moment:
        return moment.get(part)
    if part == "weekday":
        day = periods.extent(moment)
        return date.isoweekday(day[0]) if day else None
    return (periods.months(moment)[0] - 1) // (3 if part == "quarter" else 6) + 1
