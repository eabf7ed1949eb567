from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

import typer

from analytics_agent import extras, runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from analytics_agent.agent.analyst import Analyst
    from analytics_agent.agent.events import Done

Session = Annotated[
    str | None, typer.Option(help="The conversation to continue or begin; by default a new one.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print each event as a line of JSON.")]

AGENT_SETTINGS = ("model", "small_model", "token_budget", "trace_values")
_EXIT_CODES = {"answered": 0, "failed": 1, "needs_human": 3, "out_of_scope": 4}


@with_settings(*AGENT_SETTINGS)
async def command(
    settings: Settings,
    folder: Folder,
    question: Annotated[str, typer.Argument(help="In plain words.")],
    session: Session = None,
    as_json: AsJson = False,
) -> None:
    """Have the analyst agent answer one question, with every figure checked."""
    async with open_analyst(folder, settings) as analyst:
        done = await answer(analyst, question, session or new_name(), as_json)
    raise typer.Exit(_EXIT_CODES[done.outcome])


@asynccontextmanager
async def open_analyst(folder: Path, settings: Settings) -> "AsyncIterator[Analyst]":
    extras.require("agent")
    from analytics_agent.agent import models
    from analytics_agent.agent.analyst import Analyst

    model = models.choose(settings)  # a missing key is reported before PostgreSQL starts
    async with runtime.open_runtime([folder], settings) as opened:
        yield Analyst(opened, model)


async def answer(analyst: "Analyst", question: str, name: str, as_json: bool = False) -> "Done":
    from analytics_agent.agent.events import Done, Status
    from analytics_agent.cli import transcript

    spinner = aside.status("")
    async with aclosing(analyst.ask(question, name)) as events:
        try:
            async for event in events:
                spinner.stop()
                if as_json:
                    print(event.model_dump_json(), flush=True)
                    continue
                transcript.show(event, name)
                if isinstance(event, Status):
                    spinner.update(event.message)
                spinner.start()
        finally:
            spinner.stop()
    assert isinstance(event, Done)
    return event


def new_name() -> str:
    return f"{datetime.now():%Y-%m-%d}-{token_hex(3)}"
