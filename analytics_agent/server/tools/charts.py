import asyncio
import base64
from typing import Any

import mcp.types

from analytics_agent import runtime
from analytics_agent.ledger.records import Artifact
from analytics_agent.records import MAX_REPLY_BYTES
from analytics_agent.server.tool import Attached, Tool

_PICTURE_BYTES = (MAX_REPLY_BYTES - 1000) * 3 // 4  # before base64


async def create_chart(
    session: "runtime.Session", execution_id: str, spec: dict[str, Any] | None = None
) -> Attached:
    """Draw an execution's whole result. spec is Vega-Lite without data;
    leave it out, or give only a title, to have a chart chosen."""
    from analytics_agent.reports.charts.pngs import within

    reply = await runtime.create_chart(session, execution_id, spec)
    path = await session.services.artifacts.path(await session.get(Artifact, reply.artifact_id))
    png = await asyncio.to_thread(lambda: within(path.read_bytes(), _PICTURE_BYTES))
    data = base64.b64encode(png).decode()
    return Attached(reply, [mcp.types.ImageContent(data=data, mime_type="image/png")])


TOOLS = (Tool(create_chart),)
