"""Runs recorded executions again on today's files, and tries claims on what comes out."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from analytics_agent import runtime
from analytics_agent.checks.claims import Figure, check_claim
from analytics_agent.checks.validation.analysis import Lapse
from analytics_agent.checks.validation.claims import Claim, bound_to
from analytics_agent.checks.validation.figures import why_unbound
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import Artifact, Execution
from analytics_agent.runtime.proof.evidence import cite
from analytics_agent.runtime.proof.grounds import statements_of
from analytics_agent.runtime.session import Session

Outcome = Literal["same", "reordered", "changed", "failed"]


@dataclass(frozen=True)
class Replay:
    outcome: Outcome
    today: Execution | None = None
    error: str | None = None


@dataclass(frozen=True)
class Replays:
    session: Session
    """Where the new executions are recorded."""
    _done: dict[str, Replay] = field(default_factory=dict)
    _answers: dict[str, Execution] = field(default_factory=dict)

    async def of(self, execution: Execution) -> Replay:
        if execution.id not in self._done:
            try:
                self._done[execution.id] = await self._replay(execution)
            except AnalyticsError as error:
                self._done[execution.id] = Replay("failed", error=str(error))
        return self._done[execution.id]

    async def lapses(self, claim: Claim, executions: Sequence[Execution]) -> list[Lapse]:
        replays = {one.id: await self.of(one) for one in executions}
        moved = {id for id, replay in replays.items() if replay.outcome != "same"}
        if not moved:
            return []
        bound = bound_to(claim.figures)
        doubted = [one for one in claim.figures if moved.intersection(bound_to([one]))]
        whys = await self._tried(claim.text, doubted, bound)
        # Among many results a figure may find another home first, so ask its own alone as well.
        for id in bound_to(one for one in doubted if one.start in whys) if bound[1:] else ():
            own = [one for one in doubted if one.start in whys and bound_to([one]) == [id]]
            alone = await self._tried(claim.text, own, [id])
            for figure in own:
                del whys[figure.start]
            whys |= alone
        return [
            Lapse(f"“{figure.text}” no longer holds. {whys[figure.start]}", figure)
            for figure in doubted
            if figure.start in whys
        ] + [
            Lapse(f"It rests on {id}. {_fate(replay)}")
            for id, replay in replays.items()
            if id not in bound and replay.outcome in ("changed", "failed")
        ]

    async def _tried(self, text: str, figures: list[Figure], ids: list[str]) -> dict[int, str]:
        """Why each figure, by its start, fails against today's results of these executions."""
        todays = (self._done[id].today for id in ids)
        cited = [await cite(self.session, today) for today in todays if today and today.result]
        now = {
            one.start: one for one in (await asyncio.to_thread(check_claim, text, cited)).figures
        }
        whys = {one.start: _lapse(one, now.get(one.start), self._done) for one in figures}
        return {start: why for start, why in whys.items() if why}

    async def _replay(self, execution: Execution) -> Replay:
        if execution.kind == "external":
            return Replay("failed", error="It was done outside this server.")
        if execution.kind == "sql":
            if execution.code not in self._answers:
                self._answers[execution.code] = await self.session.query(
                    execution.code, parent_id=execution.id
                )
            today = self._answers[execution.code]
            return Replay(await self._compared(execution, today), today)
        # A sandbox has no input but its queries, so equal answers need no second run.
        inputs = [await self.of(one) for one in await statements_of(self.session, execution)]
        if all(replay.outcome == "same" for replay in inputs):
            return Replay("same", execution)
        reply = await runtime.execute_python(self.session, execution.code)
        today = await self.session.get(Execution, reply.execution_id)
        if today.status != "succeeded":
            return Replay("failed", error=today.error)
        return Replay(await self._compared(execution, today), today)

    async def _compared(self, then: Execution, today: Execution) -> Outcome:
        if not then.result or not today.result:
            return "changed"
        shapes = [(one.columns, one.row_count) for one in (then.result, today.result)]
        if shapes[0] != shapes[1]:
            return "changed"
        if then.result_artifact_id and today.result_artifact_id:
            first = await self.session.get(Artifact, then.result_artifact_id)
            second = await self.session.get(Artifact, today.result_artifact_id)
            if first.sha256 == second.sha256:
                return "same"
        try:
            before = (await self.session.result(then)).rows
        except AnalyticsError:  # pruned: its figures can still be tried on the new result
            return "changed"
        after = (await self.session.result(today)).rows
        if before == after:
            return "same"
        alike = Counter(map(tuple, before)) == Counter(map(tuple, after))
        return "reordered" if alike else "changed"


def _lapse(then: Figure, now: Figure | None, replays: dict[str, Replay]) -> str | None:
    """The old value turning up in another query or column is chance, and not the figure."""
    places = set()
    for id, column in _places(then):
        if not (today := replays[id].today):
            return _fate(replays[id])
        places.add((today.id, column))
    if now and now.status == "unbound":
        return why_unbound(now)
    return None if now and places & _places(now) else "Its cell has changed."


def _fate(replay: Replay) -> str:
    failed = replay.outcome == "failed"
    return f"That cannot be run again: {replay.error}" if failed else "That result has changed."


def _places(figure: Figure) -> set[tuple[str, str]]:
    """Executions and columns. A figure that counts a result's rows has no column."""
    columns = {(cell.execution_id, cell.column) for cell in figure.cells}
    return columns or {(id, "") for id in bound_to([figure])}
