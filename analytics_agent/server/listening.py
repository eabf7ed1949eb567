"""Puts an HTTP face on a port."""

import secrets
import socket

import uvicorn
from starlette.types import ASGIApp

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings


def token_of(settings: Settings) -> str:
    """The one that is set, or else a new one."""
    return settings.token.get_secret_value() if settings.token else secrets.token_urlsafe(24)


def listen(host: str, port: int) -> socket.socket:
    """Connections queue from here on, so the address can be printed before the server runs."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"Cannot listen: {error.strerror}. Choose another --port; 0 takes a free one."
        raise AnalyticsError(Code.UNAVAILABLE, message) from None
    # asyncio leaves Nagle's algorithm on for a socket made this way: 40 ms for every reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="on",
        # Longer than clients and proxies keep theirs, so that it is never we who hang up on one.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
