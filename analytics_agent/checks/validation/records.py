"""What validation says about an analysis."""

from typing import Literal, TypeAlias

from analytics_agent.checks.claims import Figure
from analytics_agent.ledger.records import Finding
from analytics_agent.records import Record

Status: TypeAlias = Literal["validated", "warnings", "partial", "blocked"]
Severity: TypeAlias = Literal["blocking", "undecided", "warning", "note"]

STATUSES: dict[Severity, Status] = {
    "blocking": "blocked",
    "undecided": "partial",
    "warning": "warnings",
    "note": "validated",
}
"""The best status that a finding leaves possible, the gravest first."""


class Issue(Finding):
    """A finding, with its weight and what it is about."""

    severity: Severity
    check: str = ""
    claim: int | None = None
    """The index of its claim text."""
    evidence_id: str | None = None
    source_id: str | None = None


class CheckedFigure(Figure):
    claim: int
    """The index of the claim text that `start` and `end` count in."""


class Outcome(Record):
    status: Status
    checks_run: list[str]
    checks_skipped: list[str]
    checks_inconclusive: list[str]
    findings: list[Issue]
    """The gravest first."""
    figures: list[CheckedFigure]
