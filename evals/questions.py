"""The questions: our own on the Olist schema, and any set in Defog's sql-eval format."""

import csv
import re
import tomllib
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import sqlglot
from sqlglot import TokenType

from analytics_agent.agent.events import Route
from analytics_agent.records import Record

OLIST = Path(__file__).parent / "olist"
DIFFICULTIES = ("easy", "medium", "hard")

_CHOICE = re.compile(r"(?<!')\{([^{}]+)\}")
_ASKS_FOR_ORDER = re.compile(
    r"\b(order(ed)? (by|the|them|it)|sort(ed)?|arranged?|(a|de)scending)\b"
)


class Question(Record):
    id: str
    group: str
    """The difficulty, or a Defog set's category."""
    text: str
    references: list[str]
    """Queries whose results are right; none, where the data cannot answer the question."""
    ordered: bool = False
    trap: str | None = None
    """The obvious query, where that is wrong."""
    database: str = ""
    """The folder, under the data folder, that the question is about."""


def olist() -> list[Question]:
    return [
        Question(
            id=name, group=group, text=entry.pop("question"), references=[entry.pop("sql")], **entry
        )
        for group in DIFFICULTIES
        for name, entry in tomllib.loads((OLIST / f"{group}.toml").read_text("utf-8")).items()
    ]


def routing() -> dict[str, Route]:
    routes = tomllib.loads((OLIST / "routing.toml").read_text("utf-8"))
    return {text: route for route, texts in routes.items() for text in texts}  # type: ignore[misc]


def defog(file: Path) -> list[Question]:
    """CSV: `question`, `query`, and optionally `db_name`, `query_category`, `instructions`."""
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = csv.DictReader(lines, restval="")
        if missing := {"question", "query"} - set(rows.fieldnames or ()):
            raise ValueError(f"{file} has no column {' or '.join(sorted(missing))}.")
        return [_from_defog(f"{file.stem}_{number}", row) for number, row in enumerate(rows, 1)]


def _from_defog(name: str, row: dict[str, str]) -> Question:
    group = row.get("query_category") or "all"
    # Defog marks a question that has no answer by a query that selects an apology.
    unanswerable = re.fullmatch(r"SELECT '.*' AS answer;?", row["query"].strip())
    instructions = "" if unanswerable else row.get("instructions", "")
    return Question(
        id=name,
        group=group,
        text=f"{row['question']}\n{instructions}".strip(),
        references=[] if unanswerable else list(_accepted_queries(row["query"])),
        ordered=group == "order_by" or bool(_ASKS_FOR_ORDER.search(row["question"].lower())),
        database=row.get("db_name", ""),
    )


def _accepted_queries(template: str) -> Iterator[str]:
    """`;` parts alternatives, `{a, b}` is any non-empty subset, and `{}` repeats that choice."""
    ends = [t.start for t in sqlglot.tokenize(template) if t.token_type is TokenType.SEMICOLON]
    for start, end in zip([-1, *ends], [*ends, len(template)], strict=True):
        query = template[start + 1 : end].strip()
        if choice := _CHOICE.search(query):
            options = [option.strip() for option in choice[1].split(",")]
            for size in range(1, len(options) + 1):
                for columns in map(", ".join, combinations(options, size)):
                    yield query.replace(choice[0], columns).replace("{}", columns)
        elif query:
            yield query
