"""`analytics.toml`: what the people who know the data have written down about it."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property, lru_cache
from pathlib import Path

import sqlglot
from pydantic import ConfigDict, Field, ValidationError, field_validator
from sqlglot import exp

from analytics_agent.catalog.records import Link, TableProfile
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.records import Record
from analytics_agent.sources.options import ReadOptions

NOTES_FILE = "analytics.toml"
MAX_NOTES_BYTES = 5_000_000
MAX_NOTE_CHARACTERS = 8_000

_JOIN_END = re.compile(r"(?P<table>.+)\.(?:(?P<one>[^.(),]+)|\((?P<several>[^()]+)\))")


class _Note(Record):
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_NOTE_CHARACTERS)


class TableNotes(_Note):
    description: str = ""
    columns: dict[str, str] = Field(default_factory=dict)
    options: ReadOptions | None = None


_NOTHING = TableNotes()


class JoinNote(_Note):
    child: str = Field(alias="from")
    parent: str = Field(alias="to")

    @field_validator("child", "parent")
    @classmethod
    def _names_columns(cls, end: str) -> str:
        if not _JOIN_END.fullmatch(end):
            raise ValueError('write "table.column", or "table.(column, column)"')
        return end

    @property
    def link(self) -> Link:
        return Link(*_split(self.child), *_split(self.parent), basis="declared")


class _SqlNote(_Note):
    sql: str

    @cached_property
    def tree(self) -> exp.Expr | None:
        try:
            return sqlglot.parse_one(self.sql, dialect="postgres")
        except (sqlglot.errors.SqlglotError, RecursionError):
            return None

    @cached_property
    def tables(self) -> list[str]:
        """Those in FROM, or for a bare expression those that qualify its columns."""
        if self.tree is None:
            return []
        named = [".".join(filter(None, (t.db, t.name))) for t in self.tree.find_all(exp.Table)]
        named = named or [column.table for column in self.tree.find_all(exp.Column)]
        own = {cte.alias.lower() for cte in self.tree.find_all(exp.CTE)}
        return sorted({name.lower() for name in named if name} - own)


class Metric(_SqlNote):
    description: str = ""


class Example(_SqlNote):
    question: str


class Notes(_Note):
    description: str = ""
    tables: dict[str, TableNotes] = Field(default_factory=dict)
    joins: tuple[JoinNote, ...] = ()
    metrics: dict[str, Metric] = Field(default_factory=dict)
    examples: tuple[Example, ...] = ()

    def on(self, table: str) -> TableNotes:
        return self.tables.get(table, _NOTHING)


_NO_NOTES = Notes()


def notes_in(root: Path) -> Notes:
    """The same object for as long as the file is unchanged. This runs before every query."""
    try:
        status = os.stat(f"{root}/{NOTES_FILE}")  # noqa: PTH116 (a Path costs more than the stat)
    except OSError:
        return _NO_NOTES
    return _read(root, status.st_size, status.st_ino, status.st_ctime_ns)


@lru_cache(maxsize=32)
def _read(root: Path, size_bytes: int, *_version: int) -> Notes:
    """A file that cannot be understood is an error: it may say how the data must be read."""
    file = (root / NOTES_FILE).resolve()
    if not file.is_file() or not file.is_relative_to(root.resolve()):
        raise AnalyticsError(Code.BAD_FILE, f"{NOTES_FILE} must be a file within the workspace.")
    if size_bytes > MAX_NOTES_BYTES:
        raise AnalyticsError(Code.TOO_LARGE, f"{NOTES_FILE} is over {MAX_NOTES_BYTES:,} bytes.")
    try:
        return Notes.model_validate(tomllib.loads(file.read_text("utf-8-sig")))
    except ValidationError as error:
        cause = "; ".join(map(_explain, error.errors()[:5]))
    except UnicodeDecodeError:
        cause = "it is not UTF-8, which TOML requires"
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        cause = str(error)
    raise AnalyticsError(Code.BAD_FILE, f"{NOTES_FILE}: {cause[:1000]}. Correct the file.")


def _explain(problem: Mapping[str, object]) -> str:
    place = problem["loc"]
    assert isinstance(place, tuple)
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    cause = {
        "extra_forbidden": "there is no such key",
        "missing": "it is missing",
        "tuple_type": f"start each entry with [[{place[0]}]]",
        "model_type": "it must be a table of keys",
    }.get(str(problem["type"]), str(problem["msg"]).removeprefix("Value error, "))
    return f"`{key[1:]}`: {cause}"


def _split(end: str) -> tuple[str, tuple[str, ...]]:
    match = _JOIN_END.fullmatch(end)
    assert match
    columns = (match["one"] or match["several"]).split(",")
    return match["table"].strip(), tuple(column.strip() for column in columns)


def mistakes(notes: Notes, tables: Mapping[str, TableProfile]) -> Iterator[str]:
    """Notes that do not fit the workspace, each with its key."""
    for key, problem in _problems(notes, tables):
        if problem:
            yield f"{NOTES_FILE}: `{key}`: {problem}"


def _problems(notes: Notes, tables: Mapping[str, TableProfile]) -> Iterator[tuple[str, str | None]]:
    for name, noted in notes.tables.items():
        yield f"tables.{name}", _unknown(tables, name)
        for column in noted.columns if name in tables else ():
            yield f"tables.{name}.columns.{column}", _unknown(tables, name, (column,))
    for number, join in enumerate(notes.joins, 1):
        link = join.link
        yield f"joins[{number}].from", _unknown(tables, link.child, link.child_columns)
        yield f"joins[{number}].to", _unknown(tables, link.parent, link.parent_columns)
        if len(link.child_columns) != len(link.parent_columns):
            yield f"joins[{number}]", "`from` and `to` need the same number of columns."
    for name, metric in notes.metrics.items():
        yield f"metrics.{name}.sql", _sql_problem(metric, tables)
    for number, example in enumerate(notes.examples, 1):
        yield f"examples[{number}].sql", _sql_problem(example, tables)


def _sql_problem(note: _SqlNote, tables: Mapping[str, TableProfile]) -> str | None:
    if note.tree is None:
        return "it does not parse as PostgreSQL."
    if problem := next(filter(None, (_unknown(tables, name) for name in note.tables)), None):
        return problem
    if not note.tables or not all(tables[name].columns for name in note.tables):
        return None
    known = {column.name for name in note.tables for column in tables[name].columns}
    for alias in note.tree.find_all(exp.Alias, exp.TableAlias):
        known.update(name.name.lower() for name in alias.iter_expressions() if _is_name(name))
    used = {c.name.lower() for c in note.tree.find_all(exp.Column) if not c.is_star}
    wrong = sorted(used - known - set(note.tables))
    return _no_such("column", wrong[0], sorted(known)) if wrong else None


def _is_name(node: exp.Expr) -> bool:
    return isinstance(node, exp.Identifier | exp.ColumnDef)


def _unknown(
    tables: Mapping[str, TableProfile], table: str, columns: tuple[str, ...] = ()
) -> str | None:
    if table not in tables:
        return _no_such("table", table, list(tables))
    known = [column.name for column in tables[table].columns]
    wrong = [column for column in columns if known and column not in known]
    return _no_such("column", wrong[0], known) if wrong else None


def _no_such(kind: str, name: str, known: list[str]) -> str:
    near = get_close_matches(name.lower(), known, n=1, cutoff=0.4)
    return f"no {kind} `{name}`" + (f"; did you mean `{near[0]}`?" if near else ".")
