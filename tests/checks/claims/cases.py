"""Read the labelled claims, and make results by hand for tests that need no database."""

from pathlib import Path
from typing import NamedTuple

from analytics_agent.checks.claims import Cited
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Execution, new_id

LABELLED = Path(__file__).with_name("labelled")
_TYPES = {int: "bigint", float: "double precision", bool: "boolean"}


class Case(NamedTuple):
    claim: str
    is_true: bool
    statements: tuple[str, ...]
    is_known_miss: bool


def read_cases(path):
    statements = ()
    for line in path.read_text("utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark in (">", ">>"):
            statements = (*statements, text) if mark == ">>" else (text,)
        elif mark in ("+", "?", "-"):
            yield Case(text.replace("\\n", "\n"), mark != "-", statements, mark == "?")


def cited(code, columns, *rows, kind="sql", source_ids=("src_0",), **fields):
    types = [_TYPES.get(type(cell), "text") for cell in rows[0]]
    result = Result(columns=columns, types=types, rows=list(map(list, rows)), row_count=len(rows))
    execution = Execution(
        id=new_id("exe"),
        workspace_id="ws",
        session_id="ses",
        kind=kind,
        code=code,
        status="succeeded",
        duration_ms=1,
        source_ids=list(source_ids),
        result=result,
        **fields,
    )
    return Cited(execution, result)
