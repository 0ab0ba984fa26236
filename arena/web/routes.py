"""The paths of the pages."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse

from arena.web import requests as asked
from arena.web.links import ServerLinks
from arena.web.pages import Pages, render

router = APIRouter(default_response_class=HTMLResponse, include_in_schema=False)


def links_for(request: Request) -> ServerLinks:
    return ServerLinks(request.scope.get("root_path", ""))


class _Visit:
    def __init__(self, request: Request, db: asked.Db, live: asked.Live) -> None:
        self._links, self._db, self._live = links_for(request), db, live

    @contextlib.contextmanager
    def pages(self) -> Iterator[Pages]:
        with self._db.read() as session:
            yield Pages(session, self._links, self._live)


Visit = Annotated[_Visit, Depends()]


@router.get("/")
def leaderboard(visit: Visit, ladder: asked.Ladder = None) -> str:
    with visit.pages() as pages:
        return pages.leaderboard(asked.ladder_named(pages.session, ladder))


@router.get("/tournaments")
def tournaments(visit: Visit, page: asked.PageNumber = 1) -> str:
    with visit.pages() as pages:
        return pages.tournaments(page)


@router.get("/tournaments/{id}")
def tournament(visit: Visit, id: int) -> str:
    with visit.pages() as pages:
        return pages.tournament(id)


@router.get("/bots")
def bots(visit: Visit) -> str:
    with visit.pages() as pages:
        return pages.bots()


@router.get("/bots/{name:path}")
def bot(visit: Visit, name: str, version: asked.Version = None, ladder: asked.Ladder = None) -> str:
    with visit.pages() as pages:
        rules = asked.ladder_named(pages.session, ladder)
        return pages.bot(asked.bot_named(pages.session, name), version, rules)


@router.get("/games")
def games(visit: Visit, filters: asked.Filters, before: asked.Before = None) -> str:
    with visit.pages() as pages:
        return pages.games(filters.resolved(pages.session), before)


@router.get("/games/{id}")
def replay(visit: Visit, id: int, seat: asked.Seat = None) -> str:
    with visit.pages() as pages:
        return pages.replay(id, seat)


@router.get("/api")
def api(request: Request) -> str:
    described = request.scope.get("root_path", "") + request.app.openapi_url
    paths = request.app.openapi()["paths"]
    return render("api", links_for(request), paths=paths, described=described)
