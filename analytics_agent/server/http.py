"""MCP over Streamable HTTP, with the probes that an orchestrator asks."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route

from analytics_agent.errors import AnalyticsError
from analytics_agent.server.access import Access
from analytics_agent.server.app import AnalyticsServer
from analytics_agent.server.guard import Guard, Terms

_READY_SECONDS = 3

_log = logging.getLogger(__name__)


def http_app(access: Access, token: str) -> Starlette:
    server = AnalyticsServer(access)
    # Stateless, so that any process can answer any request. The guard checks Host and Origin.
    mcp = server.streamable_http_app(
        stateless_http=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with server.session_manager.run():
            access.warm_up()
            yield

    async def live(_: Request) -> Response:
        return JSONResponse({"status": "live"})

    async def ready(_: Request) -> Response:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                async with (await access.open()).services.database.owner.connection() as connection:
                    await connection.execute("SELECT 1")
        except (AnalyticsError, OSError) as error:
            _log.warning("Not ready: %s", str(error) or "PostgreSQL has not answered yet.")
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ready"})

    # The probes say nothing private, and come by address, without a token.
    routes = [
        Route("/healthz", live),
        Route("/readyz", ready),
        Mount("/", Guard(mcp, token, _terms, access.settings.allowed_hosts)),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


def _terms(request: Request) -> Terms:
    return Terms(is_work=request.headers.get("mcp-method") != "subscriptions/listen")
