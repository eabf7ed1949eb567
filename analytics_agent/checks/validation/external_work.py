from collections.abc import AsyncIterator

from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import quoted
from analytics_agent.checks.validation.records import Issue


async def external_work(analysis: Analysis) -> AsyncIterator[Issue]:
    """In a strict session, facts rest on this server's own executions."""
    strict = analysis.session.mode == "strict"
    advice = " This session is strict: repeat that work with `query_data` or `execute_python`."
    for index, claim in enumerate(analysis.claims):
        for execution in analysis.grounds.behind(claim):
            if execution.kind == "external":
                yield Issue(
                    code="EXTERNAL_WORK",
                    severity="blocking" if strict else "note",
                    claim=index,
                    execution_id=execution.id,
                    message=f"{quoted(claim.text)} rests on work that was done "
                    f"outside, and cannot be run again here.{advice * strict}",
                )
