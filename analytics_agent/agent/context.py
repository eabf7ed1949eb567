"""What a model is shown of the workspace and of earlier turns, within a size that suits it."""

import json
from collections.abc import Sequence
from typing import Any

from analytics_agent.agent.conversations import RunRecord

RECALLED_RUNS = 12
SMALL_TABLES = 3


def table_names(overview: dict[str, Any], small: bool) -> str:
    """For the router. A capable model sees the columns too."""
    if small:
        return "Tables: " + ", ".join(source["table"] for source in overview["sources"])[:600]
    return "Tables:\n" + "\n".join(map(_signature, overview["sources"]))[:12_000]


def whole_catalog(overview: dict[str, Any], matches: dict[str, Any]) -> str:
    return f"<catalog>\n{_json(overview)}\n</catalog>\n<matches>\n{_json(matches)}\n</matches>"


def short_catalog(overview: dict[str, Any], matches: dict[str, Any]) -> str:
    """The best tables' columns, the values that the question names, and how the tables join."""
    hits = matches["tables"] or overview["sources"][:SMALL_TABLES]
    values: dict[str, str] = {}
    for hit in matches["tables"]:
        for column in hit.get("columns", ()):
            for value in column.get("matching_values", ()):
                # Only its best column: a small model filters on every one that it is shown.
                values.setdefault(value, f"{column['name']} = '{value[:80]}'")
    joins = [f"{join['from']} = {join['to']}" for hit in hits for join in hit.get("join_path", ())]
    metrics = [f"{metric['name']} is {metric['sql']}" for metric in matches.get("metrics", ())]
    hints = {
        "Values that exist": [*values.values()][:4],
        "Joins, if needed": joins,
        "Metrics": metrics,
    }
    lines = [f"{title}: {'; '.join(found)}" for title, found in hints.items() if found]
    return "\n".join(line[:700] for line in ["Tables:", *map(_signature, hits), *lines])


def request(question: str, earlier: Sequence[RunRecord], small: bool) -> str:
    """The question, after as many of the latest turns as fit."""
    room = 1200 if small else 12_000
    turns: list[str] = []
    for run in reversed(earlier):
        if run.done and run.done.outcome != "out_of_scope":
            turn = _turn(run, run.done.answer, 400 if small else 2500)
            if (room := room - len(turn)) < 0:
                break
            turns.insert(0, turn)
    return "\n\n".join([*turns, f"Question: {question}"])


def _turn(run: RunRecord, answer: str, characters: int) -> str:
    code = f"\nIts query: {run.chief_result.code[:characters]}" if run.chief_result else ""
    asked = run.question[: characters // 2]
    return f"Earlier question: {asked}{code}\nIts answer: {answer[:characters]}"


def _signature(source: dict[str, Any]) -> str:
    columns = [*source.get("columns", ()), *source.get("other_columns", ())]
    names = (column if isinstance(column, str) else column["name"] for column in columns)
    return f"{source['table']}({', '.join(names)})"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
