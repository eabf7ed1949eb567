"""Verifying: are the records as they were written, and do their claims hold on today's files?"""

import hashlib
from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from analytics_agent.checks.validation.claims import Claim, bound_to, plain, quoted, standing
from analytics_agent.checks.validation.figures import why_unbound
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.chain import breaks_in
from analytics_agent.ledger.records import Artifact, Evidence, Execution, Validation
from analytics_agent.records import Record
from analytics_agent.reports.seal import Seal
from analytics_agent.runtime.opening import Runtime
from analytics_agent.runtime.proof.grounds import freshness_of, grounds_of
from analytics_agent.runtime.proof.replays import Replays
from analytics_agent.runtime.proof.trail import latest_with_claims, sources_of
from analytics_agent.runtime.proof.validation import claims_of, last_validation
from analytics_agent.runtime.session import Session
from analytics_agent.runtime.workspace import Workspace


class Verdict(Record):
    claim: str
    holds: bool
    why: tuple[str, ...] = ()


class Verification(Record):
    passed: bool
    session_id: str | None
    """Whose claims were tried."""
    chains: int
    artifacts: int
    pruned: int
    faults: list[str]
    """What was edited or removed. If anything was, nothing is run again."""
    sources: dict[str, str] = Field(default_factory=dict)
    """The state of each file that is not as it was read."""
    queries: dict[str, int] = Field(default_factory=dict)
    """How many results were the same, reordered or changed, and how many failed."""
    claims: list[Verdict] = Field(default_factory=list)
    replay_session_id: str | None = None


async def verify(
    opened: Runtime, session_id: str | None = None, report: bytes | None = None
) -> Verification:
    """One session, or a report's; by default every chain, and the newest session with claims."""
    workspace = await opened.workspace()
    seal = Seal.found_in(report.decode(errors="replace")) if report is not None else None
    if seal and session_id not in (None, seal.session_id):
        message = f"That report is from {seal.session_id}. Leave out the session."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    session_id = seal.session_id if seal else session_id
    if session_id:
        workspace = (await opened.session(session_id)).workspace
    records = await _integrity(workspace, session_id, seal, report)
    session_id = session_id or await latest_with_claims(workspace)
    if records.faults or not session_id:
        return records
    session = await opened.session(session_id)
    replays = Replays(await opened.create_session(workspace.location, client="verify"))
    return await _replayed(session, seal, replays, records)


async def _integrity(
    workspace: Workspace, session_id: str | None, seal: Seal | None, report: bytes | None
) -> Verification:
    ledger, store = workspace.services.ledger, workspace.services.artifacts
    known = {head.chain_id: head for head in seal.heads} if seal else {}
    sessions = [session_id] if session_id else await _session_ids(workspace)
    chains = list(dict.fromkeys([workspace.id, *sessions, *known]))
    faults = [fault for id in chains for fault in await breaks_in(ledger, id, known.get(id))]
    artifacts = [] if faults else await ledger.find(Artifact, session_id=chains)
    pruned = 0
    for artifact in artifacts:
        try:
            await store.path(artifact)
        except AnalyticsError as error:
            if error.code == Code.NOT_FOUND and await store.is_pruned(artifact):
                pruned += 1
            else:
                faults.append(error.message)
    exported = {artifact.sha256 for artifact in artifacts if artifact.kind == "report"}
    if report is not None and not faults and hashlib.sha256(report).hexdigest() not in exported:
        faults.append("This report is not as it was exported: the ledger has no such file.")
    return Verification(
        passed=not faults,
        session_id=session_id,
        chains=len(chains),
        artifacts=len(artifacts) - pruned,
        pruned=pruned,
        faults=faults,
    )


async def _session_ids(workspace: Workspace) -> list[str]:
    """By every table that names one, so that removing a session's own row does not hide it."""
    async with workspace.services.ledger.pool.connection() as connection:
        cursor = await connection.execute(
            """
            SELECT id FROM ledger.sessions WHERE workspace_id = %(id)s
            UNION SELECT session_id FROM ledger.executions WHERE workspace_id = %(id)s
            ORDER BY 1
            """,
            {"id": workspace.id},
        )
        return [id for (id,) in await cursor.fetchall()]


async def _replayed(
    session: Session, seal: Seal | None, replays: Replays, records: Verification
) -> Verification:
    claims = await _claims(session, seal)
    grounds = await grounds_of(session, claims)
    executions = dict(grounds.executions)
    if not seal:
        ran = await session.ledger.find(Execution, session_id=session.id, status="succeeded")
        executions |= {one.id: one for one in ran if one.kind != "external" and not one.parent_id}
    outcomes = Counter([(await replays.of(one)).outcome for one in executions.values()])

    verdicts: dict[str, Verdict] = {}
    for claim in claims:
        for verdict in await _verdicts(claim, grounds.behind(claim), replays):
            if verdicts.get(verdict.claim, verdict).holds or verdict.claim not in verdicts:
                verdicts[verdict.claim] = verdict
    sources = await sources_of(session.workspace, executions.values())
    freshness = await freshness_of(session.workspace, sources)
    return records.model_copy(
        update={
            "passed": all(verdict.holds for verdict in verdicts.values()),
            "session_id": session.id,
            "sources": {s.path: freshness[s.id] for s in sources if freshness[s.id] != "fresh"},
            "queries": dict(outcomes),
            "claims": list(verdicts.values()),
            "replay_session_id": replays.session.id,
        }
    )


async def _claims(session: Session, seal: Seal | None) -> list[Claim]:
    """A report's text; or a session's last validated text, and the evidence that it accepted."""
    if seal:
        return await claims_of(session, await session.get(Validation, seal.validation_id))
    validation = await last_validation(session)
    registered = standing(await session.ledger.find(Evidence, session_id=session.id))
    accepted = [claim for claim in registered if not claim.unbound]
    return [*(await claims_of(session, validation) if validation else ()), *accepted]


async def _verdicts(claim: Claim, behind: Sequence[Execution], replays: Replays) -> list[Verdict]:
    """One for each sentence with a figure, and one for what else the text rests on."""
    lapses = await replays.lapses(claim, behind)
    verdicts = []
    for said in claim.statements:
        why = [lapse.why for lapse in lapses if lapse.figure in said.figures]
        why += [
            f"“{figure.text}” was never supported. {why_unbound(figure)}"
            for figure in said.figures
            if figure.status == "unbound"
        ]
        if why or bound_to(said.figures):
            verdicts.append(Verdict(claim=plain(said.text), holds=not why, why=tuple(why)))
    rest = tuple(lapse.why for lapse in lapses if lapse.figure is None)
    if rest or (behind and not verdicts):
        verdicts.append(Verdict(claim=quoted(claim.text), holds=not rest, why=rest))
    return verdicts
