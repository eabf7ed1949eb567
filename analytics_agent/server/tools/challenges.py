from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


async def challenge_analysis(
    session: "runtime.Session",
    execution_ids: list[str] | None = None,
    focus: str | list[str] | None = None,
) -> Record:
    """Before reporting a result, probe its query (default: the last) for traps, Simpson's paradox,
    missing values, outliers and chance. Findings give both figures. focus: codes to check."""
    return await runtime.challenge_analysis(session, execution_ids or (), focus or ())


TOOLS = (Tool(challenge_analysis),)
