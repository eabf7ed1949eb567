from pathlib import Path
from typing import Annotated

import typer

from analytics_agent.cli.options import with_settings
from analytics_agent.settings import Settings

Folders = Annotated[
    list[Path] | None,
    typer.Argument(
        exists=True,
        file_okay=False,
        resolve_path=True,
        help="The allowed workspaces; by default the current folder.",
    ),
]


@with_settings("query_timeout_seconds", "sandbox")
async def command(settings: Settings, folders: Folders = None) -> None:
    """Speak MCP over stdio, for Claude Code, Codex or another host."""
    from analytics_agent.server.access import Access
    from analytics_agent.server.app import AnalyticsServer

    await AnalyticsServer(Access(folders or [Path.cwd()], settings)).run_stdio_async()
