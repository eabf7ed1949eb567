from typing import Any, Literal

from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Offset, Tool

Classification = Literal["source_fact", "derived_fact", "interpretation", "recommendation"]


async def register_evidence(
    session: "runtime.Session",
    classification: Classification,
    claim: str,
    source_ids: tuple[str, ...] = (),
    execution_ids: tuple[str, ...] = (),
    artifact_ids: tuple[str, ...] = (),
    evidence_ids: tuple[str, ...] = (),
    value: Any = None,
    material: bool = True,
) -> Record:
    """Record a claim and check each figure against the cited results. Name rows, columns and
    filters as the query does. source_fact needs source_ids, derived_fact execution_ids, the others
    evidence_ids."""
    links = source_ids, execution_ids, artifact_ids, evidence_ids
    return await runtime.register_evidence(session, classification, claim, *links, value, material)


async def list_evidence(
    session: "runtime.Session",
    classification: Classification | None = None,
    verdict: Literal["supported", "unsupported", "no_figures"] | None = None,
    all_sessions: bool = False,
    offset: Offset = 0,
) -> Record:
    """List recorded claims with their verdicts and lineage."""
    return await runtime.list_evidence(session, classification, verdict, all_sessions, offset)


TOOLS = (Tool(register_evidence), Tool(list_evidence))
