from collections.abc import Awaitable, Callable
from typing import Literal

from pydantic import JsonValue

from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


class SessionReply(Record):
    session_id: str
    workspace_root: str
    capabilities: dict[str, JsonValue]


async def create_session(
    opener: "Callable[..., Awaitable[runtime.Session]]",
    workspace_root: str | None = None,
    mode: Literal["strict", "permissive"] = "strict",
    analysis_design: Literal["observational", "randomized", "quasi_experimental"] = "observational",
) -> Record:
    """Open a separate trail, then pass its session_id to other tools (needed only over HTTP).
    permissive admits outside work as evidence; an experimental design allows causal wording."""
    session = await opener(workspace_root, mode, analysis_design)
    settings = session.services.settings
    capabilities: dict[str, JsonValue] = {
        "sql": "PostgreSQL, read-only",
        "query_timeout_seconds": settings.query_timeout_seconds,
        "external_executions": mode == "permissive",
        "causal_claims": analysis_design != "observational",
        **await runtime.capabilities(session),
    }
    root = session.workspace.location
    return SessionReply(session_id=session.id, workspace_root=root, capabilities=capabilities)


TOOLS = (Tool(create_session, opens_session=True),)
