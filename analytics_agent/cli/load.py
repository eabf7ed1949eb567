from collections.abc import Mapping

import typer
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, console, printable, table
from analytics_agent.settings import Settings


@with_settings()
async def command(settings: Settings, folder: Folder) -> None:
    """Load every file now, and show how each was read."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bars = Progress(*columns, console=aside, transient=True, disable=not aside.is_terminal)
    shown: dict[str, TaskID] = {}

    async def show(fractions: Mapping[str, float]) -> None:
        for name, fraction in fractions.items():
            if name not in shown:
                shown[name] = bars.add_task(name, total=1)
            bars.update(shown[name], completed=fraction, visible=0 < fraction < 1)

    async with runtime.connect(folder, settings, client="cli") as session:
        with bars, runtime.watching_loads(show):
            loaded = await runtime.load(session)

    if not (loaded.sources or loaded.failures):
        console.print(printable(f"{folder} has no CSV, Parquet or Excel file to load."))
        return
    rows = [(one.table_name, f"{one.row_count:,}", one.path) for one in loaded.sources]
    console.print(table(["table", "rows", "file"], rows, ["text", "bigint"]))
    for source in loaded.sources:
        for notice in source.notices:
            console.print(printable(f"{source.table_name}: {notice}"), style="dim")
    for failure in loaded.failures:
        aside.print(printable(failure), style="red")
    if loaded.failures:
        raise typer.Exit(1)
