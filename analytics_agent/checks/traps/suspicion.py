"""What a check raises: a fact, its fix, and a way to measure how much it matters."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from analytics_agent.checks.query.probes import Effect, Probes
from analytics_agent.checks.query.rewrites import Edit
from analytics_agent.checks.query.syntax import shortened
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Finding

Code: TypeAlias = Literal[
    "FAN_OUT",
    "DROPPED_ROWS",
    "WRONG_GRAIN",
    "PARTIAL_PERIOD",
    "TIME_BOUNDARY",
    "NULL_LOGIC",
    "INTEGER_DIVISION",
    "UNKNOWN_VALUE",
    "LIKELY_SLIP",
]
Probe: TypeAlias = Callable[[Probes], Awaitable[Effect | None]]


@dataclass(frozen=True)
class Suspicion:
    code: Code
    fact: str
    fix: str
    probe: Probe
    """Measures the effect for `challenge_analysis`; None from it clears the suspicion."""
    sure: bool | Callable[[Result], bool] = False
    """Whether it is nearly always right and matters, and so is a warning on `query_data`."""

    @property
    def warning(self) -> Finding:
        return Finding(code=self.code, message=shortened(f"{self.fact} {self.fix}", 500))

    def is_sure(self, result: Result) -> bool:
        return self.sure if isinstance(self.sure, bool) else self.sure(result)


def changes(how: str, *edits: Edit, by: float = 0) -> Probe:
    """Run the statement with edits, and tell how its result moves if by more than a share."""
    return lambda probes: probes.compare(how, edits, by)


def measures(question: Callable[[], str], tell: Callable[[Sequence[Any]], str | None]) -> Probe:
    """Ask a question whose answer is one row, and tell what that shows, if anything."""

    async def probe(probes: Probes) -> Effect | None:
        execution_id, rows = await probes.rows(question())
        told = tell(rows[0]) if rows else None
        return Effect(told, execution_id) if told else None

    return probe
