from typing import TYPE_CHECKING, Annotated

import typer
from rich.padding import Padding

from analytics_agent import runtime
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, console, printable, table
from analytics_agent.ledger.records import Artifact, Evidence, Execution
from analytics_agent.reports.wording import counted
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from analytics_agent.runtime.proof.trail import SessionList, Step, Trail


@with_settings()
async def command(
    settings: Settings,
    folder: Folder,
    session_id: Annotated[str | None, typer.Argument(help="Show this session's trail.")] = None,
    offset: Annotated[int, typer.Option(min=0, max=2**31, help="How many to pass over.")] = 0,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Whole records, as JSON.")] = False,
) -> None:
    """List a folder's sessions, or show what one of them did."""
    from analytics_agent.runtime.proof.trail import Trail, list_sessions, trail_of

    async with runtime.open_runtime([folder], settings) as opened:
        workspace = await opened.workspace()
        page = await (
            trail_of(workspace, session_id, offset, limit)
            if session_id
            else list_sessions(workspace, offset, limit)
        )
    if as_json:
        print(page.model_dump_json())
    elif isinstance(page, Trail):
        _show_trail(page)
    else:
        _show_sessions(page)
    if page.next_offset:
        aside.print(f"There are more: --offset {page.next_offset}", style="dim")


def _show_sessions(page: "SessionList") -> None:
    if not page.total:
        console.print("No session has been opened on this folder yet.")
        return
    rows = [
        (
            one.session_id,
            f"{one.created_at.astimezone():%Y-%m-%d %H:%M}",
            one.client,
            one.executions,
            one.evidence,
            one.status or "",
        )
        for one in page.sessions
    ]
    shown = table(
        ["session", "opened", "client", "executions", "claims", "status"],
        rows,
        ["text", "text", "text", "bigint", "bigint"],
    )
    shown.columns[0].no_wrap = True
    console.print(shown)


def _show_trail(trail: "Trail") -> None:
    session = trail.session
    about = f"{session.id}: {session.client}, {session.mode}, {session.analysis_design}"
    console.print(printable(about), style="bold")
    for source in trail.sources:
        fingerprint = f"sha256 {source.fingerprint[:16]}" if source.fingerprint else "attached"
        console.print(printable(f"{source.id}  {source.path}  {fingerprint}"), style="dim")
    for step in trail.steps:
        headline, *lines = described(step)
        console.print(
            f"\n{step.created_at.astimezone():%H:%M:%S}  {step.id}  {headline}", style="bold"
        )
        for line in filter(None, lines):
            console.print(Padding(printable(line), (0, 0, 0, 2), expand=False))


def described(step: "Step") -> list[str]:
    """A headline, then the details."""
    if isinstance(step, Execution):
        rows = f", {counted(step.result.row_count, 'row')}" if step.result else ""
        parent = f", for {step.parent_id}" if step.parent_id else ""
        headline = f"{step.kind}, {step.status}{rows}, {step.duration_ms:,.0f} ms{parent}"
        warnings = [f"{warning.code}: {warning.message}" for warning in step.warnings]
        return [headline, step.code.strip(), step.error or "", *warnings]
    if isinstance(step, Artifact):
        return [f"{step.kind}, {step.size_bytes:,} bytes", step.name]
    if isinstance(step, Evidence):
        cited = ", ".join([*step.execution_ids, *step.evidence_ids] or step.source_ids)
        return [f"{step.classification}, {step.verdict}", step.claim, f"rests on {cited}"]
    findings = step.outcome.get("findings")
    return [
        f"validation, {step.status}",
        *step.claim_texts,
        *(
            f"{finding['code']}: {finding['message']}"
            for finding in (findings if isinstance(findings, list) else [])
            if isinstance(finding, dict)
        ),
    ]
