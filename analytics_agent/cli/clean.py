from pathlib import Path
from typing import Annotated

import typer

from analytics_agent import runtime
from analytics_agent.cli.options import with_settings
from analytics_agent.settings import Settings


@with_settings()
async def command(
    settings: Settings,
    folder: Annotated[Path | None, typer.Argument(help="By default every workspace.")] = None,
) -> None:
    """Free the loaded copies of files. The ledger stays, and files load again when needed."""
    typer.echo(f"Loaded tables dropped: {await runtime.clean(folder, settings):,}.")
