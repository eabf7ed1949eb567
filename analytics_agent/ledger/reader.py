"""The one door to the data, as the runtime hands it to the sandbox and the checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Execution

if TYPE_CHECKING:
    import pyarrow as pa


class Reader(Protocol):
    async def query(
        self,
        sql: str,
        *,
        parent_id: str | None = None,
        timeout_seconds: float | None = None,
        warnings: bool = True,
    ) -> Execution:
        """Refresh the sources, run the statement, record it. A failure is recorded and raised."""

    async def result(self, execution: Execution) -> Result:
        """Every row of a result as exact cells, spilled ones too."""

    async def table(self, execution: Execution) -> pa.Table:
        """Every row of a result in Arrow's types, with `numeric` as floats: to compute or draw."""
