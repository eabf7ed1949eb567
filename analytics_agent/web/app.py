"""The page's server: its files, its API, and the headers that keep users' text inert."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.server.guard import Guard, Terms, refusal
from analytics_agent.settings import Settings
from analytics_agent.web.api import conversations, results, tables, trail
from analytics_agent.web.page import Page

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_STATUSES = {Code.NOT_FOUND: 404, Code.TOO_LARGE: 413, Code.UNAVAILABLE: 503}


def web_app(folder: Path, settings: Settings, token: str, model: "Model | None" = None) -> ASGIApp:
    """`model` takes the place of the setting of that name."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Page]]:
        page = Page(folder, settings, model)
        try:
            yield {"page": page}
        finally:
            await page.close()

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in (tables, results, conversations, trail):
        app.include_router(module.router, prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for kind in (
        AnalyticsError,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        Exception,
    ):
        app.add_exception_handler(kind, _failure)
    return _with_headers(Guard(app, token, partial(_terms, settings)))


def _is_api(scope: Scope) -> bool:
    return bool(scope["path"].startswith("/api/"))


def _terms(settings: Settings, request: Request) -> Terms:
    """The static files hold no data; the script among them takes the token from the link."""
    if request.scope["path"] == "/api/uploads":
        return Terms(max_body_mb=settings.max_upload_mb)
    return Terms(needs_token=_is_api(request.scope), is_work=_is_api(request.scope))


async def _failure(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error)
        case AnalyticsError():
            code, message = error.code, error.message
        case RequestValidationError():
            problem = error.errors()[0]
            code, message = Code.BAD_ARGUMENT, f"`{problem['loc'][-1]}`: {problem['msg']}."
        case ClientDisconnect():
            code, message = Code.BAD_ARGUMENT, "The request was abandoned."
        case _:
            code = Code.UNAVAILABLE
            message = f"A fault of ours ({type(error).__name__}); the terminal has the details."
    return JSONResponse({"code": code, "message": message}, _STATUSES.get(code, 400))


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if _is_api(scope) else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        await app(scope, receive, sending)

    return wrapped
