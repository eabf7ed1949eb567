from typing import Annotated

import typer

from analytics_agent import runtime
from analytics_agent.cli.options import with_settings
from analytics_agent.reports.wording import counted
from analytics_agent.settings import Settings


@with_settings()
async def command(
    settings: Settings,
    older_than_days: Annotated[
        float, typer.Option(min=0, max=36_500, help="Keep those that are younger.")
    ] = 30,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Delete old artifacts, except reports and what evidence cites. The ledger records each."""
    artifacts = await runtime.prune(older_than_days, settings, dry_run=dry_run)
    size_mb = sum(artifact.size_bytes for artifact in artifacts) / 2**20
    verb = "Would remove" if dry_run else "Removed"
    typer.echo(f"{verb} {counted(len(artifacts), 'artifact')}, {size_mb:,.1f} MB.")
