"""A session: the one place that refreshes the sources, runs a statement and records it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics_agent.checks.traps.suspicion import Suspicion
from analytics_agent.errors import AnalyticsError, Code, unavailable_disk
from analytics_agent.gateway import statements
from analytics_agent.gateway.read import Answer, MissingTable, Request
from analytics_agent.gateway.results import PARQUET, Result
from analytics_agent.ledger.records import (
    Artifact,
    ArtifactKind,
    Execution,
    Finding,
    SessionRecord,
    Status,
    new_id,
)
from analytics_agent.ledger.store import E, Ledger
from analytics_agent.runtime.services import Services
from analytics_agent.runtime.warnings import suspect, warn
from analytics_agent.runtime.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

DEFAULT_ROWS = 200

_STATUSES: Mapping[Code, Status] = {Code.REFUSED: "refused", Code.TIMEOUT: "timed_out"}


@dataclass
class Recording:
    """An execution under way."""

    id: str = field(default_factory=lambda: new_id("exe"))
    fields: dict[str, Any] = field(default_factory=dict)
    """What its `Execution` will hold."""
    execution: Execution = field(init=False)
    """The committed record, once the recording has ended."""


@dataclass(frozen=True)
class Session:
    record: SessionRecord
    workspace: Workspace

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def services(self) -> Services:
        return self.workspace.services

    @property
    def ledger(self) -> Ledger:
        return self.services.ledger

    async def get(self, kind: type[E], record_id: str) -> E:
        """A record of this workspace, from any of its sessions."""
        return await self.ledger.get(kind, self.workspace.id, record_id)

    async def query(
        self,
        sql: str,
        *,
        parent_id: str | None = None,
        timeout_seconds: float | None = None,
        max_rows: int = DEFAULT_ROWS,
        warnings: bool = True,
    ) -> Execution:
        settings = self.services.settings
        limit_seconds = min(timeout_seconds or float("inf"), settings.query_timeout_seconds)
        code = sql[: settings.max_statement_bytes]
        async with self.recording("sql", code, parent_id=parent_id) as recording:
            statement = statements.parse(sql, settings.max_statement_bytes)
            with self.services.artifacts.draft() as spill:
                answer, findings = await self._read(
                    Request(statement, [], max_rows, limit_seconds, spill), warnings
                )
                if answer.result.truncated and answer.result.columns:
                    artifact = await self.keep(
                        spill, "table", "result.parquet", PARQUET, recording.id
                    )
                    recording.fields["result_artifact_id"] = artifact.id
            recording.fields.update(
                result=answer.result, source_ids=answer.versions, warnings=findings
            )
        return recording.execution

    @asynccontextmanager
    async def recording(self, kind: str, code: str, **fields: Any) -> AsyncIterator[Recording]:
        """Commits an `Execution` however the block ends, before anybody learns how it did."""
        recording, started = (
            Recording(fields={"status": "succeeded", **fields}),
            time.perf_counter(),
        )
        try:
            with unavailable_disk():
                yield recording
        except asyncio.CancelledError:
            recording.fields["status"] = "cancelled"
            raise
        except Exception as error:
            status = _STATUSES.get(error.code) if isinstance(error, AnalyticsError) else None
            recording.fields.update(status=status or "failed", error=str(error))
            raise
        finally:
            recording.execution = await self.ledger.append(
                Execution(
                    id=recording.id,
                    workspace_id=self.workspace.id,
                    session_id=self.id,
                    kind=kind,
                    code=code,
                    duration_ms=round((time.perf_counter() - started) * 1000, 3),
                    **recording.fields,
                )
            )

    async def keep(
        self,
        content: bytes | Path,
        kind: ArtifactKind,
        name: str,
        media_type: str,
        execution_id: str | None = None,
    ) -> Artifact:
        """Store bytes, or a file written at `services.artifacts.draft()`, as an artifact."""
        artifacts = self.services.artifacts
        if isinstance(content, bytes):
            with artifacts.draft() as draft:
                await asyncio.to_thread(draft.write_bytes, content)
                return await self.keep(draft, kind, name, media_type, execution_id)
        return await artifacts.keep(
            content,
            self.record,
            kind=kind,
            name=name,
            media_type=media_type,
            execution_id=execution_id,
        )

    async def result(self, execution: Execution) -> Result:
        whole = await self.whole(execution)
        if isinstance(whole, Result):
            return whole
        from analytics_agent.gateway import spills

        return await asyncio.to_thread(spills.read, whole)

    async def table(self, execution: Execution) -> pa.Table:
        from analytics_agent.gateway import spills

        return await asyncio.to_thread(spills.computable, await self.whole(execution))

    async def whole(self, execution: Execution) -> Result | Path:
        """The result itself if it has every row, else the Parquet file that does."""
        if execution.result is None:
            message = f"{execution.id} has no result: it is {execution.kind}, {execution.status}."
            raise AnalyticsError(Code.BAD_ARGUMENT, f"{message} Name one that gave rows.")
        if execution.result_artifact_id is None:
            return execution.result
        return await self.services.artifacts.path(
            await self.get(Artifact, execution.result_artifact_id)
        )

    async def _read(self, request: Request, warnings: bool) -> tuple[Answer, list[Finding]]:
        try:
            return await self._read_once(request, warnings)
        except MissingTable:
            await self.workspace.files.scan()
            return await self._read_once(request, warnings)

    async def _read_once(self, request: Request, warnings: bool) -> tuple[Answer, list[Finding]]:
        workspace, tree = self.workspace, request.statement.tree
        tables = await workspace.admit(request.statement)
        request = replace(request, tables=[workspace.qualified(table) for table in tables])
        catalog = await workspace.tables.catalog(tables, tree)
        suspicions: list[Suspicion] = []

        def look_for_traps() -> None:
            if warnings:
                suspicions.extend(suspect(tree, catalog))

        answer = await workspace.gateway.read(request, meanwhile=look_for_traps)
        answer = replace(answer, versions=await workspace.tables.versions(tables, answer.versions))
        return answer, warn(suspicions, answer.result)
