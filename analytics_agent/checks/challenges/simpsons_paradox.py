"""A comparison that reverses inside the groups of another column."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from analytics_agent.checks.challenges.rates import NotApplicable, Rate, compared_rates, rates
from analytics_agent.checks.challenges.tallies import (
    SUMS,
    Tally,
    contributions,
    gap_variance,
    total,
    z_score,
)
from analytics_agent.checks.query.blocks import Term, columns_of
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.kinds import NUMBERS, TIMES, kind
from analytics_agent.checks.query.lineage import origin, origins
from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.syntax import quoted, shortened, sql

_MAX_COLUMNS = 12
_MAX_LEVELS = 30
_MAX_GROUPS = 6
_BANDS = 10

Strata = dict[Any, dict[str, Tally]]
"""For each level of a column, the tally of each group."""


class Factor(NamedTuple):
    name: str
    value: str
    is_banded: bool

    @property
    def advice(self) -> str:
        return f"Compare within {self.name}, unless it is an effect of what is compared."


class Reversal(NamedTuple):
    strength: float
    text: str


async def simpsons_paradox(probes: Probes) -> Effect | None:
    related = [rate for rate in rates(probes.query, "correlation") if not rate.keys]
    tried = [(rate, list(_factors(rate))) for rate in compared_rates(probes.query) + related]
    if not any(factors for _, factors in tried):
        raise NotApplicable("needs a mean, rate or correlation to compare, and another column")
    for rate, factors in tried:
        factors = sorted(factors, key=lambda factor: factor.is_banded)[:_MAX_COLUMNS]
        if not factors:
            continue
        execution_id, rows = await probes.rows(_question(rate, factors))
        tables: dict[int, Strata] = defaultdict(lambda: defaultdict(dict))
        for at, level, group, *sums in rows:
            tables[at][level][group] = Tally.of(sums)
        judge = _reversed_correlation if rate.form == "correlation" else _reversed_gaps
        found = [one for at, strata in tables.items() for one in judge(rate, factors[at], strata)]
        if found:
            return Effect(max(found).text, execution_id)
    return None


def _factors(rate: Rate) -> Iterator[Factor]:
    """The other columns of the same rows, by which they can be split."""
    block = rate.block
    involved = [*block.group, *(part.node for part in rate.parts)]
    used = {column.ref for node in involved for column in origins(Term(block, node))}
    for ref in columns_of(*block.sources):
        column, value = origin(ref.term), sql(ref.term.node)
        if {one.ref for one in origins(ref.term)} & used:
            continue
        levels = len(column.profile.values or ()) if column else 0
        if 1 < levels <= (_BANDS + 2 if kind(ref.term) in NUMBERS else _MAX_LEVELS):
            yield Factor(ref.name, value, False)
        elif kind(ref.term) in TIMES:
            yield Factor(ref.name, f"extract(epoch FROM {value})", True)
        elif (
            kind(ref.term) in NUMBERS and levels != 1 and (not column or column.identifies is None)
        ):
            yield Factor(ref.name, value, True)


def _question(rate: Rate, factors: list[Factor]) -> str:
    values = [
        f"({f.value})::{'float8' if f.is_banded else 'text'} AS f{n}" for n, f in enumerate(factors)
    ]
    cuts = ", ".join(str(band / _BANDS) for band in range(1, _BANDS))
    named = (f"{quoted(prefix)} || k{n}::text" for n, prefix in enumerate(_prefixes(rate)))
    group = f"concat_ws(', ', {', '.join(named)})" if rate.keys else "''"
    tables = []
    for n, factor in enumerate(factors):
        bounds = f"SELECT percentile_disc(ARRAY[{cuts}]) WITHIN GROUP (ORDER BY f{n}) FROM r"
        level = f"width_bucket(f{n}, ({bounds}))::text" if factor.is_banded else f"f{n}"
        tables.append(f"SELECT {n}, {level}, g, {SUMS} FROM compared GROUP BY 2, 3")
    return f"""
        WITH r AS MATERIALIZED (SELECT *, {group} AS g FROM ({contributions(rate, *values)}) c),
        compared AS MATERIALIZED (
            SELECT * FROM r WHERE g IN (
                SELECT g FROM r GROUP BY g ORDER BY count(*) DESC, g LIMIT {_MAX_GROUPS}))
        {" UNION ALL ".join(tables)}"""


def _prefixes(rate: Rate) -> list[str]:
    """`smoker ` before `Yes`, where a key has a name."""
    names = {sql(node): f"{name} " for name, node in rate.block.outputs}
    return [names.get(key, "") for key in rate.keys]


def _reversed_gaps(rate: Rate, factor: Factor, strata: Strata) -> Iterator[Reversal]:
    named = sorted({group for level in strata.values() for group in level if group})
    whole = {g: total(level[g] for level in strata.values() if g in level) for g in named}
    for pair in combinations(named, 2):
        low, high = sorted(pair, key=lambda group: whole[group].rate)
        shared = [(s[low], s[high]) for s in strata.values() if low in s and high in s]
        shared = [(a, b) for a, b in shared if a.weight and b.weight]
        if len(shared) < 2 or z_score(whole[high], whole[low]) < 2:
            continue
        weighed = _weighed(shared)
        first, second = (sum(w * both[side].rate for w, both in weighed) for side in (0, 1))
        error = math.sqrt(sum(w * w * gap_variance(*both) for w, both in weighed))
        turned = [w for w, (a, b) in weighed if a.rate > b.rate]
        kept = [w for w, (a, b) in weighed if a.rate < b.rate]
        # Among many pairs, some would turn by chance.
        clear = first - second > error * (1 if len(named) == 2 else 2.5) > 0
        if clear and sum(turned) > sum(kept):
            was = [figure(whole[group].rate * rate.scale) for group in (low, high)]
            told = (
                f"Overall, {rate.name} is lower for {shortened(low)} than for {shortened(high)} "
                f"({was[0]} against {was[1]}), but at equal {factor.name} it is higher "
                f"({figure(first * rate.scale)} against {figure(second * rate.scale)}): higher in "
                f"{len(turned)} {'bands' if factor.is_banded else 'groups'}, lower in {len(kept)}."
            )
            yield Reversal((first - second) / error, f"{told} {factor.advice}")


def _weighed(levels: list[tuple[Tally, Tally]]) -> list[tuple[float, tuple[Tally, Tally]]]:
    """By Mantel and Haenszel's weights: a level counts as far as it holds both groups."""
    weights = [1 / (1 / a.weight + 1 / b.weight) for a, b in levels]
    return [(weight / sum(weights), both) for weight, both in zip(weights, levels, strict=True)]


def _reversed_correlation(rate: Rate, factor: Factor, strata: Strata) -> Iterator[Reversal]:
    levels = [tally for level in strata.values() for tally in level.values()]
    overall, inside = _correlation([total(levels)]), _correlation(levels)
    clear = 3 / math.sqrt(max(total(levels).rows - len(levels), 1))
    if overall * inside < 0 and min(abs(overall), abs(inside)) > max(clear, 0.05):
        told = f"Overall, {rate.name} is {figure(overall)}, but at equal {factor.name} it is"
        yield Reversal(abs(inside), f"{told} {figure(inside)}. {factor.advice}")


def _correlation(levels: list[Tally]) -> float:
    """Of `a` and `b`, each taken from its own level's mean."""
    aa = sum(t.aa - t.a * t.a / t.rows for t in levels)
    ab = sum(t.ab - t.a * t.b / t.rows for t in levels)
    bb = sum(t.bb - t.b * t.b / t.rows for t in levels)
    return ab / math.sqrt(aa * bb) if aa > 0 and bb > 0 else 0
