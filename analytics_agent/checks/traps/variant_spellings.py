"""One value written several ways, by case, accents or spaces, is matched or grouped in part."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from analytics_agent.checks.query.aggregates import aggregates
from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind
from analytics_agent.checks.query.lineage import Origin, origin
from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.rewrites import identifier, over_rows, table_of
from analytics_agent.checks.query.syntax import quoted, shortened, sql
from analytics_agent.checks.query.text_matches import Match, fold, folded_sql, matches
from analytics_agent.checks.traps.suspicion import Suspicion, measures

_NOTABLE = 0.005


def variant_spellings(block: Block) -> Iterator[Suspicion]:
    for match in matches(block):
        if not match.is_pattern and _is_wording(match.column):
            yield from _in_a_filter(match)
    counted = [f.argument for f in aggregates(block, exp.Count) if f.distinct and f.argument]
    for key in (*block.group, *counted):
        if (column := origin(Term(block, key))) and _is_wording(column):
            yield from _in_a_key(block, key, column)


def _is_wording(column: Origin) -> bool:
    return column.kind is Kind.TEXT and column.identifies is None


def _in_a_filter(match: Match) -> Iterator[Suspicion]:
    values = match.column.profile.values
    # A text that matches nothing at all is another check's.
    folds = {fold(t) for t in match.texts if any(match.meets(t, value) for value in values or ())}
    alike = [value for value in values or () if fold(value) in folds]
    missed = [value for value in alike if not any(match.meets(t, value) for t in match.texts)]
    if values is None or 0 < len(missed) < len(alike):
        also = f", such as {shortened(quoted(missed[0]))}" if missed else " of its values"
        yield Suspicion(
            "UNKNOWN_VALUE",
            f"The filter on {match.label} misses other spellings{also}.",
            "List them all with IN.",
            partial(_probe, match),
            sure=bool(missed),
        )


async def _probe(match: Match, probes: Probes) -> Effect | None:
    name = identifier(match.column.name)
    wanted = ", ".join(folded_sql(quoted(text)) for text in match.texts)
    met = " OR ".join(match.test("v", text) for text in match.texts)
    execution_id, rows = await probes.rows(f"""
        SELECT v, n, {met}
        FROM (SELECT {name} AS v, count(*) AS n FROM {table_of(match.column)} GROUP BY 1 OFFSET 0) c
        WHERE {folded_sql("v")} IN ({wanted}) ORDER BY n DESC LIMIT 100""")
    found, missed = (sum(n for _, n, hit in rows if hit is side) for side in (True, False))
    if not found or missed < _NOTABLE * found:
        return None
    others = shortened(", ".join(quoted(value) for value, _, hit in rows if not hit))
    return Effect(f"It matches {found:,} rows, and misses {missed:,} with {others}.", execution_id)


def _in_a_key(block: Block, key: exp.Expr, column: Origin) -> Iterator[Suspicion]:
    values = column.profile.values
    if values is None or len(set(map(fold, values))) < len(values):
        yield Suspicion(
            "UNKNOWN_VALUE",
            f"{column.label} spells some values in several ways, which are taken as different.",
            "Normalise case, accents and spaces first.",
            measures(partial(_question, block, key), _effect),
        )


def _question(block: Block, key: exp.Expr) -> str:
    return f"""
        SELECT sum(spellings), count(*), sum(n - most), sum(n),
               (array_agg(examples ORDER BY n - most DESC))[1]
        FROM (SELECT count(*) AS spellings, sum(n) AS n, max(n) AS most,
                     string_agg(quote_literal(left(v, 40)), ', ' ORDER BY n DESC) AS examples
              FROM (SELECT v, count(*) AS n FROM ({over_rows(block, f"{sql(key)} AS v")}) r
                    WHERE v IS NOT NULL GROUP BY v) spelt
              GROUP BY {folded_sql("v")}) meant"""


def _effect(row: Sequence[Any]) -> str | None:
    spellings, values, astray, rows = (int(cell or 0) for cell in row[:4])
    if astray <= _NOTABLE * rows:
        return None
    return f"Its {spellings:,} spellings are {values:,} values, such as {shortened(row[4])}."
