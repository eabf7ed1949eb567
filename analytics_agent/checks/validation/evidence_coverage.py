from collections.abc import AsyncIterator

from analytics_agent.checks.query.grounding import grounded_outputs
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import quoted
from analytics_agent.checks.validation.records import Issue
from analytics_agent.gateway.results import NUMBER_TYPES
from analytics_agent.ledger.records import Execution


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
        for id in claim.shown:
            if typed := _typed(analysis, analysis.grounds.executions[id]):
                yield Issue(
                    code="TYPED_VALUES",
                    severity="blocking",
                    claim=index,
                    execution_id=id,
                    message=f"A table or chart shows {', '.join(typed[:5])}, whose numbers come "
                    "from no table. Compute them from the data, or leave them out.",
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


def _typed(analysis: Analysis, execution: Execution) -> list[str]:
    """Columns of numbers that the author wrote. The first may be a made-up axis, such as hours."""
    if not (result := execution.result):
        return []
    grounded = [bool(execution.source_ids)] * len(result.columns)
    if execution.kind == "sql":
        ((_, query),) = analysis.queries(execution.id)
        grounded = grounded_outputs(query, len(result.columns))
    columns = list(zip(result.columns, result.types, grounded, strict=False))
    measures = columns[1:] if any(grounded) else columns
    return [f"`{name}`" for name, type, real in measures if type in NUMBER_TYPES and not real]
