"""Frees the bytes of artifacts that nothing rests on. Their records stay, with a `Removal`."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from analytics_agent.ledger.artifacts import Artifacts
from analytics_agent.ledger.records import Artifact, Removal, new_id
from analytics_agent.ledger.store import Ledger

_ABANDONED_SECONDS = 24 * 3600

_UNCITED = """
WITH cited AS (
    SELECT json_array_elements_text(execution_ids) AS id FROM ledger.evidence
    UNION SELECT json_array_elements_text(artifact_ids) FROM ledger.evidence
), needed AS (
    SELECT id FROM cited
    UNION SELECT child.id FROM ledger.executions child JOIN cited ON cited.id = child.parent_id
)
SELECT to_json(artifact)::text FROM ledger.artifacts artifact
WHERE created_at < %s AND kind <> 'report'
  AND NOT EXISTS (SELECT FROM needed WHERE id = artifact.id)
  AND NOT EXISTS (SELECT FROM needed WHERE id = artifact.execution_id)
  AND NOT EXISTS (SELECT FROM ledger.removals WHERE artifact_id = artifact.id)
"""


async def uncited(ledger: Ledger, older_than: timedelta) -> list[Artifact]:
    """All but reports, what evidence cites, and what a cited execution or its statements made."""
    async with ledger.pool.connection() as connection:
        cursor = await connection.execute(_UNCITED, [datetime.now(UTC) - older_than])
        return [Artifact.model_validate_json(text) for (text,) in await cursor.fetchall()]


async def remove(ledger: Ledger, store: Artifacts, artifacts: list[Artifact]) -> None:
    for artifact in artifacts:
        # Recorded first: bytes that are gone with no record would look like tampering.
        removal = new_id("del", artifact.id)
        await ledger.append(
            Removal(id=removal, workspace_id=artifact.workspace_id, artifact_id=artifact.id)
        )
    removed = {removal.artifact_id for removal in await ledger.find(Removal)}
    await asyncio.to_thread(_sweep, store.folder, removed)


def _sweep(folder: Path, removed: set[str]) -> None:
    """Also takes the drafts that killed processes left."""
    for path in folder.iterdir():
        old_draft = path.suffix and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
        if path.name in removed or old_draft:
            path.unlink(missing_ok=True)
