import asyncio
import base64
from typing import Any

import mcp.types

from analytics_agent import runtime
from analytics_agent.ledger.records import Artifact
from analytics_agent.server.tool import Attached, Tool


async def create_chart(
    session: "runtime.Session", execution_id: str, spec: dict[str, Any] | None = None
) -> Attached:
    """Draw an execution's whole result. spec is Vega-Lite without data;
    leave it out, or give only a title, to have a chart chosen."""
    reply = await runtime.create_chart(session, execution_id, spec)
    path = await session.services.artifacts.path(await session.get(Artifact, reply.artifact_id))
    data = base64.b64encode(await asyncio.to_thread(path.read_bytes)).decode()
    return Attached(reply, [mcp.types.ImageContent(data=data, mime_type="image/png")])


TOOLS = (Tool(create_chart),)
