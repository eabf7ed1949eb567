"""Recording a claim with its lineage and its verdict, and listing what was recorded."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import pydantic_core
from pydantic import JsonValue

from analytics_agent.checks.claims import Cited, ClaimCheck, Figure, check_claim
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import (
    Artifact,
    Classification,
    Evidence,
    Execution,
    Finding,
    SourceVersion,
    Verdict,
    new_id,
)
from analytics_agent.records import MAX_REPLY_BYTES, Record, within
from analytics_agent.runtime.session import Session

MAX_CLAIM_CHARACTERS = 4_000
MAX_LINKS = 50
MAX_VALUE_BYTES = 4_000
_CACHED_RESULTS = 64
_CACHED_CELLS = 50_000
_PAGE_ITEMS = 50
_LIST_BYTES = MAX_REPLY_BYTES * 3 // 4
_WARNING_BYTES = MAX_REPLY_BYTES // 8


class Registered(Record):
    evidence_id: str
    verdict: Verdict
    figures: list[Figure]
    warnings: tuple[Finding, ...] = ()
    more: str | None = None


class EvidenceItem(Record):
    evidence_id: str
    classification: Classification
    claim: str
    verdict: Verdict
    material: bool
    value: JsonValue = None
    unbound: tuple[str, ...] = ()
    """The figures that no cell supports."""
    source_ids: tuple[str, ...] = ()
    execution_ids: tuple[str, ...] = ()
    artifact_ids: tuple[str, ...] = ()
    evidence_ids: tuple[str, ...] = ()


class EvidenceList(Record):
    evidence: list[EvidenceItem]
    total: int
    next_offset: int | None = None


async def register_evidence(
    session: Session,
    classification: Classification,
    claim: str,
    source_ids: Sequence[str] = (),
    execution_ids: Sequence[str] = (),
    artifact_ids: Sequence[str] = (),
    evidence_ids: Sequence[str] = (),
    value: JsonValue = None,
    material: bool = True,
) -> Registered:
    """An unsupported claim is recorded too, as unsupported."""
    _require_sizes(claim, value, [source_ids, execution_ids, artifact_ids, evidence_ids])
    ledger, workspace_id = session.ledger, session.workspace.id
    sources = await ledger.get_all(SourceVersion, workspace_id, _distinct(source_ids))
    artifacts = await ledger.get_all(Artifact, workspace_id, _distinct(artifact_ids))
    upstream = await ledger.get_all(Evidence, workspace_id, _distinct(evidence_ids))
    for artifact in artifacts:
        await session.services.artifacts.path(artifact)
    own = _distinct([*execution_ids, *(a.execution_id for a in artifacts if a.execution_id)])
    executions = await ledger.get_all(Execution, workspace_id, own)
    _require_lineage(classification, sources, executions, upstream)

    cited_sources, behind = await _behind(session, upstream)
    results = [e for e in {e.id: e for e in (*executions, *behind)}.values() if e.result]
    cited = [await cite(session, execution) for execution in results]
    cited += [cite_source(source) for source in (*sources, *cited_sources)]
    check = await asyncio.to_thread(check_claim, claim, cited)
    evidence = Evidence(
        id=new_id("evd"),
        workspace_id=workspace_id,
        session_id=session.id,
        classification=classification,
        claim=claim,
        verdict=check.verdict,
        material=material,
        source_ids=_distinct([*source_ids, *(s for e in executions for s in e.source_ids)]),
        execution_ids=own,
        artifact_ids=_distinct(artifact_ids),
        evidence_ids=_distinct(evidence_ids),
        value=value,
        figures=[figure.model_dump(mode="json", exclude_defaults=True) for figure in check.figures],
    )
    await ledger.append(evidence)
    return _reply(evidence, check, cited)


async def list_evidence(
    session: Session,
    classification: Classification | None = None,
    verdict: Verdict | None = None,
    all_sessions: bool = False,
    offset: int = 0,
) -> EvidenceList:
    """Oldest first, so that an item follows what it rests on."""
    wanted: dict[str, Any] = {
        "workspace_id": session.workspace.id,
        "session_id": None if all_sessions else session.id,
        "classification": classification,
        "verdict": verdict,
    }
    found = await session.ledger.find(Evidence, limit=_PAGE_ITEMS, offset=offset, **wanted)
    items = [_item(evidence) for evidence in found]
    page = within(items, _LIST_BYTES) or items[:1]
    total, end = await session.ledger.count(Evidence, **wanted), offset + len(page)
    return EvidenceList(evidence=page, total=total, next_offset=end if end < total else None)


async def cite(session: Session, execution: Execution) -> Cited:
    """An execution with its whole result. Small ones stay indexed for the claims that follow."""
    cache = await session.services.shared(_open_cache)
    if execution.id in cache:
        return cache[execution.id]
    result = await session.result(execution)
    cited = Cited(execution, result, about=session.workspace.root.name)
    if len(result.rows) * len(result.columns) <= _CACHED_CELLS and not execution.result_artifact_id:
        if len(cache) >= _CACHED_RESULTS:
            del cache[next(iter(cache))]
        cache[execution.id] = cited
    return cited


def cite_source(source: SourceVersion) -> Cited:
    """What the ledger knows of a source, its number of rows, as a result under the source's id."""
    table = source.table_name.rpartition(".")[2].replace('"', '""')
    result = Result(columns=["rows"], types=["bigint"], rows=[[source.row_count]], row_count=1)
    execution = Execution(
        id=source.id,
        workspace_id=source.workspace_id,
        session_id="",
        kind="sql",
        code=f'SELECT count(*) AS rows FROM "{table}"',
        status="succeeded",
        duration_ms=0,
        source_ids=[source.id],
        result=result,
    )
    return Cited(execution, result, about=source.path)


@asynccontextmanager
async def _open_cache() -> AsyncIterator[dict[str, Cited]]:
    yield {}


def _distinct(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))


def _require_sizes(claim: str, value: JsonValue, links: list[Sequence[str]]) -> None:
    problem = None
    if not claim.strip():
        raise AnalyticsError(Code.BAD_ARGUMENT, "`claim` is empty. State the finding in words.")
    if len(claim) > MAX_CLAIM_CHARACTERS:
        problem = (
            f"A claim has at most {MAX_CLAIM_CHARACTERS:,} characters. "
            "Register one finding at a time, and give a whole draft to `validate_analysis`."
        )
    elif max(map(len, links)) > MAX_LINKS:
        problem = f"A claim links to at most {MAX_LINKS} records of each kind."
    elif len(pydantic_core.to_json(value)) > MAX_VALUE_BYTES:
        problem = f"`value` has at most {MAX_VALUE_BYTES:,} bytes. Cite the execution instead."
    if problem:
        raise AnalyticsError(Code.TOO_LARGE, problem)


def _require_lineage(
    classification: Classification,
    sources: list[SourceVersion],
    executions: list[Execution],
    upstream: list[Evidence],
) -> None:
    for execution in executions:
        if execution.status != "succeeded":
            message = f"{execution.id} is {execution.status}, so it is no evidence."
            raise AnalyticsError(Code.BAD_ARGUMENT, f"{message} Cite one that succeeded.")
    needed, argument = {
        "source_fact": (sources, "`source_ids`, which `inspect_source` gives"),
        "derived_fact": (executions, "`execution_ids`: the query or Python run that shows it"),
    }.get(classification, (upstream, "`evidence_ids`: register the facts behind it first"))
    if not needed:
        raise AnalyticsError(
            Code.BAD_ARGUMENT, f"Evidence of class {classification} needs {argument}."
        )


async def _behind(
    session: Session, upstream: list[Evidence]
) -> tuple[list[SourceVersion], list[Execution]]:
    """What other evidence rests on, at any depth: an interpretation may repeat its figures."""
    ledger, workspace_id = session.ledger, session.workspace.id
    seen: dict[str, Evidence] = {}
    while upstream:
        seen |= {evidence.id: evidence for evidence in upstream}
        wanted = _distinct(id for e in upstream for id in e.evidence_ids if id not in seen)
        upstream = await ledger.get_all(Evidence, workspace_id, wanted)
    facts = [evidence for evidence in seen.values() if evidence.classification == "source_fact"]
    source_ids = _distinct(id for evidence in facts for id in evidence.source_ids)
    execution_ids = _distinct(id for evidence in seen.values() for id in evidence.execution_ids)
    return (
        await ledger.get_all(SourceVersion, workspace_id, source_ids),
        await ledger.get_all(Execution, workspace_id, execution_ids),
    )


def _reply(evidence: Evidence, check: ClaimCheck, cited: list[Cited]) -> Registered:
    warnings = [warning for one in cited for warning in one.warnings]
    figures = within(check.figures, _LIST_BYTES)
    if len(figures) < len(check.figures):
        figures = within(sorted(check.figures, key=lambda f: f.status != "unbound"), _LIST_BYTES)
    shown = within(warnings, _WARNING_BYTES)
    left_out = len(check.figures) + len(warnings) - len(figures) - len(shown)
    more = f"{left_out} figures or warnings are left out. Register shorter claims to see them all."
    return Registered(
        evidence_id=evidence.id,
        verdict=check.verdict,
        figures=figures,
        warnings=tuple(shown),
        more=more if left_out else None,
    )


def _item(evidence: Evidence) -> EvidenceItem:
    unbound = [str(f["text"])[:40] for f in evidence.figures if f["status"] == "unbound"]
    return EvidenceItem(evidence_id=evidence.id, unbound=tuple(unbound[:20]), **dict(evidence))
