"""A comparison that reverses inside the groups of another column."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from analytics_agent.checks.challenges.rates import NotApplicable, Rate, comparisons, rates
from analytics_agent.checks.challenges.tallies import (
    SUMS,
    Tally,
    contributions,
    gap_variance,
    key_list,
    total,
    z_score,
)
from analytics_agent.checks.query import names
from analytics_agent.checks.query.blocks import Ref, Term
from analytics_agent.checks.query.differences import figure
from analytics_agent.checks.query.kinds import NUMBERS, TIMES, kind
from analytics_agent.checks.query.lineage import origin, origins
from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.syntax import shortened, sql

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


async def simpsons_paradox(probes: Probes) -> Effect | None:
    related = [rate for rate in rates(probes.query, "correlation") if not rate.keys]
    tried = [(rate, list(_factors(rate))) for rate in comparisons(probes.query) + related]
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
            return Effect(max(found)[1], execution_id)
    return None


def _factors(rate: Rate) -> Iterator[Factor]:
    """The other columns of the same rows, by which they can be split."""
    block = rate.block
    involved = [*block.group, *(part.node for part in rate.parts)]
    used = {column.ref for node in involved for column in origins(Term(block, node))}
    for ref in (Ref(source, name) for source in block.sources for name in source.names or ()):
        column, value = origin(ref.term), sql(ref.term.node)
        if {one.ref for one in origins(ref.term)} & used:
            continue
        levels = len(column.column.values or ()) if column else 0
        if 1 < levels <= (_BANDS + 2 if kind(ref.term) in NUMBERS else _MAX_LEVELS):
            yield Factor(ref.name, value, False)
        elif kind(ref.term) in TIMES:
            yield Factor(ref.name, f"extract(epoch FROM {value})", True)
        elif kind(ref.term) in NUMBERS and levels != 1 and not names.is_identifier(ref.name):
            yield Factor(ref.name, value, True)


def _question(rate: Rate, factors: list[Factor]) -> str:
    values = [
        f"({f.value})::{'float8' if f.is_banded else 'text'} AS f{n}" for n, f in enumerate(factors)
    ]
    cuts = ", ".join(str(band / _BANDS) for band in range(1, _BANDS))
    group = f"concat_ws(', ', {key_list(rate)})" if rate.keys else "''"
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


def _reversed_gaps(rate: Rate, factor: Factor, strata: Strata) -> Iterator[tuple[float, str]]:
    named = sorted({group for level in strata.values() for group in level if group})
    whole = {g: total(level[g] for level in strata.values() if g in level) for g in named}
    for pair in combinations(named, 2):
        low, high = sorted(pair, key=lambda group: whole[group].rate)
        shared = [(s[low], s[high]) for s in strata.values() if low in s and high in s]
        shared = [(a, b) for a, b in shared if a.weight and b.weight]
        if len(shared) < 2 or z_score(whole[high], whole[low]) < 2:
            continue
        # Mantel and Haenszel's weights: a level counts as far as it holds both groups.
        weights = [1 / (1 / a.weight + 1 / b.weight) for a, b in shared]
        weighed = [(w / sum(weights), a, b) for w, (a, b) in zip(weights, shared, strict=True)]
        was_low = sum(w * a.rate for w, a, _ in weighed)
        was_high = sum(w * b.rate for w, _, b in weighed)
        error = math.sqrt(sum(w * w * gap_variance(a, b) for w, a, b in weighed))
        turned = [w for w, a, b in weighed if a.rate > b.rate]
        kept = [w for w, a, b in weighed if a.rate < b.rate]
        # Among many pairs, some would turn by chance.
        if (
            error
            and was_low - was_high > error * (1 if len(named) == 2 else 2.5)
            and sum(turned) > sum(kept)
        ):
            overall, adjusted = (
                " against ".join(figure(value * rate.scale) for value in values)
                for values in ((whole[low].rate, whole[high].rate), (was_low, was_high))
            )
            told = (
                f"Overall, {rate.name} is lower for {shortened(low)} than for {shortened(high)} "
                f"({overall}), but it is higher in {len(turned)} of {len(shared)} "
                f"{'bands' if factor.is_banded else 'groups'} of {factor.name}: {adjusted} at "
                f"equal {factor.name}. Compare within {factor.name}."
            )
            yield (was_low - was_high) / error, told


def _reversed_correlation(
    rate: Rate, factor: Factor, strata: Strata
) -> Iterator[tuple[float, str]]:
    levels = [tally for level in strata.values() for tally in level.values()]
    overall, inside = _correlation([total(levels)]), _correlation(levels)
    clear = 3 / math.sqrt(max(total(levels).rows - len(levels), 1))
    if overall * inside < 0 and min(abs(overall), abs(inside)) > max(clear, 0.05):
        yield (
            abs(inside),
            (
                f"Overall, {rate.name} is {figure(overall)}, but within equal {factor.name} it is "
                f"{figure(inside)}. Compare within {factor.name}."
            ),
        )


def _correlation(levels: list[Tally]) -> float:
    """Of `a` and `b`, each taken from its own level's mean."""
    aa = sum(t.aa - t.a * t.a / t.rows for t in levels)
    ab = sum(t.ab - t.a * t.b / t.rows for t in levels)
    bb = sum(t.bb - t.b * t.b / t.rows for t in levels)
    return ab / math.sqrt(aa * bb) if aa > 0 and bb > 0 else 0
