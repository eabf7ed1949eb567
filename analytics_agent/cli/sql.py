import sys
from typing import Annotated, Literal

import typer

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, console, printable, table
from analytics_agent.reports.tables import write_csv, write_json
from analytics_agent.reports.wording import counted
from analytics_agent.settings import Settings

Format = Annotated[
    Literal["table", "csv", "json"] | None,
    typer.Option("--format", help="By default a table on a terminal, and CSV elsewhere."),
]


@with_settings("query_timeout_seconds")
async def command(
    settings: Settings,
    folder: Folder,
    query: Annotated[str, typer.Argument(help="One SELECT, or - to read it from standard input.")],
    output: Format = None,
    max_rows: Annotated[int, typer.Option(min=0, help="For a table; CSV and JSON have all.")] = 200,
) -> None:
    """Run one query through the gateway."""
    from analytics_agent.runtime.artifacts import row_batches

    output = output or ("table" if sys.stdout.isatty() else "csv")
    async with runtime.connect(folder, settings, client="cli") as session:
        execution = await session.query(
            sys.stdin.read() if query == "-" else query, max_rows=max_rows
        )
        result, batches = execution.result, row_batches(await session.whole(execution))
    assert result is not None
    if output == "table":
        console.print(table(result.columns, result.rows, result.types))
        cut = " (cut: --format csv gives all)" if result.truncated else ""
        aside.print(f"{counted(result.row_count, 'row')}{cut}, {execution.id}", style="dim")
    elif output == "csv":
        write_csv(sys.stdout, result.columns, batches)
    else:
        head = result.model_dump(include={"columns", "types", "row_count"})
        write_json(sys.stdout, {"execution_id": execution.id, **head}, batches)
    for warning in execution.warnings:
        aside.print(printable(f"{warning.code}: {warning.message}"), style="yellow")
