from collections.abc import AsyncIterator

from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import quoted
from analytics_agent.checks.validation.records import Issue


async def evidence_coverage(analysis: Analysis) -> AsyncIterator[Issue]:
    """Each claim rests on a cell or on registered evidence, and that evidence on what held."""
    if not analysis.claims:
        message = "There is nothing to validate. Pass `claim_texts`, or register evidence first."
        yield Issue(code="NO_EVIDENCE", severity="undecided", message=message)
    for index, claim in enumerate(analysis.claims):
        if not claim.unbound and not analysis.grounds.behind(claim):
            yield Issue(
                code="NO_EVIDENCE",
                severity="undecided",
                claim=index,
                message=f"{quoted(claim.text)} has no figure to check, and repeats no registered "
                "claim. State the figure behind it, or record it with `register_evidence`.",
            )
        for evidence in analysis.grounds.upstream(claim)[len(claim.evidence) :]:
            if evidence.verdict == "unsupported":
                yield Issue(
                    code="UNSUPPORTED_PREMISE",
                    severity="blocking",
                    claim=index,
                    evidence_id=evidence.id,
                    message=f"{quoted(claim.text)} rests on {quoted(evidence.claim)}, "
                    "which is unsupported. Correct that, then register this again on it.",
                )
