"""Exporting a text as a report: validated, with its proof, and sealed."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from analytics_agent.checks.claims import Figure, check_claim
from analytics_agent.checks.validation.claims import Claim, bound_to, standing
from analytics_agent.checks.validation.records import Issue, Status
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.chain import head_of
from analytics_agent.ledger.records import Artifact, Evidence, Execution, Removal
from analytics_agent.records import MAX_REPLY_BYTES, Record, within
from analytics_agent.reports import prose
from analytics_agent.reports.documents import DIALECTS, Format, write
from analytics_agent.reports.excerpts import TABLE_ROWS
from analytics_agent.reports.report import Picture, Report, cells_in
from analytics_agent.reports.seal import Seal
from analytics_agent.runtime.proof.validation import (
    MAX_CHARACTERS,
    Recorded,
    analysis_of,
    last_validation,
    record_validation,
)
from analytics_agent.runtime.session import Session

MAX_TITLE_CHARACTERS = 200
MAX_EMBEDS = 40
MAX_PICTURES_MB = 30
_PICTURES = ("image/png", "image/jpeg", "image/svg+xml")
_SECTIONS = {
    "source_fact": "Findings",
    "derived_fact": "Findings",
    "interpretation": "Interpretation",
    "recommendation": "Recommendations",
}


class Exported(Record):
    artifact_id: str
    path: Path
    """A copy under a name that a browser will open."""
    status: Status
    validation_id: str
    findings: tuple[Issue, ...] = ()
    more: str | None = None


async def export_report(
    session: Session, title: str = "", text: str = "", format: Format = "html"
) -> Exported:
    """With no text, of the session's last draft, or else of its evidence."""
    text = text if text.strip() else await _default_text(session)
    title = " ".join(title.split()) or _heading(text) or "Analysis"
    if len(title) > MAX_TITLE_CHARACTERS or len(text) > MAX_CHARACTERS:
        limits = f"{MAX_TITLE_CHARACTERS} characters, and its text {MAX_CHARACTERS:,}"
        raise AnalyticsError(Code.TOO_LARGE, f"A report's title has at most {limits}.")
    report = await _report(session, title, text)
    dialect, content = DIALECTS[format], await asyncio.to_thread(write, report, format)
    data, name = content.encode(errors="replace"), f"{_slug(title)}.{dialect.suffix}"
    artifact = await session.keep(data, "report", name, dialect.media_type)
    path = session.services.settings.home / "reports" / artifact.id / name
    path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    path.parent.mkdir()
    await asyncio.to_thread(path.write_bytes, data)
    findings = within(report.outcome.findings, MAX_REPLY_BYTES // 4)
    cut = len(report.outcome.findings) - len(findings)
    return Exported(
        artifact_id=artifact.id,
        path=path,
        status=report.outcome.status,
        validation_id=report.seal.validation_id,
        findings=tuple(findings),
        more=f"{cut} more findings are in the report." if cut else None,
    )


async def _report(session: Session, title: str, text: str) -> Report:
    pictures, tables = await _embedded(session, text)
    drawn = [one.artifact.execution_id for one in pictures.values() if one.artifact.execution_id]
    has_figure = check_claim(title, []).verdict == "unsupported"
    analysis = await analysis_of(session, [text, *[title] * has_figure], {}, [*drawn, *tables])
    validation, outcome = await record_validation(session, analysis, "report")
    body, *titles = analysis.claims
    if not pictures:
        pictures = await _charts_of(session, bound_to(body.figures))
        body = Claim(text + "".join(f"\n\n![]({id})" for id in pictures), body.figures)
    executions = analysis.grounds.executions.values()
    records: list[Execution | Evidence | Artifact] = [
        *executions,
        *analysis.grounds.evidence.values(),
        *(p.artifact for p in pictures.values()),
    ]
    chains = dict.fromkeys([session.id, *(one.session_id for one in records), session.workspace.id])
    heads = [await head_of(session.ledger, chain_id) for chain_id in chains]
    return Report(
        title=titles[0] if titles else Claim(title, ()),
        text=body,
        workspace=session.workspace.root.name,
        session=session.record,
        made_at=validation.created_at.astimezone(),
        outcome=outcome,
        grounds=analysis.grounds,
        results=await _results(session, executions, outcome.figures, tables),
        pictures=pictures,
        seal=Seal(session.id, validation.id, heads),
    )


async def _embedded(session: Session, text: str) -> tuple[dict[str, Picture], list[str]]:
    """The pictures that a text shows, and the executions that it shows as tables."""
    ids = list(prose.embeds(await asyncio.to_thread(prose.parse, text)))
    if len(ids) > MAX_EMBEDS:
        raise AnalyticsError(
            Code.TOO_LARGE, f"A report shows at most {MAX_EMBEDS} charts and tables."
        )
    ledger, workspace_id = session.ledger, session.workspace.id
    tables = [id for id in ids if id.startswith("exe_")]
    for execution in await ledger.get_all(Execution, workspace_id, tables):
        if not execution.result:
            await session.whole(execution)  # says why it has no rows
    artifacts = await ledger.get_all(Artifact, workspace_id, [id for id in ids if id not in tables])
    return await _pictures(session, artifacts), tables


async def _charts_of(session: Session, execution_ids: list[str]) -> dict[str, Picture]:
    """The last chart of each result that the text cites."""
    charts = await session.ledger.find(
        Artifact, session_id=session.id, kind="chart", execution_id=execution_ids
    )
    removals = await session.ledger.find(Removal, artifact_id=[chart.id for chart in charts])
    pruned = {removal.artifact_id for removal in removals}
    last = {c.execution_id: c for c in charts if c.media_type in _PICTURES and c.id not in pruned}
    return await _pictures(session, list(last.values())[:MAX_EMBEDS])


async def _pictures(session: Session, artifacts: Sequence[Artifact]) -> dict[str, Picture]:
    if sum(artifact.size_bytes for artifact in artifacts) > MAX_PICTURES_MB << 20:
        message = f"A report holds at most {MAX_PICTURES_MB} MB of pictures. Show fewer."
        raise AnalyticsError(Code.TOO_LARGE, message)
    pictures = {}
    for artifact in artifacts:
        if artifact.media_type not in _PICTURES:
            message = f"{artifact.id} is no picture. To show a result, name its execution_id."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)
        path = await session.services.artifacts.path(artifact)
        pictures[artifact.id] = Picture(artifact, await asyncio.to_thread(path.read_bytes))
    return pictures


async def _results(
    session: Session, executions: Iterable[Execution], figures: Sequence[Figure], tables: list[str]
) -> dict[str, Result]:
    results = {}
    for execution in executions:
        if not (result := execution.result):
            continue
        needed = [cell.row + 1 for cell in cells_in(execution.id, figures)]
        needed += [min(TABLE_ROWS, result.row_count)] * (execution.id in tables)
        if max(needed, default=0) > len(result.rows):
            with suppress(AnalyticsError):  # pruned: the figures still carry their cells' values
                result = await session.result(execution)
        results[execution.id] = result
    return results


async def _default_text(session: Session) -> str:
    if validation := await last_validation(session):
        subject, texts = Recorded.model_validate(validation.outcome).subject, validation.claim_texts
        if subject != "evidence":
            return texts[0] if subject == "report" else "\n\n".join(texts)
    claims = standing(await session.ledger.find(Evidence, session_id=session.id))
    if not claims:
        message = "This session has no draft and no evidence to report. Give the report's text."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    sections: dict[str, list[str]] = {heading: [] for heading in _SECTIONS.values()}
    for claim in claims:
        sections[_SECTIONS[claim.evidence[0].classification]].append(claim.text.strip())
    parts = ([f"## {heading}", *texts] for heading, texts in sections.items() if texts)
    return "\n\n".join(block for part in parts for block in part)


def _heading(text: str) -> str:
    first = text.lstrip().partition("\n")[0].strip()
    return first.removeprefix("# ")[:MAX_TITLE_CHARACTERS] if first.startswith("# ") else ""


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:50].strip("-") or "report"
