"""Runs an agent's Python, whose only way to the data is a recorded query."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue
from pydantic_core import to_json

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.previews import preview
from analytics_agent.gateway.results import PARQUET, Result
from analytics_agent.ledger.records import Artifact, Execution, Finding, Status
from analytics_agent.records import MAX_REPLY_BYTES, Record
from analytics_agent.runtime.services import Services
from analytics_agent.runtime.session import DEFAULT_ROWS, Recording, Session
from analytics_agent.sandbox.backends import HOW_TO_GET_DOCKER, MONTY, active_backend, open_sandbox
from analytics_agent.sandbox.files import File
from analytics_agent.sandbox.runs import Job, RunFailed, Sandbox, storable

if TYPE_CHECKING:
    import pyarrow as pa

    from analytics_agent.sandbox.values import Value

DEFAULT_TIMEOUT_SECONDS = 60
MAX_TIMEOUT_SECONDS = 600
MAX_QUERIES = 1000
MAX_PARALLEL_RUNS = 4

_STDOUT_BYTES = 8_000
_ERROR_BYTES = 5_000
_WARNINGS = 8


class PythonReply(Record):
    execution_id: str
    status: Status
    value: Any = None
    value_kind: str | None = None
    row_count: int | None = None
    truncated: bool = False
    stdout: str = ""
    error: str | None = None
    artifact_ids: tuple[str, ...] = ()
    artifact_names: tuple[str, ...] = ()
    source_ids: tuple[str, ...] = ()
    warnings: tuple[Finding, ...] = ()
    """About the code's queries."""
    more: str | None = None


async def capabilities(session: Session) -> dict[str, JsonValue]:
    backend = active_backend(session.services.settings)
    advice = f" {HOW_TO_GET_DOCKER}" if backend is MONTY else ""
    return {"python_backend": backend.name, "python": backend.abilities + advice}


async def prepare_python(services: Services) -> None:
    """Start a container ahead of the first run."""
    if active_backend(services.settings) is not MONTY:
        sandbox, _ = await services.shared(_open, services)
        sandbox.prepare()


async def execute_python(
    session: Session, code: str, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
) -> PythonReply:
    """What goes wrong in the code is in the reply, beside what it had printed."""
    settings = session.services.settings
    _check(code, timeout_seconds, settings.max_statement_bytes)
    async with _turn(session.services) as sandbox, session.recording("python", code) as recording:
        run = _Run(session, recording)
        job = Job(code, timeout_seconds, run.read)
        try:
            await run.attempt(sandbox, job)
        finally:
            output = storable(job.output.decode(errors="replace"))
            stdout = _shortened(output, _STDOUT_BYTES)
            details = {"backend": active_backend(settings).name, "stdout": stdout}
            run.note(details | ({"value_kind": run.value.kind} if run.value else {}))
        more = None
        if stdout != output:
            printed = await run.keep(File("stdout.txt", "text/plain", output.encode()))
            more = f"All that was printed is in {printed.id}."
    execution = recording.execution
    reply = PythonReply(
        execution_id=execution.id,
        status=execution.status,
        stdout=stdout,
        error=execution.error,
        artifact_ids=tuple(artifact.id for artifact in run.artifacts),
        artifact_names=tuple(artifact.name for artifact in run.artifacts),
        source_ids=tuple(execution.source_ids),
        warnings=tuple(execution.warnings[:_WARNINGS]),
        more=more,
    )
    return _with_value(reply, run.value, execution) if run.value else reply


@asynccontextmanager
async def _open(services: Services) -> AsyncIterator[tuple[Sandbox, asyncio.Semaphore]]:
    async with aclosing(await asyncio.to_thread(open_sandbox, services.settings)) as sandbox:
        yield sandbox, asyncio.Semaphore(MAX_PARALLEL_RUNS)


@asynccontextmanager
async def _turn(services: Services) -> AsyncIterator[Sandbox]:
    sandbox, slots = await services.shared(_open, services)
    async with slots:
        try:
            yield sandbox
        finally:
            # Only now, so that the next container's start takes no cores from this run.
            sandbox.prepare()


def _check(code: str, timeout_seconds: float, max_bytes: int) -> None:
    if not code.strip() or storable(code) != code:
        raise AnalyticsError(Code.BAD_ARGUMENT, "`code` must be Python source text, without NUL.")
    if len(code.encode()) > max_bytes:
        message = f"`code` passes {max_bytes:,} bytes. Read data with sql() instead of pasting it."
        raise AnalyticsError(Code.TOO_LARGE, message)
    if not 0 < timeout_seconds <= MAX_TIMEOUT_SECONDS:
        message = f"`timeout_seconds` must be above 0 and at most {MAX_TIMEOUT_SECONDS}."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)


@dataclass
class _Run:
    """What one run reads and leaves, gathered for its record."""

    session: Session
    recording: Recording
    value: Value | None = None
    artifacts: list[Artifact] = field(default_factory=list)
    _asked: int = 0
    _source_ids: set[str] = field(default_factory=set)
    _warnings: dict[str, Finding] = field(default_factory=dict)

    async def attempt(self, sandbox: Sandbox, job: Job) -> None:
        try:
            outcome = await sandbox.run(job)
        except RunFailed as failure:
            error = _shortened(storable(str(failure)), _ERROR_BYTES)
            self.recording.fields.update(status="failed", error=error)
        except TimeoutError:
            error = (
                f"{Code.TIMEOUT}: The code ran for more than {job.timeout_seconds:g} s. Do more in "
                f"SQL, or raise `timeout_seconds` (at most {MAX_TIMEOUT_SECONDS})."
            )
            self.recording.fields.update(status="timed_out", error=error)
        else:
            for file in outcome.files:
                await self.keep(file)
            if outcome.value:
                await self._store(outcome.value)

    async def read(self, sql: str) -> pa.Table:
        self._asked += 1
        if self._asked > MAX_QUERIES:
            raise RunFailed(f"A run may call sql() {MAX_QUERIES:,} times. Ask for more at once.")
        query = await self.session.query(sql, parent_id=self.recording.id)
        self._source_ids.update(query.source_ids)
        for warning in query.warnings:
            located = warning.model_copy(update={"execution_id": query.id})
            self._warnings.setdefault(warning.message, located)
        return await _with_long_numbers(await self.session.table(query), self.session, query)

    async def keep(self, file: File) -> Artifact:
        artifact = await self.session.keep(
            file.content, file.kind, file.name, file.media_type, self.recording.id
        )
        self.artifacts.append(artifact)
        return artifact

    def note(self, details: dict[str, str]) -> None:
        self.recording.fields.update(
            source_ids=sorted(self._source_ids),
            warnings=list(self._warnings.values()),
            details=details,
        )

    async def _store(self, value: Value) -> None:
        import pyarrow.parquet

        from analytics_agent.gateway import spills

        with self.session.services.artifacts.draft() as spill:
            await asyncio.to_thread(pyarrow.parquet.write_table, value.table, spill, 65_536)
            first = await asyncio.to_thread(spills.read, spill, 0, DEFAULT_ROWS)
            result = preview(first, DEFAULT_ROWS)
            if result.truncated:
                artifact = await self.session.keep(
                    spill, "table", "result.parquet", PARQUET, self.recording.id
                )
                self.artifacts.append(artifact)
                self.recording.fields["result_artifact_id"] = artifact.id
        self.recording.fields["result"], self.value = result, value


async def _with_long_numbers(table: pa.Table, session: Session, query: Execution) -> pa.Table:
    """A `numeric` column of whole numbers that floats would round, such as ids, stays exact."""
    import pyarrow as pa
    import pyarrow.compute as pc

    assert query.result is not None
    for index, kind in enumerate(query.result.types):
        as_floats = kind == "numeric" and table[index].type == pa.float64()
        if as_floats and (pc.max(pc.abs(table[index])).as_py() or 0) >= 2**53:
            cells = pa.array(row[index] for row in (await session.result(query)).rows)
            with suppress(pa.ArrowInvalid):
                exact = cells.cast(pa.decimal256(76))
                table = table.set_column(index, table.column_names[index], exact)
    return table


def _with_value(reply: PythonReply, value: Value, execution: Execution) -> PythonReply:
    """The value in its own shape if that fits; else the first rows of its table."""
    result = execution.result
    assert result is not None
    room = MAX_REPLY_BYTES - len(reply.to_json().encode()) - 500
    fields: dict[str, Any] = {"value": value.as_json, "value_kind": value.kind}
    if value.kind == "table":
        fields["row_count"] = result.row_count
    if value.as_json is None or len(to_json(value.as_json)) > room:
        records = _records(result, value.table.column_names, room)
        if value.kind == "table":
            fields["value"] = records
        elif records:
            fields["value"] = records[0] if value.kind == "mapping" else records[0]["value"]
        else:
            fields["value"] = None
        if result.truncated or len(records) < result.row_count:
            whole = execution.result_artifact_id
            how = f"page with get_artifact({whole})" if whole else "return it in parts"
            fields["truncated"] = True
            fields["more"] = f"The value was cut: {how}. {reply.more or ''}".strip()
    return reply.model_copy(update=fields)


def _records(result: Result, names: list[str], room: int) -> list[dict[str, Any]]:
    records = []
    for row in result.rows:
        record = dict(zip(names, row, strict=True))
        if (room := room - len(to_json(record)) - 1) < 0:
            break
        records.append(record)
    return records


def _shortened(text: str, max_bytes: int) -> str:
    """The start and the end, which is where a total or an exception stands."""
    if len(to_json(text)) <= max_bytes:
        return text
    half = max_bytes // 2
    while len(to_json(short := f"{text[:half]}\n[… cut …]\n{text[-half:]}")) > max_bytes:
        half = half * 9 // 10
    return short
