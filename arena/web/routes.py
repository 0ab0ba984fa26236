"""The paths of the pages."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse

from arena.web import requests as asked
from arena.web.links import ServerLinks
from arena.web.pages import Pages, render

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)


def links_for(request: Request) -> ServerLinks:
    return ServerLinks(request.scope.get("root_path", ""))


def _pages(request: Request, session: asked.Reading) -> Pages:
    return Pages(session, links_for(request), request.app.state.live)


Site = Annotated[Pages, Depends(_pages)]


@router.get("/")
def leaderboard(pages: Site, ladder: asked.Ladder = None) -> str:
    return pages.leaderboard(asked.ladder_named(pages.session, ladder))


@router.get("/tournaments")
def tournaments(pages: Site, page: asked.PageNumber = 1) -> str:
    return pages.tournaments(page)


@router.get("/tournaments/{id}")
def tournament(pages: Site, id: int) -> str:
    return pages.tournament(id)


@router.get("/bots")
def bots(pages: Site) -> str:
    return pages.bots()


@router.get("/bots/{name:path}")
def bot(pages: Site, name: str, version: asked.Version = None, ladder: asked.Ladder = None) -> str:
    rules = asked.ladder_named(pages.session, ladder)
    return pages.bot(asked.bot_named(pages.session, name), version, rules)


@router.get("/games")
def games(pages: Site, filters: asked.Filters, before: asked.Before = None) -> str:
    return pages.games(filters, before)


@router.get("/games/{id}")
def replay(pages: Site, id: int, seat: asked.Seat = None) -> str:
    return pages.replay(id, seat)


@router.get("/api")
def api(request: Request) -> str:
    described = request.scope.get("root_path", "") + request.app.openapi_url
    paths = request.app.openapi()["paths"]
    return render("api", links_for(request), paths=paths, described=described)
