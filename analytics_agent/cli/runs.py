from contextlib import aclosing
from typing import Annotated

import typer

from analytics_agent import runtime
from analytics_agent.agent.conversations import Conversations, RunRecord
from analytics_agent.cli import transcript
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, console, printable
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

_LISTED = 20


@with_settings()
async def command(
    settings: Settings,
    folder: Folder,
    run_id: Annotated[str | None, typer.Argument(help="Show this run, step by step.")] = None,
    session: Annotated[str | None, typer.Option(help="Only this conversation's runs.")] = None,
    last: Annotated[
        int | None,
        typer.Option(
            min=1, max=2**31, help=f"How many; by default {_LISTED}, or all in JSON Lines."
        ),
    ] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Export one whole run a line.")] = False,
) -> None:
    """List, show or export the agent's runs."""
    show = _export if jsonl else _show if run_id else _list
    last, found = last or (None if jsonl else _LISTED), False
    async with runtime.open_runtime([folder], settings) as opened:
        conversations = await Conversations.of(opened)
        async with aclosing(conversations.each_run(session, last, run_id)) as runs:
            async for run in runs:
                show(run)
                found = True
    if not found and (run_id or session):
        message = f"No such run in {folder}. List them with `analytics-agent runs FOLDER`."
        raise AnalyticsError(Code.NOT_FOUND, message)
    if not found:
        aside.print('No runs yet. Start one with `analytics-agent ask FOLDER "question"`.')


def _export(run: RunRecord) -> None:
    print(run.model_dump_json())


def _list(run: RunRecord) -> None:
    console.print(_heading(run), style="dim")
    console.print(printable(" ".join(run.question.split())), no_wrap=True, overflow="ellipsis")
    ending = transcript.summary(run.done) if run.done else "unfinished"
    console.print(ending, end="\n\n", style="green" if run.done and not run.done.failure else "red")


def _show(run: RunRecord) -> None:
    options = ", ".join(f"{name}={value}" for name, value in run.model_settings.items())
    console.print(_heading(run), style="dim")
    console.print(printable(f"{run.model}: {options}"), style="dim")
    if run.done:
        console.print(f"Route {run.done.route}, ledger session {run.done.session_id}", style="dim")
    console.print(printable(run.question), style="bold")
    for event in run.events:
        transcript.show(event, run.conversation, console)


def _heading(run: RunRecord) -> str:
    return printable(f"{run.id}  {run.started_at.astimezone():%Y-%m-%d %H:%M}  {run.conversation}")
