"""An execution with its whole result."""

from dataclasses import dataclass

from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Execution


@dataclass(frozen=True, eq=False)
class Cited:
    """Indexed on first use: keep it to check many claims against one result."""

    execution: Execution
    result: Result
