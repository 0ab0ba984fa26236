"""The web application that `arena serve` runs."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from importlib import metadata

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.errors import BadInput, Failure, Missing
from arena.model import Refused
from arena.store.database import Database
from arena.text import one_line
from arena.web import api, routes
from arena.web.entry import guards, mine, playing, signing_in, start, submitting
from arena.web.entry.guards import SignedOut
from arena.web.entry.refusals import sentence, status_of, wants_json
from arena.web.entry.venue import Venue
from arena.web.pages import render
from arena.web.queries.public import LiveStandings
from arena.web.rationing import RateLimit, Rations, TooOften
from arena.web.templating import ASSETS, policy

_HEADERS = {
    "Content-Security-Policy": policy("'self'") + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_log = logging.getLogger(__name__)


def create_app(db: Database, venue: Venue | None = None, rations: Rations | None = None) -> FastAPI:
    """With no `venue`, it only shows what is stored."""
    app = FastAPI(
        title="Love Letter Arena",
        version=metadata.version("loveletter-arena"),
        # FastAPI's own pages of docs load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.db, app.state.live, app.state.venue = db, LiveStandings(), venue
    app.state.rations = rations or Rations()
    app.state.wrong_tokens = RateLimit(guards.WRONG_TOKENS, "wrong tokens from this address")
    for module in (api, routes, start, signing_in, submitting, mine, playing):
        app.include_router(module.router)
    if venue:
        app.add_middleware(guards.sessions(venue))
    app.mount("/static", StaticFiles(directory=ASSETS))
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(_dressed)
    for kind in (Failure, HTTPException, RequestValidationError, TooOften, Refused, SignedOut):
        app.add_exception_handler(kind, _refuse)
    return app


def _dressed(app: ASGIApp) -> ASGIApp:
    """`app` with our headers on every answer, and with HEAD, which monitors ask with."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_dressed(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope.get("method") == "HEAD":
            scope = {**scope, "method": "GET"}  # the server knows better, and sends no body
        await app(scope, receive, send_dressed)

    return answer


def _refuse(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] | None = None
    links = routes.links_for(request)
    match error:
        case SignedOut() if not wants_json(request):
            return RedirectResponse(links.sign_in(), 303)
        case SignedOut():
            status, why = 403, "You are no longer signed in. Load the page again."
        case Refused():
            (status, headers), why = status_of(error.reason), sentence(error.reason)
        case Missing():
            status, why = 404, str(error)
        case BadInput():
            status, why = 400, str(error)
        case TooOften():
            status, why, headers = 429, str(error), {"Retry-After": str(error.seconds)}
        case RequestValidationError():
            first = error.errors()[0]
            status, why = 400, f"The value of '{first['loc'][-1]}' will not do. {first['msg']}."
        case HTTPException(status_code=405):
            status, why, headers = 405, f"This address takes no {request.method}.", error.headers
        case HTTPException():
            status, why = error.status_code, "There is nothing at this address."
        case _:
            # The cause names the database's path or host, which is for the organiser alone.
            _log.error("%s", error)
            status, why = 503, "The database cannot be read just now. The server's log says why."
    why, for_programs = one_line(why), (links.api("/"), "/api/", "/health")
    if wants_json(request) or request.scope["path"].startswith(for_programs):
        return JSONResponse({"detail": why}, status, headers)
    page = render("problem", links, status=HTTPStatus(status), why=why)
    return HTMLResponse(page, status, headers)
