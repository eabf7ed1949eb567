"""A column of numbers, with what its name and its expression say that it measures."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.quantities import Quantity
from analytics_agent.checks.claims.prose.words import ENTITIES, STATISTICS
from analytics_agent.checks.claims.results.recipes import Recipe
from analytics_agent.checks.claims.vocabulary import comparing, concepts, units
from analytics_agent.checks.claims.vocabulary.places import OTHER_NAMES
from analytics_agent.checks.claims.vocabulary.units import UNITS, Unit
from analytics_agent.gateway.results import Cell

_MARKS = words.all_keys([*UNITS, *units.CURRENCIES, *units.SCALES])
FORMAL = frozenset(concepts.GENERIC) | STATISTICS | _MARKS | {"amount"}
"""Keys that say how a column is computed, and nothing of what it is about."""
UNSPECIFIC = FORMAL | words.PLAIN_KEYS
_FUNCTION_NAMES = words.all_keys(["round", "column", "coalesce", "cont", "disc", "samp", "pop"])
_INTERVAL = re.compile(r"(?:(-?\d+) days? ?)?(?:([+-]?)(\d+):(\d\d):([\d.]+))?")
_COUNTED = ENTITIES | words.PEOPLE_KEYS | {"count"}
_PERCENT = frozenset({"pct", "percent", "percentage", "pp"})
QUANTILES = {"decile": "10%", "quintile": "20%", "quartile": "25%"}
_TOP_SHARE = re.compile(rf"(top|bottom) (\d+(?: (?:pct|percent)(?= ))?|{'|'.join(QUANTILES)})")
_DIVISORS = {86_400: "day", 3600: "hour", 60: "minute"}


def number(cell: Cell) -> float | None:
    """A cell's value; an interval's is in days."""
    if cell is None or isinstance(cell, bool):
        return None
    try:
        value = float(cell.replace(",", "").rstrip("%") if isinstance(cell, str) else cell)
    except (ValueError, OverflowError):
        if not cell or not (match := _INTERVAL.fullmatch(str(cell))):
            return None
        days, sign, *clock = match.groups("0")
        seconds = sum(float(part) * size for part, size in zip(clock, (3600, 60, 1), strict=True))
        return int(days) + (-seconds if sign == "-" else seconds) / 86_400
    return value if math.isfinite(value) else None


class Measure:
    def __init__(
        self, name: str, position: int, type_name: str, cells: Sequence[Cell], recipe: Recipe
    ) -> None:
        self.name, self.position, self.type_name = name, position, type_name
        self.cells, self.recipe, self.operations = cells, recipe, recipe.operations
        self.atoms = words.atoms(name)
        self.alias = words.keys(name) - _FUNCTION_NAMES
        """The keys in its own name."""
        if (
            self.atoms[1:]
            and self.atoms[-1] == "min"
            and self.operations & {"average", "total", "median"}
        ):
            self.atoms[-1] = "minutes"
            self.alias -= {"min"}
        if part := _TOP_SHARE.search(" ".join(self.atoms)):
            size = QUANTILES.get(part[2]) or re.sub(r" \w+", "%", part[2])
            self.alias |= {f"{part[1]} {size}"}

    @cached_property
    def values(self) -> list[float | None]:
        return [number(cell) for cell in self.cells]

    @cached_property
    def names(self) -> frozenset[str]:
        """The keys by which a sentence picks it among the other columns."""
        found = self.alias | self.operations & STATISTICS
        if "divide" in self.operations and comparing.SUPERLATIVES.keys().isdisjoint(self.atoms):
            found -= {"max", "min"} - self.alias
        if "window" in self.operations and self.percent:
            found |= {"share"}
        if self.is_change:
            found |= {"change"}
        codes = (atom for atom in self.atoms if words.key(atom) in self.alias - FORMAL - {"id"})
        found |= words.all_keys(name for code in codes for name in OTHER_NAMES.get(code, ()))
        if not self.alias - FORMAL - {"result", "metric", "row"}:
            found |= self.recipe.inputs - {"id"}
        if any(key[0] == "!" and key[1:] not in concepts.TRAITS for key in self.alias):
            found |= {"missing"}
        if self.percentile == "50":
            return found - {"percentile"} | {"50"}
        return found | {"percentile", self.percentile} if self.percentile else found

    @cached_property
    def percentile(self) -> str:
        """Which one it is, by its expression or by a name such as `p90`."""
        named = re.search(r"(?<![a-z])p(\d\d)(?!\d)", self.name)
        return self.recipe.percentile or (named[1] if named else "50" * ("median" in self.alias))

    @cached_property
    def lexicon(self) -> frozenset[str]:
        """Every key that is true of it."""
        recipe = self.recipe
        found = self.names.union(
            recipe.inputs,
            recipe.keys,
            words.all_keys(recipe.tables),
            words.all_keys(n for n, codes in units.CURRENCIES.items() if codes & self.currencies),
            *(condition.keys for condition in recipe.conditions),
        )
        is_ratio = "divide" in self.operations or self.percent
        is_change_of_sum = self.is_change and not self.operations >= {"total", "count"}
        if "per" in self.atoms or "ticket" in found or (is_ratio and not is_change_of_sum):
            found |= {"average"}
        return found | {"percentile"} if self.percentile else found

    @cached_property
    def entities(self) -> frozenset[str]:
        """What it counts or averages over, where that is known."""
        if self.is_centre and "ticket" in self.alias and not self.alias & ENTITIES:
            return frozenset({"order", "invoice"})
        if "average" in self.operations and self.recipe.grain & ENTITIES:
            return self.recipe.grain & ENTITIES
        tables = [[words.key(atom) for atom in words.atoms(table)] for table in self.recipe.tables]
        rows = {key for table in tables for key in [k for k in table if k in ENTITIES][-1:]}
        counted = self.recipe.inputs if "distinct" in self.operations else set()
        named = self.alias & ENTITIES or ENTITIES & (counted or self.recipe.grain)
        return named or ENTITIES & (rows | self.recipe.keys | self.recipe.inputs)

    @cached_property
    def routine_keys(self) -> frozenset[str]:
        return frozenset().union(*(c.keys for c in self.recipe.conditions if c.routine))

    @cached_property
    def period(self) -> periods.Period:
        """The period in a name such as `revenue_2017` or `nov_orders`."""
        found = list(periods.find_periods(self.name.replace("_", " ").title()))
        return found[0][2] if len(found) == 1 and not self.percentile else {}

    @property
    def is_centre(self) -> bool:
        is_basket = "ticket" in self.alias and "divide" in self.operations
        return bool(is_basket or self.names & {"average", "median"}) and not self.percent

    @property
    def is_in_points(self) -> bool:
        is_subtracted = "subtract" in self.operations and "divide" not in self.operations
        return is_subtracted or not {"pp", "points", "pts"}.isdisjoint(self.atoms)

    @cached_property
    def is_whole(self) -> bool:
        return all(value is None or value.is_integer() for value in self.values)

    @cached_property
    def is_money(self) -> bool:
        if "count" in self.operations and not self.operations & {"total", "divide"}:
            return False
        if "average" in self.operations and self.recipe.conditions and not self.recipe.inputs:
            return False  # The mean of a test is a rate, whatever it tests.
        is_tally = self.alias & ENTITIES and self.is_whole and "amount" not in self.alias
        keys = self.alias if is_tally else self.alias | self.recipe.inputs
        return bool(self.currencies or keys & concepts.MONEY or keys >= {"payment", "amount"})

    @cached_property
    def is_count(self) -> bool:
        counts = "count" in self.operations or self.alias & _COUNTED
        sums_flags = self.operations == {"total"} and not self.unit
        sums_flags &= (self.alias | self.recipe.inputs).isdisjoint(words.MEASURES | {"total"})
        return bool(counts or sums_flags) and self.is_whole and not (self.is_money or self.percent)

    @cached_property
    def is_change(self) -> bool:
        if "deviation" in self.operations:
            return False
        if "lost" in self.atoms and self.operations & {"total", "count"} and not self.recipe.sides:
            return False  # `sum(price) AS lost_revenue` is a plain total.
        if "change" in self.alias or {"lag", "subtract"} <= self.operations:
            return True
        windows = {(c.start, c.end) for c in self.recipe.conditions if c.start or c.end}
        return {"divide", "subtract"} <= self.operations and len(windows) > 1

    @property
    def is_fall(self) -> bool:
        """Whether its name makes a positive value a fall, as `drop_pct` does."""
        named = any(comparing.MOVEMENTS.get(atom) == -1 for atom in self.atoms)
        return named and all(value is None or value >= 0 for value in self.values)

    @cached_property
    def percent(self) -> int:
        """What turns a cell into per cent: 1, 100, or 0 if it is no proportion."""
        operations, recipe = self.operations, self.recipe
        if self.currencies or self._named_unit or "correlation" in self.alias | operations:
            return 0
        if operations == {"count"}:
            return 0
        is_ratio = not operations.isdisjoint({"divide", "average"})
        is_scaled = 100 in recipe.literals
        is_small = all(value is None or abs(value) <= 1 for value in self.values)
        if "%" in self.name or not _PERCENT.isdisjoint(self.atoms):
            return 100 if (is_ratio or recipe.opaque) and is_small and not is_scaled else 1
        if is_scaled and is_ratio and not recipe.opaque:
            return 1
        if self.alias & {"share", "rate", "margin"} or "growth" in self.atoms:
            if "divide" in operations or (is_small and not is_scaled):
                return 100
            return 0 if "subtract" in operations or self.alias & concepts.MONEY else 1
        is_fraction = is_ratio or recipe.opaque or "r squared" in self.alias
        is_fraction = is_fraction and is_small and not self.is_whole
        return 100 if is_fraction or ("divide" in operations and "change" in self.alias) else 0

    @cached_property
    def is_share(self) -> bool:
        """Whether its rows are parts of one whole."""
        if not self.percent or self.is_change:
            return False
        total = math.fsum(value for value in self.values if value) * self.percent
        is_rate = "average" in self.operations or bool(
            self.recipe.sides and self.recipe.sides[0] & concepts.MARKED
        )
        is_named = "share" in self.atoms and not is_rate and total < 100
        return "window" in self.operations or is_named or abs(total - 100) < 0.1

    @cached_property
    def is_additive(self) -> bool:
        if self.percent:
            return self.is_share
        spoilers = STATISTICS | {"divide", "window", "lag", "rank"}
        if (self.operations | self.alias) & spoilers or "per" in self.atoms:
            return False
        # One customer can be in two groups; one order is seldom in two months or two states.
        return "distinct" not in self.operations or self.entities <= {"order", "invoice"}

    @cached_property
    def currencies(self) -> frozenset[str]:
        named = [atom for atom in self.atoms if atom in units.CURRENCIES and atom != "pounds"]
        return units.CURRENCIES[named[-1]] if named else frozenset()

    @cached_property
    def scale(self) -> float:
        """What a name such as `revenue_millions` multiplies its cells by."""
        for atom in self.atoms[1:]:
            if atom == "cents":
                return 0.01
            size = units.SCALES.get(atom, 1)
            if size > 1 and (len(atom) > 2 or size in self.recipe.literals):
                return size
        return 1

    @cached_property
    def unit(self) -> Unit | None:
        if self.type_name == "interval":
            return UNITS["day"]
        if self._named_unit or self.percent:
            return self._named_unit
        literals = self.recipe.literals
        if "epoch" in self.operations:
            divisor = math.prod(literals) if "scale" in self.operations else 1
            return UNITS.get({1: "second", **_DIVISORS}.get(round(divisor), ""))
        if (
            "subtract" in self.operations
            and words.key("date") in self.recipe.inputs
            and not literals
        ):
            return UNITS["day"]
        inherited = [UNITS[key] for key in self.recipe.inputs if key in UNITS and key != "min"]
        is_plain = not literals - {0.5} and not self.operations & {"divide", "count"}
        return inherited[0] if len(inherited) == 1 and is_plain else None

    @cached_property
    def _named_unit(self) -> Unit | None:
        for before, atom in zip(["", *self.atoms], self.atoms, strict=False):
            unit = UNITS.get(atom)
            if not unit or before == "per" or before.isdecimal():
                continue
            is_last = bool(before) and atom == self.atoms[-1]
            is_scale = atom == "m" and 1e6 in self.recipe.literals
            is_other = atom == "min" and not self.recipe.literals & {60, 60_000}
            if (unit.family == "time" and atom == unit.name) or is_scale or is_other:
                continue
            if is_last or len(atom) > 1:
                return unit
        return None

    def factor(self, quantity: Quantity) -> float | None:
        """What turns a cell into the quantity's terms, or None if they cannot be the same thing."""
        if quantity.kind in ("percent", "points") or (quantity.in_points and self.percent):
            return self.percent or None
        if quantity.kind == "multiple":
            is_ratio = "divide" in self.operations or self.alias & words.keys(
                "ratio multiple factor times"
            )
            return 1 if is_ratio and self.percent != 1 and not self.is_change else None
        if quantity.currencies:
            other = self.currencies and not self.currencies & quantity.currencies
            rate = self.percent and not (
                self.is_money and self.percent == 100 and not self.alias & {"share"}
            )
            is_tally = self.is_count or self.operations == {"average", "count"}
            return None if other or rate or is_tally or self.unit else self.scale
        if stated := quantity.unit:
            if self.unit:
                return self.unit.size / stated.size if self.unit.family == stated.family else None
            measured = self.names & words.MEASURES
            is_other = measured and measured.isdisjoint(
                concepts.MEASURED_IN.get(stated.family, ["temperature"])
            )
            return (
                None if self.percent or self.is_money or self.is_count or is_other else self.scale
            )
        return self.scale

    def is_typed(self, row: int) -> bool:
        """Whether a cell was written into the code rather than computed from data."""
        value = self.values[row]
        innocent = () if self.recipe.opaque else (0, 1, 100)
        return value is not None and abs(value) in self.recipe.literals and value not in innocent
