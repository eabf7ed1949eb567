"""`list_sources`: the whole workspace in one reply, in less detail as it grows."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from analytics_agent.catalog.notes import Notes, TableNotes
from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.summaries import (
    ColumnSummary,
    ExampleSummary,
    JoinSummary,
    MetricSummary,
    column_outline,
    column_summary,
    example_summary,
    join_summary,
    metric_summary,
    shortened,
    size_bytes,
)
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import SourceVersion
from analytics_agent.records import Record, within
from analytics_agent.runtime.session import Session
from analytics_agent.runtime.tables.protocol import SMALL_TABLES, State, Survey

PAGE_TABLES = 200
_MAX_VALUES = 30
_REPLY_BYTES = 36_000
_JOINS_BYTES = 10_000
_NOTES_BYTES = 4_000
_MAX_COLUMNS = 150
_BRIEF_COLUMNS = 40
_BRIEF_CHARACTERS = 240

Detail = Literal["full", "types", "names", "sizes"]
_LEFT_OUT: dict[Detail, str] = {
    "types": "Values and ranges are left out",
    "names": "Types and values are left out",
    "sizes": "Columns are left out",
}


class SourceSummary(Record):
    table: str
    path: str
    source_id: str = ""
    description: str = ""
    rows: int | None = None
    estimated: bool = False
    """Whether its counts, values and ranges come from an attached database's statistics."""
    bytes: int | None = None
    """The size of a file that is not loaded; the first query on it loads it."""
    loading: float | None = None
    error: str | None = None
    key: tuple[str, ...] = ()
    duplicate_rows: int = 0
    columns: tuple[ColumnSummary, ...] | tuple[str, ...] = ()
    more_columns: int = 0
    notices: tuple[str, ...] = ()


class Orientation(Record):
    description: str = ""
    sources: tuple[SourceSummary, ...]
    joins: tuple[JoinSummary, ...] = ()
    likely_joins: tuple[JoinSummary, ...] = ()
    """From names alone: a table is not loaded, or has no rows."""
    metrics: tuple[MetricSummary, ...] = ()
    examples: tuple[ExampleSummary, ...] = ()
    notices: tuple[str, ...] = ()
    total: int | None = None
    next_offset: int | None = None
    more: str | None = None
    """What was left out, and how to get it."""


async def list_sources(
    session: Session, pattern: str | None = None, offset: int = 0
) -> Orientation:
    if offset < 0:
        raise AnalyticsError(Code.BAD_ARGUMENT, "`offset` cannot be negative.")
    tables = session.workspace.tables
    known = await tables.scan()
    matching = [name for name, path in known.items() if _matches(name, path, pattern)]
    page = matching[offset : offset + PAGE_TABLES]
    if len(matching) <= SMALL_TABLES:
        found = await tables.survey(page)
        details: tuple[Detail, ...] = ("full", "types", "names", "sizes")
    else:
        found, details = await tables.glance(page), ("sizes",)
    frame, cuts = _frame(found)
    notices = await _reading_notices(session, found) if len(details) > 1 else {}
    for detail in details:
        summaries = (
            _summary(profile, known[name], tables.state(name), found.notes, notices, detail)
            for name, profile in found.tables.items()
        )
        sources = tuple(within(summaries, _REPLY_BYTES - size_bytes(frame)))
        if len(sources) == len(found.tables):
            break
    cuts += _left_out(sources, detail)
    end = offset + len(sources)
    if end < len(matching):
        cuts.append(f"The next tables are at offset={end}.")
    if not page:
        cuts.append(_why_empty(len(known), len(matching)))
    return frame.model_copy(
        update={
            "sources": sources,
            "total": len(matching) if len(sources) < len(matching) else None,
            "next_offset": end if end < len(matching) else None,
            "more": " ".join(cuts) or None,
        }
    )


def _matches(table: str, path: str, pattern: str | None) -> bool:
    """A glob over the name or the path; without a wildcard, any part of them."""
    if not pattern:
        return True
    glob = pattern.lower().replace("%", "*")
    names = (table.lower(), path.lower())
    return any(pattern.lower() in name or fnmatchcase(name, glob) for name in names)


def _left_out(sources: Sequence[SourceSummary], detail: Detail) -> Iterator[str]:
    if detail != "full":
        yield f"{_LEFT_OUT[detail]}: use `pattern`, search_metadata or inspect_source."
    if any(source.more_columns for source in sources):
        yield "inspect_source shows `more_columns`."
    if any(source.bytes is not None and not source.error for source in sources):
        yield "A table without `rows` is loaded by its first query or inspect_source."


def _frame(found: Survey) -> tuple[Orientation, list[str]]:
    """Everything but the tables, and what was cut from it."""
    notes = found.notes
    joins = tuple(within(map(join_summary, found.joins), _JOINS_BYTES))
    likely = tuple(
        within(map(join_summary, found.likely), _JOINS_BYTES - sum(map(size_bytes, joins)))
    )
    metrics = tuple(
        within((metric_summary(*named) for named in notes.metrics.items()), _NOTES_BYTES)
    )
    examples = tuple(within(map(example_summary, notes.examples), _NOTES_BYTES))
    counts = {
        "joins": len(found.joins) + len(found.likely) - len(joins) - len(likely),
        "metrics": len(notes.metrics) - len(metrics),
        "examples": len(notes.examples) - len(examples),
    }
    cuts = [f"search_metadata finds {n} more {kind}." for kind, n in counts.items() if n]
    frame = Orientation(
        description=shortened(notes.description),
        sources=(),
        joins=joins,
        likely_joins=likely,
        metrics=metrics,
        examples=examples,
        notices=found.notices,
    )
    return frame, cuts


async def _reading_notices(session: Session, found: Survey) -> dict[str, list[str]]:
    ids = [table.source_id for table in found.tables.values() if table.source_id]
    versions = await session.ledger.get_all(SourceVersion, session.workspace.id, ids)
    return {version.id: version.notices for version in versions}


def _summary(
    profile: TableProfile,
    path: str,
    state: State,
    notes: Notes,
    notices: dict[str, list[str]],
    detail: Detail,
) -> SourceSummary:
    noted = notes.on(profile.table)
    shorten = shortened if detail == "full" else partial(shortened, characters=_BRIEF_CHARACTERS)
    columns = _columns(profile, noted, detail)
    return SourceSummary(
        table=profile.table,
        path=path,
        source_id=profile.source_id,
        description=shorten(noted.description or profile.description),
        rows=profile.known_rows,
        estimated=not profile.exact and profile.known_rows is not None,
        bytes=None if profile.exact else state.size_bytes,
        loading=state.loading and round(state.loading, 2),
        error=shorten(str(state.failure)) if state.failure else None,
        key=profile.key,
        duplicate_rows=profile.duplicate_rows or 0,
        columns=columns,
        more_columns=len(profile.columns) - len(columns) if columns else 0,
        notices=tuple(_first_notices(notices.get(profile.source_id, []), detail)),
    )


def _columns(
    profile: TableProfile, noted: TableNotes, detail: Detail
) -> tuple[ColumnSummary, ...] | tuple[str, ...]:
    shown = profile.columns[: {"sizes": 0, "names": _BRIEF_COLUMNS}.get(detail, _MAX_COLUMNS)]
    if detail == "names" or not (profile.source_id or noted.columns):
        return tuple(column.name for column in shown)
    if detail == "types":
        return tuple(column_outline(c, noted.columns.get(c.name, "")) for c in shown)
    return tuple(column_summary(c, noted.columns.get(c.name, ""), _MAX_VALUES) for c in shown)


def _first_notices(notices: list[str], detail: Detail) -> Iterator[str]:
    shown = notices[: 3 if detail == "full" else 0]
    yield from (shortened(notice, _BRIEF_CHARACTERS) for notice in shown)
    if left := len(notices) - len(shown):
        yield f"inspect_source has {left} {'more ' if shown else ''}on how this file was read."


def _why_empty(in_workspace: int, matching: int) -> str:
    if matching:
        return f"There are only {matching} tables; lower `offset`."
    if in_workspace:
        return f"None of the {in_workspace} tables matches `pattern`; try search_metadata."
    return "The workspace has no CSV, TSV, Parquet or Excel file, or no table that may be read."
