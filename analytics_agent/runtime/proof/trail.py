"""A workspace's sessions, and what one of them did, in the order of its chain."""

from collections.abc import Iterable
from datetime import datetime

from psycopg.rows import dict_row

from analytics_agent.ledger.records import (
    Artifact,
    Design,
    Evidence,
    Execution,
    Mode,
    SessionRecord,
    SourceVersion,
    Validation,
)
from analytics_agent.records import Record
from analytics_agent.runtime.workspace import Workspace

Step = Execution | Artifact | Evidence | Validation

_STEPS: tuple[type[Step], ...] = (Execution, Artifact, Evidence, Validation)
_SESSIONS = """
    SELECT id AS session_id, created_at, client, mode, analysis_design,
        (SELECT count(*) FROM ledger.executions WHERE session_id = s.id) AS executions,
        (SELECT count(*) FROM ledger.artifacts WHERE session_id = s.id) AS artifacts,
        (SELECT count(*) FROM ledger.evidence WHERE session_id = s.id) AS evidence,
        (SELECT status FROM ledger.validations WHERE session_id = s.id
         ORDER BY created_at DESC LIMIT 1) AS status
    FROM (
        SELECT * FROM ledger.sessions WHERE workspace_id = %s
        ORDER BY created_at DESC, id LIMIT %s OFFSET %s
    ) s
    ORDER BY created_at DESC, id
"""
_LATEST = """
    SELECT id FROM ledger.sessions s WHERE workspace_id = %s AND (
        EXISTS (SELECT FROM ledger.evidence WHERE session_id = s.id)
        OR EXISTS (SELECT FROM ledger.validations WHERE session_id = s.id))
    ORDER BY created_at DESC LIMIT 1
"""


class SessionSummary(Record):
    session_id: str
    created_at: datetime
    client: str
    mode: Mode
    analysis_design: Design
    executions: int
    artifacts: int
    evidence: int
    status: str | None
    """Of its last validation."""


class SessionList(Record):
    sessions: list[SessionSummary]
    total: int
    next_offset: int | None = None


class Trail(Record):
    session: SessionRecord
    steps: list[Step]
    """Oldest first. An id's prefix tells its kind."""
    sources: list[SourceVersion]
    """Those that these steps name."""
    next_offset: int | None = None


async def list_sessions(workspace: Workspace, offset: int = 0, limit: int = 50) -> SessionList:
    """Newest first."""
    ledger = workspace.services.ledger
    async with ledger.pool.connection() as connection:
        cursor = connection.cursor(row_factory=dict_row)
        rows = await (await cursor.execute(_SESSIONS, [workspace.id, limit, offset])).fetchall()
    total, end = await ledger.count(SessionRecord, workspace_id=workspace.id), offset + len(rows)
    return SessionList(
        sessions=[SessionSummary(**row) for row in rows],
        total=total,
        next_offset=end if end < total else None,
    )


async def latest_with_claims(workspace: Workspace) -> str | None:
    """The newest session that registered evidence or validated a draft."""
    async with workspace.services.ledger.pool.connection() as connection:
        row = await (await connection.execute(_LATEST, [workspace.id])).fetchone()
    return row[0] if row else None


async def trail_of(
    workspace: Workspace, session_id: str, offset: int = 0, limit: int = 100
) -> Trail:
    ledger = workspace.services.ledger
    session = await ledger.get(SessionRecord, workspace.id, session_id)
    async with ledger.pool.connection() as connection:
        cursor = await connection.execute(
            """
            SELECT record_id FROM ledger.links WHERE chain_id = %s AND record_id <> chain_id
            ORDER BY position LIMIT %s OFFSET %s
            """,
            [session_id, limit + 1, offset],
        )
        ids = [record_id for (record_id,) in await cursor.fetchall()]
    page = ids[:limit]
    found = {step.id: step for kind in _STEPS for step in await ledger.find(kind, id=page)}
    steps = [found[record_id] for record_id in page if record_id in found]
    return Trail(
        session=session,
        steps=steps,
        sources=await sources_of(workspace, steps),
        next_offset=offset + limit if len(ids) > limit else None,
    )


async def sources_of(workspace: Workspace, steps: Iterable[Step]) -> list[SourceVersion]:
    named = [step.source_ids for step in steps if isinstance(step, Execution | Evidence)]
    ids = dict.fromkeys(source_id for source_ids in named for source_id in source_ids)
    return await workspace.services.ledger.get_all(SourceVersion, workspace.id, ids)


def lineage_of(trail: Trail) -> str:
    """An SVG of the page's results and what rests on them, without probes and failures."""
    from analytics_agent.reports import lineage

    executions = [step for step in trail.steps if isinstance(step, Execution)]
    evidence = [step for step in trail.steps if isinstance(step, Evidence)]
    made = [step for step in trail.steps if isinstance(step, Artifact) and step.kind == "chart"]
    cited = {execution_id for one in evidence for execution_id in one.execution_ids}
    results = [
        one
        for one in executions
        if one.id in cited or (one.status == "succeeded" and not one.parent_id)
    ]
    return lineage.picture(
        [
            [lineage.source_node(source) for source in trail.sources],
            [lineage.execution_node(execution) for execution in results],
            [lineage.evidence_node(one) for one in evidence if not one.evidence_ids]
            + [lineage.artifact_node(artifact) for artifact in made if artifact.execution_id],
            [lineage.evidence_node(one) for one in evidence if one.evidence_ids],
        ]
    )
