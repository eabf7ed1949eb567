import io
import shutil
import sys
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, TypeAlias

import typer
from rich.filesize import decimal

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, console, table
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import Artifact, ArtifactKind
from analytics_agent.reports.tables import without_formulas, write_csv
from analytics_agent.reports.wording import counted
from analytics_agent.settings import Settings

Form: TypeAlias = Literal["table", "csv", "bytes"]


@with_settings()
async def command(
    settings: Settings,
    folder: Folder,
    artifact_id: Annotated[str | None, typer.Argument(help="Export this artifact.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file, or a folder to put it in.")
    ] = None,
    original: Annotated[
        bool, typer.Option("--original", help="The hashed bytes: Parquet for a table.")
    ] = False,
    kind: Annotated[ArtifactKind | None, typer.Option(help="List only this kind.")] = None,
    last: Annotated[int, typer.Option(min=1, max=2**31, help="How many to list.")] = 50,
) -> None:
    """List a workspace's artifacts, or export one; a table as CSV that is safe to open."""
    async with runtime.open_runtime([folder], settings) as opened:
        workspace, ledger = await opened.workspace(), opened.services.ledger
        if artifact_id is None:
            found = await ledger.find(
                Artifact, workspace_id=workspace.id, kind=kind, limit=last, newest_first=True
            )
            _list(found, await ledger.count(Artifact, workspace_id=workspace.id, kind=kind))
            return
        artifact = await ledger.get(Artifact, workspace.id, artifact_id)
        path = await opened.services.artifacts.path(artifact)
    form: Form = "bytes" if original else _form(artifact)
    if output is None and sys.stdout.isatty():
        raise AnalyticsError(Code.BAD_ARGUMENT, "Say where to write it, as with `--output .`.")
    if output is None:
        _export(path, form, sys.stdout.buffer, "utf-8")
        return
    if output.is_dir():
        name = Path(Path(artifact.name).name)
        output /= name.with_suffix(".csv") if form == "table" else name
    with _create(output) as file:
        _export(path, form, file, "utf-8-sig")  # without the mark, Excel garbles accents
    typer.echo(output)


def _list(artifacts: list[Artifact], total: int) -> None:
    if not total:
        console.print("No artifacts yet. Charts, reports and large results are kept as such.")
        return
    rows = [
        (
            one.id,
            f"{one.created_at.astimezone():%Y-%m-%d %H:%M}",
            one.kind,
            one.name,
            decimal(one.size_bytes),
        )
        for one in artifacts
    ]
    shown = table(["artifact", "created", "kind", "name", "size"], rows)
    shown.columns[0].no_wrap = shown.columns[1].no_wrap = True
    console.print(shown)
    more = "; --last shows more" if len(rows) < total else ""
    aside.print(f"{len(rows):,} of {counted(total, 'artifact')}{more}", style="dim")


def _create(path: Path) -> BinaryIO:
    try:
        return path.open("xb")
    except OSError as error:
        message = f"{path}: {error.strerror}. Choose another `--output`."
        raise AnalyticsError(Code.BAD_ARGUMENT, message) from None


def _export(path: Path, form: Form, out: BinaryIO, encoding: str) -> None:
    from analytics_agent.gateway import spills

    if form == "table":
        text = io.TextIOWrapper(out, encoding, newline="")
        write_csv(text, spills.read(path, limit=0).columns, spills.batches(path))
        text.detach()
    elif form == "csv":
        out.write(without_formulas(path.read_bytes()))
    else:
        with path.open("rb") as file:
            shutil.copyfileobj(file, out)


def _form(artifact: Artifact) -> Form:
    if artifact.kind == "table":
        return "table"
    return "csv" if artifact.media_type == "text/csv" else "bytes"
