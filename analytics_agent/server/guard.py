"""What stands before both HTTP faces: Host, Origin, token, body size and concurrent work."""

import asyncio
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from analytics_agent.errors import Code

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})

_CODES = {
    400: Code.BAD_ARGUMENT,
    404: Code.NOT_FOUND,
    413: Code.TOO_LARGE,
    503: Code.UNAVAILABLE,
}


@dataclass(frozen=True)
class Terms:
    """What the guard asks of one request."""

    needs_token: bool = True
    max_body_mb: int = 4
    is_work: bool = True
    """False for a stream that only listens, which would hold a place for as long as it lasts."""


@dataclass(frozen=True)
class Capacity:
    working: int = 32
    waiting: int = 256
    wait_seconds: float = 60


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        token: str,
        terms: Callable[[Request], Terms],
        allowed_hosts: str = "",
        capacity: Capacity = Capacity(),
    ) -> None:
        self._app, self._token, self._terms, self._capacity = app, token.encode(), terms, capacity
        named = {_host_name(host.strip()) for host in allowed_hosts.split(",")}
        self._hosts = LOOPBACK | named - {None}
        self._places = asyncio.Semaphore(capacity.working)
        self._waiting = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        terms = self._terms(request)
        try:
            self._check_address(request.headers)
            if terms.needs_token:
                self._check_token(request.headers)
            _check_size(int(request.headers.get("content-length", 0)), terms)
            if terms.is_work:
                await self._take_place()
        except HTTPException as refused:
            return await refusal(refused)(scope, receive, send)
        try:
            await self._app(scope, _counted(receive, terms), send)
        finally:
            if terms.is_work:
                self._places.release()

    def _check_address(self, headers: Headers) -> None:
        """Host stops a site whose name was pointed at us; Origin stops a site that calls us."""
        host = headers.get("host", "").lower()
        if _host_name(host) not in self._hosts:
            message = "This server does not go by that name. See ANALYTICS_AGENT_ALLOWED_HOSTS."
            raise HTTPException(403, message)
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Pages from another origin may not call this server.")

    def _check_token(self, headers: Headers) -> None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = token.strip().encode("latin-1")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given, self._token):
            message = "Send the server's token as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    async def _take_place(self) -> None:
        busy = HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "5"})
        if self._places.locked() and self._waiting >= self._capacity.waiting:
            raise busy
        self._waiting += 1
        try:
            async with asyncio.timeout(self._capacity.wait_seconds):
                await self._places.acquire()
        except TimeoutError:
            raise busy from None
        finally:
            self._waiting -= 1


def refusal(refused: HTTPException) -> Response:
    body = {"code": _CODES.get(refused.status_code, Code.REFUSED), "message": refused.detail}
    return JSONResponse(body, refused.status_code, refused.headers)


def _host_name(address: str) -> str | None:
    try:
        parts = urlsplit(f"//{address}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == address and "@" not in address else None


def _check_size(size_bytes: int, terms: Terms) -> None:
    if size_bytes > terms.max_body_mb * 2**20:
        raise HTTPException(413, f"The request is larger than {terms.max_body_mb:,} MB.")


def _counted(receive: Receive, terms: Terms) -> Receive:
    """A chunked body does not say its length beforehand."""
    size_bytes = 0

    async def counting() -> Message:
        nonlocal size_bytes
        message = await receive()
        size_bytes += len(message.get("body", b""))
        _check_size(size_bytes, terms)
        return message

    return counting
