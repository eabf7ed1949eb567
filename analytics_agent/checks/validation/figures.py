from collections.abc import AsyncIterator

from analytics_agent.checks.claims import Figure
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import quoted
from analytics_agent.checks.validation.records import Issue


async def figures(analysis: Analysis) -> AsyncIterator[Issue]:
    """Every figure is bound to a cell."""
    permissive = analysis.session.mode == "permissive"
    for index, claim in enumerate(analysis.claims):
        external = [
            evidence
            for evidence in claim.evidence
            for id in evidence.execution_ids
            if analysis.grounds.executions[id].kind == "external"
        ]
        for said in claim.statements:
            # Work done outside has no cells, so the figures that come from it cannot be judged.
            admitted = permissive and any(
                said.text.rstrip(".") in evidence.claim for evidence in external
            )
            for figure in said.figures:
                if figure.status == "unbound":
                    yield Issue(
                        code="UNSUPPORTED_FIGURE",
                        severity="undecided" if admitted else "blocking",
                        claim=index,
                        execution_id=figure.nearest and figure.nearest.execution_id,
                        message=f"“{figure.text}” in {quoted(said.text)}: {why_unbound(figure)}",
                    )
    if analysis.unsearched and any(claim.unbound for claim in analysis.claims):
        yield Issue(
            code="UNSEARCHED_RESULT",
            severity="note",
            execution_id=analysis.unsearched[0],
            message=f"Not searched for figures: {', '.join(analysis.unsearched[:10])}, too large "
            "or no longer stored. Select just the rows that the text speaks of.",
        )


def why_unbound(figure: Figure) -> str:
    reason, cell = figure.reason or "No cell holds it.", figure.nearest
    if cell is None or str(cell.value) in reason.replace(",", ""):
        return reason
    return f"{reason} The nearest true value is {cell.value}, in `{cell.column}`."
