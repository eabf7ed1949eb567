"""The artifacts' bytes: one read-only file each, on disk before its record is in the ledger."""

import asyncio
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import Artifact, ArtifactKind, Removal, SessionRecord, new_id
from analytics_agent.ledger.store import Ledger
from analytics_agent.settings import Settings


class Artifacts:
    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger = ledger
        self._limit_mb = settings.max_artifacts_mb
        self.folder = settings.home / "artifacts"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A path to write at. What `keep` has not taken by the end is deleted."""
        path = self.folder / f"{new_id('art')}.draft"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    async def keep(
        self,
        draft: Path,
        session: SessionRecord,
        *,
        kind: ArtifactKind,
        name: str,
        media_type: str,
        execution_id: str | None,
    ) -> Artifact:
        size_bytes = draft.stat().st_size
        if await self.stored_bytes() + size_bytes > self._limit_mb * 2**20:
            raise AnalyticsError(
                Code.TOO_LARGE,
                f"The artifacts have reached their limit of {self._limit_mb:,} MB. "
                "Run `analytics-agent prune`, or raise ANALYTICS_AGENT_MAX_ARTIFACTS_MB.",
            )
        artifact = Artifact(
            id=draft.stem,
            workspace_id=session.workspace_id,
            session_id=session.id,
            execution_id=execution_id,
            kind=kind,
            name=name,
            media_type=media_type,
            sha256=await asyncio.to_thread(_seal, draft),
            size_bytes=size_bytes,
        )
        return await self._ledger.append(artifact)

    async def path(self, artifact: Artifact) -> Path:
        """Where the bytes are, once they are seen to be the recorded ones."""
        path = self.folder / artifact.id
        try:
            intact = await asyncio.to_thread(_sha256, path) == artifact.sha256
        except FileNotFoundError:
            fate = "was pruned" if await self.is_pruned(artifact) else "is missing from the disk"
            raise AnalyticsError(Code.NOT_FOUND, f"{artifact.id} {fate}. Make it again.") from None
        if not intact:
            message = f"{artifact.id} was edited: its bytes do not have the recorded hash."
            raise AnalyticsError(Code.BAD_FILE, message)
        return path

    async def is_pruned(self, artifact: Artifact) -> bool:
        return bool(await self._ledger.count(Removal, artifact_id=artifact.id))

    async def stored_bytes(self) -> int:
        async with self._ledger.pool.connection() as connection:
            cursor = await connection.execute(
                """
                SELECT coalesce(sum(size_bytes), 0) FROM ledger.artifacts kept
                WHERE NOT EXISTS (SELECT FROM ledger.removals WHERE artifact_id = kept.id)
                """
            )
            ((total,),) = await cursor.fetchall()
        return int(total)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seal(draft: Path) -> str:
    draft.chmod(0o400)
    sealed = draft.rename(draft.with_suffix(""))
    for path in (sealed, sealed.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    return _sha256(sealed)
