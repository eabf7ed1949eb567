"""Listing artifacts, and reading one a page at a time."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from analytics_agent.gateway.previews import LONG_CELLS, preview
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Artifact, ArtifactKind
from analytics_agent.records import Record
from analytics_agent.runtime.session import DEFAULT_ROWS, Session

_PAGE_ARTIFACTS = 50
_PAGE_CHARACTERS = 6_000  # JSON may spend six bytes on one
_TEXT_TYPES = ("text/", "application/json")


class ArtifactSummary(Record):
    artifact_id: str
    kind: ArtifactKind
    name: str
    media_type: str
    size_bytes: int
    sha256: str
    execution_id: str | None = None

    @classmethod
    def of(cls, artifact: Artifact, **more: Any) -> Self:
        return cls(artifact_id=artifact.id, **dict(artifact), **more)


class ArtifactList(Record):
    artifacts: list[ArtifactSummary]
    total: int
    next_offset: int | None = None


class ArtifactPage(ArtifactSummary):
    uri: str
    path: Path
    columns: list[str] | None = None
    types: list[str] | None = None
    rows: list[list[Any]] | None = None
    row_count: int | None = None
    text: str | None = None
    next_offset: int | None = None
    more: str | None = None


async def list_artifacts(
    session: Session,
    kind: ArtifactKind | None = None,
    execution_id: str | None = None,
    all_sessions: bool = False,
    offset: int = 0,
) -> ArtifactList:
    """Newest first."""
    wanted: dict[str, Any] = {
        "workspace_id": session.workspace.id,
        "session_id": None if all_sessions or execution_id else session.id,
        "kind": kind,
        "execution_id": execution_id,
    }
    found = await session.ledger.find(
        Artifact, limit=_PAGE_ARTIFACTS, offset=offset, newest_first=True, **wanted
    )
    total, end = await session.ledger.count(Artifact, **wanted), offset + len(found)
    return ArtifactList(
        artifacts=[ArtifactSummary.of(artifact) for artifact in found],
        total=total,
        next_offset=end if end < total else None,
    )


async def get_artifact(session: Session, artifact_id: str, offset: int = 0) -> ArtifactPage:
    """`offset` counts a table's rows, or a text's characters."""
    artifact = await session.get(Artifact, artifact_id)
    path = await session.services.artifacts.path(artifact)
    page: dict[str, Any] = {}
    if artifact.kind == "table":
        page = await asyncio.to_thread(_table_page, path, offset)
    elif artifact.media_type.startswith(_TEXT_TYPES):
        page = await asyncio.to_thread(_text_page, path, offset)
    uri = f"artifact://{artifact.session_id}/{artifact.id}"
    return ArtifactPage.of(artifact, uri=uri, path=path, **page)


def row_batches(whole: Result | Path) -> Iterator[list[list[Any]]]:
    """Every row of `Session.whole`, in flat memory."""
    if isinstance(whole, Result):
        return iter([whole.rows])
    from analytics_agent.gateway import spills

    return spills.batches(whole)


def _table_page(path: Path, offset: int) -> dict[str, Any]:
    from analytics_agent.gateway import spills

    rows = spills.read(path, offset, DEFAULT_ROWS)
    page = preview(rows, DEFAULT_ROWS)
    end = offset + max(len(page.rows), 1)
    return {
        **dict(page),
        "next_offset": end if end < page.row_count else None,
        "more": LONG_CELLS if page.rows != rows.rows[: len(page.rows)] else None,
    }


def _text_page(path: Path, offset: int) -> dict[str, Any]:
    text, end = path.read_text("utf-8", errors="replace"), offset + _PAGE_CHARACTERS
    return {"text": text[offset:end], "next_offset": end if end < len(text) else None}
