"""The JSON routes. Their docstrings are the OpenAPI descriptions."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from arena.errors import Missing
from arena.replay import frames
from arena.standings import documents
from arena.standings.documents import Document, GameSummary, TournamentSummary
from arena.standings.ranking import ladder_standings
from arena.store import browsing
from arena.store import tournaments as stored_tournaments
from arena.web import requests as asked
from arena.web.pages import PAGE_SIZE
from arena.web.queries import profiles, public
from arena.web.rationing import rationed_export

_EXPORT_TYPE = "application/jsonl"


class Problem(Document):
    detail: str


class Health(Document):
    status: str


class Tournaments(Document):
    tournaments: list[TournamentSummary]
    next_page: int | None


class Bots(Document):
    bots: list[profiles.BotSummary]


class GamePage(Document):
    games: list[GameSummary]
    next_before: int | None = Field(description="Null at the end. A short page is not the end.")


router = APIRouter(
    responses={"4XX": {"model": Problem, "description": "400 if malformed, else 404."}}
)


@router.get("/health")
def health(session: asked.Reading) -> Health:
    """Answers if the server is up and can read its database."""
    stored_tournaments.summaries(session, 1)
    return Health(status="ok")


@router.get("/api/ratings")
def ratings(
    session: asked.Reading,
    players: int | None = None,
    edition: str | None = None,
    tokens: int | None = None,
) -> documents.LadderDocument:
    """The latest ladder with these rules, as `arena ratings --format json` gives it."""
    try:
        return ladder_standings(session, players, edition, tokens)[0]
    except Missing:
        raise Missing("No ladder has those rules. /api/ratings lists them.") from None


@router.get("/api/tournaments")
def tournaments(session: asked.Reading, page: asked.PageNumber = 1) -> Tournaments:
    """Tournaments, newest first, 25 to a page."""
    found = stored_tournaments.summaries(
        session, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE, public=True
    )
    listed = [TournamentSummary.of(each) for each in found[:PAGE_SIZE]]
    return Tournaments(tournaments=listed, next_page=page + 1 if found[PAGE_SIZE:] else None)


@router.get("/api/tournaments/{id}")
def tournament(session: asked.Reading, request: Request, id: int) -> documents.TournamentDocument:
    """A tournament's progress and standings, which are provisional until it finishes."""
    live: public.LiveStandings = request.app.state.live
    return live.published(session, public.tournament(session, id))[0]


@router.get(
    "/api/tournaments/{id}/export",
    response_class=StreamingResponse,
    responses={
        200: {"content": {_EXPORT_TYPE: {"schema": {"type": "string"}}}},
        429: {"model": Problem, "description": "Too many exports. See the Retry-After header."},
    },
)
def export(request: Request, session: asked.Reading, id: int) -> StreamingResponse:
    """Every game of a finished tournament, as JSON Lines, for `arena tournament verify`."""
    public.check_open(session, id)
    state = request.app.state
    pieces = rationed_export(state.db, state.rations, asked.address_of(request), id)
    saved_as = {"Content-Disposition": f'attachment; filename="tournament-{id}.jsonl"'}
    return StreamingResponse(pieces, media_type=_EXPORT_TYPE, headers=saved_as)


@router.get("/api/bots")
def bots(session: asked.Reading) -> Bots:
    """Every bot, by name, with its current version."""
    versions = browsing.versions(session)
    return Bots(bots=[profiles.BotSummary.of_version(each) for each in versions if each.current])


@router.get("/api/bots/{name:path}")
def bot(
    session: asked.Reading, request: Request, name: str, scope: asked.RecordScope
) -> profiles.BotProfile:
    """A bot, by name or slug: its versions, and one's record on a ladder or in a tournament."""
    return profiles.profile(session, request.app.state.live, asked.bot_named(session, name), scope)


@router.get("/api/games")
def games(
    session: asked.Reading,
    filters: asked.Filters,
    before: asked.Before = None,
    limit: Annotated[int, Query(ge=1, le=500)] = PAGE_SIZE,
) -> GamePage:
    """Games of finished tournaments, newest first."""
    found, next_before = public.find_games(session, filters, limit, before)
    return GamePage(games=[GameSummary.of_game(each) for each in found], next_before=next_before)


@router.get("/api/games/{id}")
def game(session: asked.Reading, id: int, seat: asked.Seat = None) -> frames.FramedGame:
    """A game move by move, with its sure mistakes: all-seeing, or as one seat saw it."""
    found = public.game(session, id)
    found.check_seat(seat)
    return frames.FramedGame.of_game(found, seat=seat, frames=frames.frames(found, seat))
