"""The paths of the pages."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from arena.store import uploads
from arena.web import requests as asked
from arena.web.links import ServerLinks
from arena.web.pages import Pages, render

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)


def links_for(request: Request) -> ServerLinks:
    return ServerLinks(request.scope.get("root_path", ""), hosted=bool(request.app.state.venue))


def _pages(request: Request, session: asked.Reading) -> Pages:
    return Pages(session, links_for(request), request.app.state.live)


Site = Annotated[Pages, Depends(_pages)]


@router.get("/")
def leaderboard(pages: Site, ladder: asked.Ladder = None) -> str:
    return pages.leaderboard(asked.ladder_named(pages.session, ladder))


@router.get("/screen")
def screen(request: Request, pages: Site, ladder: asked.Ladder = None) -> str:
    venue = request.app.state.venue
    title, address = (venue.title, f"{venue.site(request)}/start") if venue else ("", "")
    return pages.screen(asked.ladder_named(pages.session, ladder), title, address)


@router.get("/tournaments")
def tournaments(pages: Site, page: asked.PageNumber = 1, ladder: asked.Ladder = None) -> str:
    return pages.tournaments(page, asked.ladder_named(pages.session, ladder))


@router.get("/tournaments/{id}")
def tournament(pages: Site, id: int) -> str:
    return pages.tournament(id)


@router.get("/bots")
def bots(pages: Site, ladder: asked.Ladder = None) -> str:
    return pages.bots(asked.ladder_named(pages.session, ladder))


@router.get("/bots/{name:path}")
def bot(pages: Site, name: str, scope: asked.RecordScope) -> str:
    newcomers = [each.name for each in uploads.unaccepted(pages.session)]
    newcomers += uploads.successors(pages.session)
    return pages.bot(asked.bot_named(pages.session, name, newcomers), scope)


@router.get("/games")
def games(
    pages: Site, response: Response, filters: asked.Filters, before: asked.Before = None
) -> str:
    # The form allows this mistake, so the answer keeps the form.
    response.status_code = 400 if filters.lacks_a_bot else 200
    return pages.games(filters, before)


@router.get("/games/{id}")
def replay(pages: Site, id: int, seat: asked.Seat = None) -> str:
    return pages.replay(id, seat)


@router.get("/api")
def api(request: Request) -> str:
    described = request.scope.get("root_path", "") + request.app.openapi_url
    paths = request.app.openapi()["paths"]
    return render("api", links_for(request), paths=paths, described=described)
