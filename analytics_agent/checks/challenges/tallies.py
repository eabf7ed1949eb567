"""The sums that a probe brings back for each group, and the statistics that follow from them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from analytics_agent.checks.challenges.rates import Rate
from analytics_agent.checks.query.blocks import Term
from analytics_agent.checks.query.differences import label
from analytics_agent.checks.query.lineage import definition
from analytics_agent.checks.query.probes import Probes
from analytics_agent.checks.query.rewrites import over_rows

SUMS = "count(*), sum(a), sum(b), sum(a * a), sum(a * b), sum(b * b)"
EXTREMES = 3


class Tally(NamedTuple):
    """Of rows that each add `a` to a numerator and `b` to a denominator."""

    rows: float
    a: float
    b: float
    aa: float
    ab: float
    bb: float

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Tally":
        return cls(*(float(cell or 0) for cell in cells))

    def without(self, part: "Tally") -> "Tally":
        return Tally(*(mine - its for mine, its in zip(self, part, strict=True)))

    @property
    def rate(self) -> float:
        return self.a / self.b if self.b else 0

    @property
    def spread(self) -> float:
        """The variance of a row around the rate, for each unit of the denominator."""
        residual = self.aa - 2 * self.rate * self.ab + self.rate**2 * self.bb
        return max(residual, 0) / self.bb if self.bb else 0

    @property
    def weight(self) -> float:
        """As how many equal rows the denominator counts."""
        return self.b**2 / self.bb if self.bb else 0


class Group(NamedTuple):
    key: tuple[Any, ...]
    tally: Tally
    extremes: list[float]
    """Its largest values of `a`, then its smallest."""
    is_shown: bool

    @property
    def named(self) -> str:
        return f" for {label(self.key)}" if self.key else ""


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(Tally(0, 0, 0, 0, 0, 0), *tallies, strict=True)))


def gap_variance(one: Tally, other: Tally) -> float:
    """Of the difference between two rates, if both came from the same population."""
    if not one.weight or not other.weight:
        return math.inf
    return total((one, other)).spread * (1 / one.weight + 1 / other.weight)


def z_score(one: Tally, other: Tally) -> float:
    variance = gap_variance(one, other)
    return (one.rate - other.rate) / math.sqrt(variance) if variance else 0


def contributions(rate: Rate, *more: str) -> str:
    """The rows behind a rate: their keys `k0…`, and their `a` and `b`."""
    keys = [f"{key} AS k{n}" for n, key in enumerate(rate.keys)]
    pair = [f"({rate.above})::float8 AS a", f"({rate.below})::float8 AS b"]
    rows = over_rows(rate.block, ", ".join([*keys, *pair, *more]))
    both = "AND" if rate.form == "correlation" else "OR"
    return f"SELECT * FROM ({rows}) contributions WHERE a IS NOT NULL {both} b IS NOT NULL"


def key_list(rate: Rate) -> str:
    return ", ".join(f"k{n}" for n in range(len(rate.keys)))


async def groups(probes: Probes, rate: Rate) -> tuple[str, list[Group]]:
    """Every group of a rate, in the order of its keys, and the probe that gave them."""
    keys, width = key_list(rate), len(rate.keys)
    ordered = "(array_agg(a ORDER BY a DESC) FILTER (WHERE a IS NOT NULL))"
    places = [*range(1, EXTREMES + 1), *(f"count(a) - {n}" for n in range(EXTREMES))]
    extremes = [f"{ordered}[{place}]" for place in places if rate.measure]
    execution_id, rows = await probes.rows(f"""
        SELECT {", ".join(filter(None, [keys, SUMS, *extremes]))} FROM ({contributions(rate)}) r
        {f"GROUP BY {keys} ORDER BY {keys}" if keys else ""}""")
    is_shown = await shown_keys(probes, rate)
    found = []
    for row in rows:
        key, tally = tuple(row[:width]), Tally.of(row[width : width + 6])
        if tally.b and all(map(math.isfinite, tally)):
            ends = [float(cell) for cell in row[width + 6 :] if cell is not None]
            found.append(Group(key, tally, ends, is_shown(key)))
    return execution_id, found


async def shown_keys(probes: Probes, rate: Rate) -> Callable[[Sequence[Any]], bool]:
    """Whether a group is in the result, which HAVING or LIMIT may have kept it from."""
    top, result = probes.query.arms[0], await probes.recorded()
    outputs = [_meaning(Term(top, output.node)) for output in top.outputs]
    keys = [_meaning(Term(rate.block, key)) for key in rate.block.group[: len(rate.keys)]]
    places = {n: outputs.index(key) for n, key in enumerate(keys) if key in outputs}
    if len(outputs) != len(result.columns) or result.truncated:
        places = {}
    shown = {tuple(row[at] for at in places.values()) for row in result.rows}
    return lambda key: tuple(key[n] for n in places) in shown


def _meaning(term: Term) -> object:
    term = definition(term)
    return term.block.resolve(term.node) or term
