"""Records work that was done outside the server, and marks it so."""

import asyncio
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import SourceVersion
from analytics_agent.records import Record
from analytics_agent.runtime.artifacts import ArtifactSummary
from analytics_agent.runtime.session import Session
from analytics_agent.sandbox.files import MAX_FILES, MAX_FILES_MB, File, checked_file
from analytics_agent.sandbox.runs import storable


class ExternalReply(Record):
    execution_id: str
    kind: Literal["external"]
    artifacts: tuple[ArtifactSummary, ...] = ()


async def register_external_execution(
    session: Session,
    code_or_query: str,
    source_ids: Sequence[str] = (),
    result_summary: str = "",
    artifact_paths: Sequence[str] = (),
) -> ExternalReply:
    """Its sources and summary are the caller's word; only the files' hashes are our own."""
    if session.record.mode != "permissive":
        raise AnalyticsError(
            Code.REFUSED,
            "A strict session admits only this server's own executions. Use query_data or "
            'execute_python, or create_session(mode="permissive").',
        )
    if not code_or_query.strip():
        raise AnalyticsError(Code.BAD_ARGUMENT, "`code_or_query` must say what was run.")
    limit = session.services.settings.max_statement_bytes
    code, summary = storable(code_or_query), storable(result_summary)
    if max(len(code.encode()), len(summary.encode())) > limit:
        message = f"The code and the summary may each hold {limit:,} bytes. Put more in a file."
        raise AnalyticsError(Code.TOO_LARGE, message)
    sources = list(dict.fromkeys(source_ids))
    await session.ledger.get_all(SourceVersion, session.workspace.id, sources)
    files = await asyncio.to_thread(_read_all, session.workspace.root, artifact_paths)
    async with session.recording(
        "external", code, source_ids=sources, details={"summary": summary}
    ) as recording:
        artifacts = [
            await session.keep(file.content, file.kind, file.name, file.media_type, recording.id)
            for file in files
        ]
    return ExternalReply(
        execution_id=recording.id,
        kind="external",
        artifacts=tuple(map(ArtifactSummary.of, artifacts)),
    )


def _read_all(root: Path, names: Sequence[str]) -> list[File]:
    too_large = AnalyticsError(
        Code.TOO_LARGE, f"Name at most {MAX_FILES} files, of {MAX_FILES_MB} MB in all."
    )
    if len(names) > MAX_FILES:
        raise too_large
    files, room = [], MAX_FILES_MB << 20
    for name in names:
        path = _within(root, name)
        try:
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError as error:
            message = f"{name[:200]}: {error.strerror}. Name a file in the workspace."
            raise AnalyticsError(Code.NOT_FOUND, message) from None
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise AnalyticsError(Code.BAD_ARGUMENT, f"{name[:200]} is not a file. Name files.")
        with os.fdopen(descriptor, "rb") as file:
            content = file.read(room + 1)
        if (room := room - len(content)) < 0:
            raise too_large
        files.append(checked_file(path.name, content))
    return files


def _within(root: Path, name: str) -> Path:
    """An artifact can be read back, so this must not become a way to read `.env` or `.git`."""
    path = Path(os.path.realpath(root / storable(name)))
    if not path.is_relative_to(root) or any(
        part.startswith(".") for part in path.relative_to(root).parts
    ):
        message = f"{name[:200]} is hidden or outside the workspace. Copy it into {root}."
        raise AnalyticsError(Code.REFUSED, message)
    return path
