"""Turns a failure into a message that says where it is and what to write instead."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from analytics_agent.database.pool import unavailable
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.habits import advice_for

UNDEFINED_COLUMN = "42703"
_QUOTED = re.compile(r'column "?(?:[^".]+\.)?([^"]+?)"? (?:does not exist|specified in USING)')


@dataclass
class DatabaseFailure(Exception):
    sqlstate: str
    message: str
    hint: str = ""
    position: int | None = None


def invalid_sql(problem: str, sql: str, position: int | None, *advice: str) -> AnalyticsError:
    parts = [problem[:1000].rstrip(".") + ("" if problem.endswith("?") else ".")]
    if position is not None:
        line, column = sql.count("\n", 0, position) + 1, position - sql.rfind("\n", 0, position)
        near = " ".join(sql[position : position + 40].split()).replace("\0", "")
        near = near.encode(errors="replace").decode()
        parts.append(f"At line {line}, column {column}" + (f": `{near}`." if near else "."))
    parts += [*advice, *advice_for(sql + "\n" + problem.replace("`", ""))]  # those marks are ours
    return AnalyticsError(Code.INVALID_SQL, " ".join(filter(None, parts)))


def nearest(name: str, real: Collection[str]) -> str:
    """`Did you mean …?`, or nothing where no name is near."""
    wanted = re.sub(r"\.(csv|tsv|parquet|xlsx)$", "", name.lower())
    holding = sorted((other for other in real if wanted in other), key=len)
    close = difflib.get_close_matches(wanted, real, n=3, cutoff=0.65)
    found = list(dict.fromkeys(holding[:2] + close))[:3]
    return f"Did you mean {' or '.join(f'`{other}`' for other in found)}?" if found else ""


def explained(
    failure: DatabaseFailure, sql: str, columns: Mapping[str, list[str]], timeout_seconds: float
) -> AnalyticsError:
    state, message = failure.sqlstate, failure.message[:1000]
    if state == "57014":
        advice = "Filter earlier, aggregate before joining, or look for a join with no condition."
        return AnalyticsError(Code.TIMEOUT, f"Stopped after {timeout_seconds:g} s. {advice}")
    if state in ("25006", "42501"):
        return AnalyticsError(Code.REFUSED, f"{message}. Only this workspace's tables can be read.")
    if state in ("53200", "53400") or state.startswith("54") or "memory alloc" in message:
        advice = "Filter or aggregate so that the query holds less at once."
        return AnalyticsError(Code.TOO_LARGE, f"{message.rstrip('.')}. {advice}")
    if state[:2] in ("", "08", "40", "53", "57", "58", "XX"):
        return unavailable(message)
    advice = failure.hint
    if state == UNDEFINED_COLUMN and (missing := _QUOTED.match(message)):
        advice = _column_advice(missing[1], sql, columns) or advice
    return invalid_sql(message, sql, failure.position, advice)


def _column_advice(name: str, sql: str, columns: Mapping[str, list[str]]) -> str:
    if holders := [table for table, names in columns.items() if name in names]:
        return f"`{name}` is a column of `{holders[0]}`."
    if re.search(rf'\bas\s+"?{re.escape(name)}\b', sql, re.I):
        return "An output's alias is unknown in WHERE, HAVING and other outputs: use a subquery."
    if guess := nearest(name, {column for names in columns.values() for column in names}):
        return guess
    listed = [f"`{table}` has {', '.join(names[:40])}." for table, names in columns.items()]
    quotes = ["Text goes in single quotes."] if f'"{name}"' in sql else []
    return " ".join(quotes + listed[:4])
