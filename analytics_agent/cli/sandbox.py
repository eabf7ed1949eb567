from pathlib import Path
from typing import Annotated

import typer

from analytics_agent.cli.options import with_settings
from analytics_agent.settings import Settings

command = typer.Typer(help="Set up the Docker sandbox of execute_python.", no_args_is_help=True)


@command.command()
@with_settings("sandbox_image")
def build(
    settings: Settings,
    base: Annotated[
        str | None, typer.Option(help="An image with Python and pip, in place of python:3.12-slim.")
    ] = None,
    wheels: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Install from this folder, offline."),
    ] = None,
) -> None:
    """Build the image with pandas, scikit-learn, statsmodels and matplotlib."""
    from analytics_agent.sandbox.build import build_image

    for text in build_image(settings.sandbox_image, base, wheels):
        typer.echo(text, nl=False, err=True)
    typer.echo(f"Built {settings.sandbox_image}. Restart the server to use it.")
