"""Statements that test a recorded one: recorded themselves, and within a time budget."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from analytics_agent.checks.query.blocks import Query
from analytics_agent.checks.query.differences import difference
from analytics_agent.checks.query.rewrites import Edit, Undecided, rewritten
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.reader import Reader
from analytics_agent.ledger.records import Execution

MAX_COMPARED_ROWS = 100_000
_OUT_OF_TIME = "the time for probes ran out"


class Effect(NamedTuple):
    text: str
    execution_id: str


class Probes:
    def __init__(self, reader: Reader, execution: Execution, query: Query, deadline: float) -> None:
        self.execution, self.query = execution, query
        self._reader, self._deadline = reader, deadline
        self._done: dict[str, Execution] = {}
        self._results: dict[str, Result] = {}

    async def rows(self, sql: str) -> tuple[str, list[list[Any]]]:
        """The id and the rows of a probe."""
        probe = await self._run(sql)
        result = await self._whole(probe)
        if result.truncated:
            raise Undecided(f"its probe has more than {MAX_COMPARED_ROWS:,} rows")
        return probe.id, result.rows

    async def recorded(self) -> Result:
        return await self._whole(self.execution)

    async def compare(self, how: str, edits: Iterable[Edit], by: float = 0) -> Effect | None:
        """How edits move the result, if by more than the share `by`."""
        before, probe = await self.recorded(), await self._run(rewritten(self.query, edits))
        moved = difference(self.query, before, await self._whole(probe), by)
        if not moved:
            return None
        # The edits must be the cause, not an edited file, chance, or how sqlglot prints SQL.
        again = await self._whole(await self._run(rewritten(self.query)))
        if difference(self.query, before, again, 0):
            raise Undecided("the statement no longer gives its recorded result; run it again")
        return Effect(f"{how}, {moved}.", probe.id)

    async def _run(self, sql: str) -> Execution:
        if sql not in self._done:
            left = self._deadline - time.monotonic()
            if left < 0.05:
                raise Undecided(_OUT_OF_TIME)
            try:
                # One slow probe must leave time for the others.
                self._done[sql] = await self._reader.query(
                    sql, parent_id=self.execution.id, timeout_seconds=left * 0.6, warnings=False
                )
            except AnalyticsError as error:
                late = error.code is Code.TIMEOUT
                raise Undecided(_OUT_OF_TIME if late else f"its probe failed: {error}") from error
        return self._done[sql]

    async def _whole(self, execution: Execution) -> Result:
        result = execution.result
        if result and (not result.truncated or result.row_count > MAX_COMPARED_ROWS):
            return result
        if execution.id not in self._results:
            self._results[execution.id] = await self._reader.result(execution)
        return self._results[execution.id]
