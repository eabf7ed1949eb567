"""A workspace's tables, as every use case sees them: a folder's files, or an attached database."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from psycopg import sql
from pydantic import JsonValue
from sqlglot import exp

from analytics_agent.catalog.joins.likely import likely_links
from analytics_agent.catalog.notes import Notes, mistakes
from analytics_agent.catalog.records import Catalog, Join, Link, TableProfile
from analytics_agent.errors import AnalyticsError
from analytics_agent.gateway.statements import Statement

SMALL_TABLES = 60
"""Up to this many tables are shown in detail, and loaded unasked."""
_MAX_MISTAKES = 10


@dataclass(frozen=True)
class Survey:
    """As much as can be known about some tables without a long wait."""

    tables: Mapping[str, TableProfile]
    """A file that is not loaded has no `source_id`, and only names."""
    joins: tuple[Join, ...]
    likely: tuple[Link, ...]
    """Joins that neither the data nor the database has confirmed."""
    notes: Notes
    notices: tuple[str, ...]


@dataclass(frozen=True)
class State:
    """Of the file behind a table."""

    size_bytes: int | None = None
    loading: float | None = None
    failure: AnalyticsError | None = None


class Tables(Protocol):
    async def admit(self, statement: Statement) -> list[str]:
        """The tables that the statement reads, each ready to be read. Any other is an error."""

    def qualified(self, table: str) -> str:
        """As `regclass` takes it."""

    async def versions(self, names: Sequence[str], comments: list[str]) -> list[str]:
        """The source versions that a statement read, given the comments on its tables."""

    async def catalog(self, names: Sequence[str], query: exp.Expr | None = None) -> Catalog:
        """The facts about admitted tables; with a `query`, only those that it calls for."""

    async def scan(self) -> Mapping[str, str]:
        """Every table's path, by its name."""

    def generation(self) -> Hashable:
        """Changes when tables may have come or gone since the last scan; costs far less."""

    def state(self, table: str) -> State: ...

    async def glance(self, names: Sequence[str]) -> Survey:
        """Only what is at hand, such as sizes."""

    async def survey(self, names: Sequence[str]) -> Survey: ...

    async def profile(
        self, source: str, options: dict[str, JsonValue] | None = None
    ) -> TableProfile:
        """All that can be known about one table, given by name or path."""

    def rows_to_describe(self, table: TableProfile) -> sql.Composable:
        """What to put after FROM: the table, or a bounded sample where its profile is inexact."""


class Surveys:
    """Completes a survey with likely joins and the notes' mistakes, unless nothing has changed."""

    def __init__(self) -> None:
        self._last: tuple[object, Survey] | None = None

    def complete(self, known: Survey, studied: Catalog, everything: Collection[str]) -> Survey:
        facts, last = (known, studied, list(everything)), self._last
        if not last or last[0] != facts:
            declared = (join.link for join in known.notes.joins)
            likely = tuple(likely_links(known.tables, studied, declared))
            notices = (*known.notices, *note_mistakes(known.notes, known.tables, everything))
            last = self._last = (
                facts,
                Survey(known.tables, known.joins, likely, known.notes, notices),
            )
        return last[1]


def note_mistakes(
    notes: Notes, known: Mapping[str, TableProfile], everything: Collection[str]
) -> tuple[str, ...]:
    if not notes.model_fields_set:
        return ()
    tables = {name: known.get(name) or TableProfile.unread(name) for name in everything}
    return tuple(text[:400] for text in islice(mistakes(notes, tables), _MAX_MISTAKES))
