"""Loading ahead of time, and freeing disk space."""

from datetime import timedelta
from pathlib import Path

from analytics_agent.catalog import tables
from analytics_agent.database.readers import roots
from analytics_agent.ledger import pruning
from analytics_agent.ledger.records import Artifact, SourceVersion
from analytics_agent.records import Record
from analytics_agent.runtime.services import open_services
from analytics_agent.runtime.session import Session
from analytics_agent.settings import Settings


class Loaded(Record):
    sources: list[SourceVersion]
    failures: list[str]


async def load(session: Session) -> Loaded:
    """Load every file now, instead of on first use. A bad file does not stop the others."""
    files = session.workspace.files
    found = list((await files.scan()).values())
    await files.refresh(found)
    ids = [one.listing.source_id for one in found if one.listing.source_id and not one.failure]
    return Loaded(
        sources=await session.ledger.get_all(SourceVersion, session.workspace.id, ids),
        failures=[str(table.failure) for table in found if table.failure],
    )


async def clean(folder: Path | str | None = None, settings: Settings | None = None) -> int:
    """Drop the loaded copies of one workspace or of all, and count them. The ledger stays."""
    wanted = folder and str(Path(folder).expanduser().resolve())
    dropped = 0
    async with (
        open_services(settings or Settings()) as services,
        services.database.owner.connection() as connection,
    ):
        for workspace_id, root in (await roots(connection)).items():
            if wanted in (None, root):
                for listing in (await tables.listings(connection, workspace_id)).values():
                    if listing.source_id:
                        await tables.unload(connection, workspace_id, listing)
                        dropped += 1
    return dropped


async def prune(
    older_than_days: float = 30, settings: Settings | None = None, *, dry_run: bool = False
) -> list[Artifact]:
    """Delete the bytes of old artifacts that no evidence rests on, and record that."""
    async with open_services(settings or Settings()) as services:
        artifacts = await pruning.uncited(services.ledger, timedelta(days=older_than_days))
        if not dry_run:
            await pruning.remove(services.ledger, services.artifacts, artifacts)
    return artifacts
