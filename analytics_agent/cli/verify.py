from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from rich.text import Text

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import console, printable
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from analytics_agent.runtime.proof.verification import Verification


@with_settings("query_timeout_seconds")
async def command(
    settings: Settings,
    folder: Folder,
    session_id: Annotated[
        str | None,
        typer.Argument(help="By default every chain, and the newest session with claims."),
    ] = None,
    report: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="An exported report, to verify just that.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The outcome as JSON.")] = False,
) -> None:
    """Check the ledger and artifacts, run the queries again, and say which claims still hold."""
    from analytics_agent.runtime.proof.verification import verify

    async with runtime.open_runtime([folder], settings) as opened:
        outcome = await verify(opened, session_id, report.read() if report else None)
    if as_json:
        print(outcome.model_dump_json())
    else:
        _show(outcome)
    if not outcome.passed:
        raise typer.Exit(1)


def _show(outcome: "Verification") -> None:
    lines = Table.grid(padding=(0, 2))
    lines.add_column(no_wrap=True)
    lines.add_column(overflow="fold")

    def line(label: str, style: str, text: str) -> None:
        lines.add_row(Text(label, style), Text(printable(text)))

    for fault in outcome.faults:
        line("FAULT", "bold red", fault)
    if not outcome.faults:
        pruned = f" ({outcome.pruned:,} pruned)" if outcome.pruned else ""
        line(
            "intact",
            "green",
            f"chains: {outcome.chains:,}, artifacts: {outcome.artifacts:,}{pruned}",
        )
    for path, state in outcome.sources.items():
        line(state, "yellow", path)
    if outcome.queries:
        results = ", ".join(f"{count:,} {what}" for what, count in outcome.queries.items())
        line("ran again", "", f"the results of {outcome.session_id}: {results}")
    for verdict in outcome.claims:
        label, style = ("holds", "green") if verdict.holds else ("FAILS", "bold red")
        line(label, style, "\n".join([verdict.claim, *(f"  {why}" for why in verdict.why)]))
    console.print(lines)
    held = sum(verdict.holds for verdict in outcome.claims)
    summary = f"Claims that hold: {held:,} of {len(outcome.claims):,}."
    if outcome.faults:
        summary = "The records cannot be trusted, so nothing was run again."
    elif not outcome.claims:
        summary = "There are no claims to try."
    console.print(f"\n{summary}", style="bold")
