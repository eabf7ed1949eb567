"""A filter on a value that the column never holds selects nothing, or excludes nothing."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

from analytics_agent.checks.query.blocks import Block
from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.rewrites import identifier, table_of
from analytics_agent.checks.query.syntax import quoted, shortened
from analytics_agent.checks.query.text_matches import Match, fold, folded_sql, matches
from analytics_agent.checks.traps.suspicion import Suspicion

_NEAREST = 200
_LISTED = 6
_LOOK = "See its values with inspect_source."


def unknown_value(block: Block) -> Iterator[Suspicion]:
    for match in matches(block):
        values = match.column.profile.values if match.column.table.exact else None
        if values is not None:
            yield from _among(match, sorted(values, key=values.__getitem__, reverse=True))
        else:
            fact = f"The filter on {match.label} names a value that it does not hold."
            yield Suspicion("UNKNOWN_VALUE", fact, _LOOK, partial(_probe, match))


def _among(match: Match, values: list[str]) -> Iterator[Suspicion]:
    if absent := [t for t in match.texts if not any(match.meets(t, value) for value in values)]:
        values = [match.changed(value) for value in values]
        nearest = (_nearest(text, values[::-1]) for text in absent[:5])
        near = next((one for one in nearest if one and one not in match.texts), None)
        # In free text, a pattern that finds nothing is an answer.
        searches = match.is_pattern and match.column.repeats is False
        yield Suspicion(
            "UNKNOWN_VALUE",
            f"No value of {match.label} matches {_listed(absent)}.",
            f"Did you mean {_listed([near])}?" if near else f"It holds {_listed(values)}.",
            partial(_probe, match),
            # A spare value in a list does no harm, unless it is a misspelt real one.
            sure=bool(values) and (near is not None or (absent == match.texts and not searches)),
        )


def _listed(texts: list[str]) -> str:
    shown = ", ".join(shortened(quoted(text)) for text in texts[:_LISTED])
    return f"{shown} and {len(texts) - _LISTED} more" if len(texts) > _LISTED else shown


def _nearest(text: str, values: list[str]) -> str | None:
    """Of equally near values, the last."""
    if "%" in text:
        wanted = fold(text.strip("%"))
        return next((value for value in reversed(values) if wanted and wanted in fold(value)), None)
    spellings = {spelling: value for value in values for spelling in _spellings(value)}
    close = (get_close_matches(own, spellings, n=1, cutoff=0.75) for own in _spellings(text)[::-1])
    return next((spellings[found[0]] for found in close if found), None)


def _spellings(text: str) -> list[str]:
    """As it is, and with its words in order."""
    return [fold(text), fold("".join(sorted(re.split(r"[\s_]+", text.lower()))))]


async def _probe(match: Match, probes: Probes) -> Effect | None:
    name, table = identifier(match.column.name), table_of(match.column)
    tests = (f"EXISTS (SELECT FROM {table} WHERE {match.test(name, text)})" for text in match.texts)
    execution_id, (found,) = await probes.rows(f"SELECT {', '.join(tests)}")
    absent = [text for text, exists in zip(match.texts, found, strict=True) if not exists]
    # Of several patterns, some are only there in case.
    for text in absent[:3] if not match.is_pattern or absent == match.texts else ():
        wanted = fold(text.strip("%"))
        # The values that share most of its three-letter pieces are the candidates.
        pieces = [quoted(wanted[at : at + 3]) for at in range(max(1, min(len(wanted), 22) - 2))]
        shared = " + ".join(f"(strpos(f, {piece}) > 0)::int" for piece in pieces)
        execution_id, rows = await probes.rows(f"""
            SELECT v, n FROM (SELECT v, n, {folded_sql("v")} AS f
                              FROM (SELECT {match.around(name)} AS v, count(*) AS n
                                    FROM {table} GROUP BY 1) counted) folded
            WHERE length(v) <= 200 ORDER BY {shared} DESC, length(v), n DESC LIMIT {_NEAREST}""")
        counts = dict(map(tuple, rows))
        near = _nearest(text, list(reversed(counts)))
        if near is None or near not in match.texts:
            other = f"; {shortened(quoted(near))} has {counts[near]:,}" if near else ""
            return Effect(f"{shortened(quoted(text))} matches 0 rows{other}.", execution_id)
    return None
