"""Runs recorded executions again on today's files, and tries claims on what comes out."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from analytics_agent import runtime
from analytics_agent.checks.claims import Figure, check_claim
from analytics_agent.checks.validation.claims import Claim, bound_to, quoted
from analytics_agent.checks.validation.figures import why_unbound
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import Artifact, Execution
from analytics_agent.runtime.evidence import cite
from analytics_agent.runtime.grounds import statements_of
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

    async def lapses(self, claim: Claim, executions: Sequence[Execution]) -> list[str]:
        """What in a claim held, and no longer does."""
        replays = {one.id: await self.of(one) for one in executions}
        moved = {id for id, replay in replays.items() if replay.outcome != "same"}
        if not moved:
            return []
        lapses = [
            f"{id} cannot be run again: {replay.error}"
            for id, replay in replays.items()
            if replay.outcome == "failed"
        ]
        bound = bound_to(claim.figures)
        lapses += [
            f"{quoted(claim.text)} rests on {id}, whose result is now different."
            for id, replay in replays.items()
            if replay.outcome == "changed" and id not in bound
        ]
        return lapses + await self._lapsed_figures(claim, replays, moved)

    async def _lapsed_figures(
        self, claim: Claim, replays: dict[str, Replay], moved: set[str]
    ) -> list[str]:
        todays = {id: today for id in bound_to(claim.figures) if (today := replays[id].today)}
        cited = [await cite(self.session, one) for one in todays.values() if one.result]
        check = await asyncio.to_thread(check_claim, claim.text, cited)
        now = {figure.start: figure for figure in check.figures}
        lapses = []
        for said in claim.statements:
            for figure in said.figures:
                held_by = set(bound_to([figure]))
                if not held_by & moved or not held_by <= todays.keys():
                    continue
                again = now.get(figure.start)
                # The old value turning up in another query or column is chance, not the figure.
                places = {(todays[id].id, column) for id, column in _places(figure)}
                if again and again.status == "bound":
                    if places & _places(again):
                        continue
                    again = None
                why = why_unbound(again) if again else "Its cell has changed."
                lapses.append(f"“{figure.text}” in {quoted(said.text)} no longer holds. {why}")
        return lapses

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


def _places(figure: Figure) -> set[tuple[str, str]]:
    """Executions and columns. A figure that counts a result's rows has no column."""
    columns = {(cell.execution_id, cell.column) for cell in figure.cells}
    return columns or {(id, "") for id in bound_to([figure])}
