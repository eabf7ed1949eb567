"""Gathers what claims rest on, and whether their files are still as they were read."""

from collections.abc import Iterable, Sequence

from analytics_agent.checks.validation.analysis import Freshness, Grounds
from analytics_agent.checks.validation.claims import Claim
from analytics_agent.ledger.records import Evidence, Execution, SourceVersion
from analytics_agent.runtime.proof.evidence import cite_source
from analytics_agent.runtime.proof.trail import sources_of
from analytics_agent.runtime.session import Session
from analytics_agent.runtime.workspace import Workspace


async def grounds_of(session: Session, claims: Sequence[Claim]) -> Grounds:
    ledger, workspace_id = session.ledger, session.workspace.id
    evidence = {one.id: one for claim in claims for one in claim.evidence}
    while wanted := {id for one in evidence.values() for id in one.evidence_ids} - evidence.keys():
        evidence |= {one.id: one for one in await ledger.get_all(Evidence, workspace_id, wanted)}

    own = (id for claim in claims for id in claim.execution_ids(()))
    ids = dict.fromkeys([*own, *Claim("", ()).execution_ids(evidence.values())])
    files = [id for id in ids if id.startswith("src_")]
    executions = await ledger.get_all(Execution, workspace_id, [i for i in ids if i not in files])
    for source in await ledger.get_all(SourceVersion, workspace_id, files):
        executions.append(cite_source(source).execution)
    return Grounds(
        evidence=evidence,
        executions={one.id: one for one in executions},
        statements={one.id: await statements_of(session, one) for one in executions},
        sources={one.id: one for one in await sources_of(session.workspace, executions)},
    )


async def statements_of(session: Session, execution: Execution) -> list[Execution]:
    """The SQL through which an execution got its data."""
    if execution.kind != "python":
        return [execution] if execution.kind == "sql" else []
    return await session.ledger.find(
        Execution, session_id=execution.session_id, parent_id=execution.id, status="succeeded"
    )


async def freshness_of(
    workspace: Workspace, sources: Iterable[SourceVersion]
) -> dict[str, Freshness]:
    """A file that was touched, or changed and changed back, is fresh."""
    sources, files = list(sources), workspace.files
    names = {source.table_name for source in sources if source.fingerprint}
    if not all(name in files.tables and files.tables[name].is_fresh() for name in names):
        known = await files.scan()
        await files.refresh(known[name] for name in names if name in known)

    def freshness(source: SourceVersion) -> Freshness:
        if source.fingerprint is None:
            return "unknown"
        if not (table := files.tables.get(source.table_name)):
            return "missing"
        if not table.is_fresh():
            return "unreadable"
        return "fresh" if table.listing.source_id == source.id else "changed"

    return {source.id: freshness(source) for source in sources}
