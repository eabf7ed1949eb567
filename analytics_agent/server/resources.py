"""An artifact's bytes, as an MCP resource."""

import asyncio

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.server.access import Access

_MAX_RESOURCE_BYTES = 64 * 2**20


def add_resources(server: MCPServer[None], access: Access) -> None:
    @server.resource("artifact://{session_id}/{artifact_id}", mime_type="application/octet-stream")
    async def artifact(session_id: str, artifact_id: str) -> bytes:
        """The bytes of an artifact; `get_artifact` gives the link and the media type."""
        try:
            page = await runtime.get_artifact(await access.session(session_id, ""), artifact_id)
            if page.size_bytes > _MAX_RESOURCE_BYTES:
                message = f"Too large for one message. Read the file {page.path} instead."
                raise AnalyticsError(Code.TOO_LARGE, message)
        except AnalyticsError as error:
            raise ResourceError(str(error)) from None
        return await asyncio.to_thread(page.path.read_bytes)
