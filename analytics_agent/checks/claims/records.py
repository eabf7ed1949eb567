"""What the checker says about a claim."""

from typing import Literal

from pydantic import Field

from analytics_agent.gateway.results import Cell
from analytics_agent.ledger.records import Finding, Verdict
from analytics_agent.records import Record


class BoundCell(Record):
    execution_id: str
    row: int
    """Counted from 0 in the whole result."""
    column: str
    value: Cell


class Figure(Record):
    """A number in a claim, or a word such as "largest" that the cells can contradict."""

    text: str
    start: int
    end: int
    """`claim[start:end]` is `text`."""
    status: Literal["bound", "unbound", "context"]
    """`context` is no measurement: a rank, a scale, a threshold of the query's own filter."""
    execution_id: str | None = None
    """Whose result holds it. A count of rows has this, and no cells."""
    cells: list[BoundCell] = Field(default_factory=list)
    """The cell that holds the figure, or the first operands of its derivation."""
    derivation: str | None = None
    """How the figure follows from `cells`, where no one cell holds it."""
    reason: str | None = None
    """Why it is not bound, and how to make it checkable."""
    nearest: BoundCell | None = None
    """The true value that an unbound figure most likely meant."""


class ClaimCheck(Record):
    verdict: Verdict
    figures: list[Figure] = Field(default_factory=list)
    warnings: list[Finding] = Field(default_factory=list)
    """The warnings of the queries that the figures were bound to."""
