import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, printable
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings


@with_settings()
async def command(
    settings: Settings,
    folder: Folder,
    session_id: Annotated[
        str | None, typer.Argument(help="By default the newest session with claims.")
    ] = None,
    text: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(help="A Markdown file, or -. By default the last draft, or the evidence."),
    ] = None,
    title: Annotated[str, typer.Option(help="By default the text's own heading.")] = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Where to save it.")
    ] = None,
    format: Annotated[
        Literal["html", "markdown"] | None,
        typer.Option(help="By default HTML, or Markdown for an output that ends in .md."),
    ] = None,
) -> None:
    """Export a session as one file, with every figure linked to its proof."""
    from analytics_agent.runtime.proof.trail import latest_with_claims

    if text and output and output.resolve() == Path(text.name).resolve():
        raise AnalyticsError(Code.BAD_ARGUMENT, "`--output` is the text itself. Name another file.")
    draft = _decoded(text.read()) if text else ""
    format = format or ("markdown" if output and output.suffix.lower() == ".md" else "html")
    async with runtime.open_runtime([folder], settings) as opened:
        session_id = session_id or await latest_with_claims(await opened.workspace())
        if not session_id:
            message = "No session here has claims. Name one: `analytics-agent sessions` lists them."
            raise AnalyticsError(Code.NOT_FOUND, message)
        exported = await runtime.export_report(
            await opened.session(session_id), title, draft, format
        )
    for finding in exported.findings:
        aside.print(printable(f"{finding.severity}: {finding.message}"), style="yellow")
    aside.print(f"{session_id}: {exported.status}", style="bold")
    print(shutil.copyfile(exported.path, output) if output else exported.path)


def _decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise AnalyticsError(Code.BAD_FILE, "The text is not UTF-8. Save it as that.") from None
