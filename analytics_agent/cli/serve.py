import sys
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


@with_settings("attach", "query_timeout_seconds", "sandbox", "token", "allowed_hosts")
async def command(
    settings: Settings,
    folders: Folders = None,
    http: Annotated[bool, typer.Option("--http", help="Speak Streamable HTTP at /mcp.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to bind.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="With --http; 0 takes a free one.")
    ] = 8750,
) -> None:
    """Speak MCP over stdio, for Claude Code, Codex or another host; or over HTTP, for a team."""
    from analytics_agent.server.access import Access
    from analytics_agent.server.app import AnalyticsServer

    access = Access(folders or [Path.cwd()], settings, shared=http)
    if not http:
        if sys.stdin.isatty():
            print("Waiting for an MCP host on standard input. Ctrl-D leaves.", file=sys.stderr)
        await AnalyticsServer(access).run_stdio_async()
        return

    from analytics_agent.server.http import http_app
    from analytics_agent.server.listening import address, listen, server_for, token_of

    token = token_of(settings)
    with listen(host, port) as listener:
        print(f"MCP at {address(listener)}/mcp", flush=True)
        if not settings.token:
            print(f"Authorization: Bearer {token}", flush=True)
        await server_for(http_app(access, token)).serve([listener])
