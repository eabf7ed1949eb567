"""The Trail view: every session of the workspace, whoever opened it."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query

from analytics_agent import runtime
from analytics_agent.errors import unavailable_disk
from analytics_agent.ledger.records import Artifact, Evidence, SessionRecord, Validation
from analytics_agent.records import Record
from analytics_agent.runtime.proof.trail import (
    SessionList,
    Trail,
    lineage_of,
    list_sessions,
    trail_of,
)
from analytics_agent.web.markdown import Element, elements
from analytics_agent.web.page import ThePage

Offset = Annotated[int, Query(ge=0, le=2**31)]

router = APIRouter()


class ShownTrail(Record):
    trail: Trail
    lineage_svg: str
    claims: dict[str, list[Element]]
    """The text of each piece of evidence and each validation, by its id."""


@router.get("/sessions")
async def sessions(page: ThePage, offset: Offset = 0) -> SessionList:
    return await list_sessions(await page.workspace(), offset)


@router.get("/sessions/{session_id}")
async def trail(page: ThePage, session_id: str, offset: Offset = 0) -> ShownTrail:
    found = await trail_of(await page.workspace(), session_id, offset)
    return await asyncio.to_thread(_shown, found)


@router.post("/sessions/{session_id}/report")
async def report(
    page: ThePage,
    session_id: str,
    title: Annotated[str, Body()],
    text: Annotated[str, Body()],
    format: Annotated[Literal["html", "markdown"], Body()],
) -> Artifact:
    workspace = await page.workspace()
    record = await workspace.services.ledger.get(SessionRecord, workspace.id, session_id)
    session = runtime.Session(record, workspace)
    with unavailable_disk():
        exported = await runtime.export_report(session, title, text, format)
    return await session.get(Artifact, exported.artifact_id)


def _shown(trail: Trail) -> ShownTrail:
    claims = {}
    for step in trail.steps:
        if isinstance(step, Evidence):
            claims[step.id] = elements(step.claim, step.figures)
        elif isinstance(step, Validation):
            figures: Any = step.outcome.get("figures", [])
            claims[step.id] = [
                element
                for at, text in enumerate(step.claim_texts)
                for element in elements(text, (one for one in figures if one.get("claim", 0) == at))
            ]
    return ShownTrail(trail=trail, lineage_svg=lineage_of(trail), claims=claims)
