"""Judges a whole analysis. Each check is one file, holding one function of the same name."""

from collections.abc import AsyncIterator, Callable, Collection

from analytics_agent.checks.query.blocks import TooComplex
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.causal_language import causal_language
from analytics_agent.checks.validation.denominators import denominators
from analytics_agent.checks.validation.duplicates import duplicates
from analytics_agent.checks.validation.evidence_coverage import evidence_coverage
from analytics_agent.checks.validation.external_work import external_work
from analytics_agent.checks.validation.figures import figures
from analytics_agent.checks.validation.missingness import missingness
from analytics_agent.checks.validation.query_warnings import query_warnings
from analytics_agent.checks.validation.records import STATUSES, CheckedFigure, Issue, Outcome
from analytics_agent.checks.validation.stale_sources import stale_sources
from analytics_agent.errors import AnalyticsError

Check = Callable[[Analysis], AsyncIterator[Issue]]

CHECKS: tuple[Check, ...] = (
    evidence_coverage,
    figures,
    stale_sources,
    duplicates,
    missingness,
    denominators,
    causal_language,
    query_warnings,
    external_work,
)
NAMES = tuple(check.__name__ for check in CHECKS)


async def validate(analysis: Analysis, names: Collection[str] = NAMES) -> Outcome:
    """A check that was skipped, or could not decide, never leaves `validated`."""
    chosen = [check for check in CHECKS if check.__name__ in names]
    found = [issue for check in chosen for issue in await _run(check, analysis)]
    distinct = {issue.message: issue for issue in found}
    order = list(STATUSES)
    issues = sorted(distinct.values(), key=lambda issue: order.index(issue.severity))
    skipped = [name for name in NAMES if name not in names]
    severities = {"note", *(issue.severity for issue in issues), *["undecided"] * len(skipped)}
    undecided = {issue.check for issue in issues if issue.severity == "undecided"}
    return Outcome(
        status=next(status for severity, status in STATUSES.items() if severity in severities),
        checks_run=[check.__name__ for check in chosen],
        checks_skipped=skipped,
        checks_inconclusive=[name for name in NAMES if name in undecided],
        findings=issues,
        figures=[
            CheckedFigure(**{**dict(figure), "claim": index})
            for index, claim in enumerate(analysis.claims)
            for figure in claim.figures
        ],
    )


async def _run(check: Check, analysis: Analysis) -> list[Issue]:
    issues = []
    try:
        async for issue in check(analysis):
            issues.append(issue)
    except (AnalyticsError, TooComplex, RecursionError) as error:
        why = error.message if isinstance(error, AnalyticsError) else "A query is too complex."
        message = f"`{check.__name__}` could not finish. {why}"
        issues.append(Issue(code="CHECK_FAILED", severity="undecided", message=message))
    return [issue.model_copy(update={"check": check.__name__}) for issue in issues]
