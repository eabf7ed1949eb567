from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from analytics_agent.agent.conversations import RunRecord

_LISTED = 20


@with_settings()
async def command(
    settings: Settings,
    folder: Folder,
    run_id: Annotated[str | None, typer.Argument(help="Show this run, step by step.")] = None,
    session: Annotated[str | None, typer.Option(help="Only this conversation's runs.")] = None,
    last: Annotated[
        int | None,
        typer.Option(min=1, help=f"How many; by default {_LISTED}, or all in JSON Lines."),
    ] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Export one whole run a line.")] = False,
) -> None:
    """List, show or export the agent's runs."""
    from analytics_agent.agent.conversations import Conversations

    async with runtime.open_runtime([folder], settings) as opened:
        conversations = await Conversations.of(opened)
        runs = await conversations.runs(
            session, run_id=run_id, last=last or (None if jsonl else _LISTED)
        )
    if not runs and (run_id or session):
        message = f"No such run in {folder}. List them with `analytics-agent runs FOLDER`."
        raise AnalyticsError(Code.NOT_FOUND, message)
    if jsonl:
        for run in runs:
            print(run.model_dump_json())
    elif run_id:
        _show(runs[0])
    else:
        _list(runs)


def _list(runs: "Sequence[RunRecord]") -> None:
    from analytics_agent.cli.terminal import console, printable
    from analytics_agent.cli.transcript import summary

    if not runs:
        console.print('No runs yet. Start one with `analytics-agent ask FOLDER "question"`.')
    for run in runs:
        console.print(_heading(run), style="dim")
        console.print(printable(" ".join(run.question.split())), no_wrap=True, overflow="ellipsis")
        failed = not run.done or run.done.failure
        ending = summary(run.done) if run.done else "unfinished"
        console.print(ending, end="\n\n", style="red" if failed else "green")


def _show(run: "RunRecord") -> None:
    from analytics_agent.cli import transcript
    from analytics_agent.cli.terminal import console, printable

    options = ", ".join(f"{name}={value}" for name, value in run.model_settings.items())
    console.print(_heading(run), style="dim")
    console.print(printable(f"{run.model}: {options}"), style="dim")
    if run.done:
        console.print(f"Route {run.done.route}, ledger session {run.done.session_id}", style="dim")
    console.print(printable(run.question), style="bold")
    for event in run.events:
        transcript.show(event, run.conversation, console)


def _heading(run: "RunRecord") -> str:
    from analytics_agent.cli.terminal import printable

    return printable(f"{run.id}  {run.started_at.astimezone():%Y-%m-%d %H:%M}  {run.conversation}")
