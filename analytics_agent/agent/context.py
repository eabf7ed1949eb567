"""What a model is shown of the workspace and of earlier turns, within a size that suits it."""

import json
from collections.abc import Sequence
from typing import Any

from analytics_agent.agent.conversations import RunRecord

RECALLED_RUNS = 12


def table_names(overview: dict[str, Any], small: bool) -> str:
    """For the router. A capable model sees the columns too."""
    if small:
        return "Tables: " + ", ".join(source["table"] for source in overview["sources"])[:600]
    return "Tables:\n" + "\n".join(map(_signature, overview["sources"]))[:12_000]


def whole_catalog(overview: dict[str, Any], matches: dict[str, Any]) -> str:
    return f"<catalog>\n{_json(overview)}\n</catalog>\n<matches>\n{_json(matches)}\n</matches>"


def short_catalog(sources: Sequence[dict[str, Any]]) -> str:
    return "Tables:\n" + "\n".join(_signature(source)[:700] for source in sources)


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
    return f"{source['table']}({', '.join(source.get('columns', ()))})"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
