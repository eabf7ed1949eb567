from collections.abc import AsyncIterator

from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.records import Issue


async def query_warnings(analysis: Analysis) -> AsyncIterator[Issue]:
    """No claim rests on a query that was warned about. One that was replaced does not count."""
    for statements in analysis.grounds.statements.values():
        for statement in statements:
            for warning in statement.warnings:
                yield Issue(
                    code=warning.code,
                    severity="warning",
                    execution_id=statement.id,
                    message=warning.message,
                )
