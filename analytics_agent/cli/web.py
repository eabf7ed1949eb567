from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from analytics_agent import extras
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.settings import Settings


@with_settings("model", "token", "max_upload_mb")
async def command(
    settings: Settings,
    folder: Folder = Path(),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8751,
) -> None:
    """Serve a page with the data, the agent, an SQL editor and the trail."""
    extras.require("web")
    from analytics_agent.server.listening import address, listen, server_for, token_of
    from analytics_agent.web.app import web_app

    token = token_of(settings)
    with listen("127.0.0.1", port) as listener:
        # A fragment is never sent, so the token reaches no log and no other site.
        print(f"Open {address(listener)}/#token={quote(token, safe='')}", flush=True)
        await server_for(web_app(folder, settings, token)).serve([listener])
