import typer

from analytics_agent.cli.options import with_settings
from analytics_agent.cli.terminal import console, table
from analytics_agent.settings import Settings


@with_settings()
async def command(settings: Settings) -> None:
    """Check the installation, and say what to do about any fault."""
    from analytics_agent.runtime.health import examine

    symptoms = await examine(settings)
    rows = [(one.part, "ok" if one.healthy else "FAULT", one.finding) for one in symptoms]
    console.print(table(["part", "state", "finding"], rows))
    if not all(symptom.healthy for symptom in symptoms):
        raise typer.Exit(1)
