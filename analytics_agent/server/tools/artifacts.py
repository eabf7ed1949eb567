from typing import Literal

from mcp.types import ResourceLink

from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Attached, Offset, Tool


async def list_artifacts(
    session: "runtime.Session",
    kind: Literal["table", "chart", "file", "report"] | None = None,
    execution_id: str | None = None,
    all_sessions: bool = False,
    offset: Offset = 0,
) -> Record:
    """List stored results, charts, files and reports, newest first."""
    return await runtime.list_artifacts(session, kind, execution_id, all_sessions, offset)


async def get_artifact(
    session: "runtime.Session", artifact_id: str, offset: Offset = 0
) -> Attached:
    """An artifact's hash, a link to its bytes, and a page of its rows or text from offset."""
    page = await runtime.get_artifact(session, artifact_id, offset)
    link = ResourceLink(
        uri=page.uri, name=page.name, mime_type=page.media_type, size=page.size_bytes
    )
    return Attached(page, [link])


TOOLS = (Tool(list_artifacts), Tool(get_artifact))
