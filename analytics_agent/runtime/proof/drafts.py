"""Checks a draft, which cites nothing, against everything that its session has computed."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from analytics_agent.checks.claims import Cited, Figure, check_claim
from analytics_agent.checks.validation.claims import Claim
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import Evidence, Execution
from analytics_agent.runtime.proof.evidence import cite
from analytics_agent.runtime.session import Session

MAX_RESULTS = 300
_MAX_CELLS = 500_000
_SMALL_CELLS = 20_000
_LARGE_CELLS = 200_000
_COMPARISONS = 4_000_000


async def check_drafts(
    session: Session, texts: Sequence[str], registered: Sequence[Evidence]
) -> tuple[list[Claim], list[str]]:
    """The claims, and the executions whose results could not be searched."""
    results = await _results(session, registered)
    small = [one for one in results if _cells(one) <= _SMALL_CELLS]
    cited = await _cited(session, small, _MAX_CELLS)
    claims = [Claim(text, ()) for text in texts]
    claims = await asyncio.to_thread(_bound, claims, cited, registered)
    # Most figures come from small results, and a large one costs time for every figure.
    if any(claim.unbound for claim in claims):
        figures = sum(len(claim.figures) for claim in claims)
        room = min(_LARGE_CELLS, _COMPARISONS // figures)
        if large := await _cited(session, [e for e in results if _cells(e) > _SMALL_CELLS], room):
            cited += large
            claims = await asyncio.to_thread(_bound, claims, cited, registered)
    searched = {one.execution.id for one in cited}
    return claims, [one.id for one in results if one.id not in searched]


def _bound(claims: list[Claim], cited: list[Cited], registered: Sequence[Evidence]) -> list[Claim]:
    return [Claim(one.text, _figures(one, cited)).backed_by(registered) for one in claims]


def _figures(claim: Claim, cited: list[Cited]) -> list[Figure]:
    """A figure that was bound before keeps its cell."""
    settled = {figure.start: figure for figure in claim.figures if figure.status == "bound"}
    return [settled.get(one.start, one) for one in check_claim(claim.text, cited).figures]


async def _results(session: Session, registered: Sequence[Evidence]) -> list[Execution]:
    """In order of preference: the author's own, newest first, then probes and replays."""
    ledger = session.ledger
    found = await ledger.find(
        Execution, session_id=session.id, status="succeeded", newest_first=True, limit=MAX_RESULTS
    )
    cited = {id for evidence in registered for id in evidence.execution_ids}
    elsewhere = sorted(cited - {one.id for one in found})
    found += await ledger.get_all(Execution, session.workspace.id, elsewhere)
    distinct: dict[object, Execution] = {}
    for one in sorted(found, key=lambda one: one.parent_id is not None):
        if one.result:
            distinct.setdefault((one.code, *one.source_ids, repr(one.result.rows[:5])), one)
    return list(distinct.values())


async def _cited(session: Session, executions: list[Execution], room_cells: int) -> list[Cited]:
    cited = []
    for execution in executions:
        if _cells(execution) <= room_cells:
            with suppress(AnalyticsError):  # its stored result is gone
                cited.append(await cite(session, execution))
                room_cells -= _cells(execution)
    return cited


def _cells(execution: Execution) -> int:
    result = execution.result
    return result.row_count * len(result.columns) if result else 0
