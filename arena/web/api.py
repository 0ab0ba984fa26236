"""The JSON routes. Their docstrings are the OpenAPI descriptions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from arena.errors import BadInput
from arena.results import documents, profiles, public
from arena.results.documents import Document
from arena.results.standings import ladder_table
from arena.store import bots as stored_bots
from arena.store import tournaments as stored_tournaments
from arena.web import answers, schemas
from arena.web import requests as asked
from arena.web.pages import PAGE_SIZE

_EXPORT_TYPE = "application/jsonl"
_LINES_AT_ONCE = 200

router = APIRouter(
    responses={"4XX": {"model": schemas.Problem, "description": "400 if malformed, else 404."}}
)


@router.get("/health", response_model=schemas.Health)
def health(db: asked.Db) -> Document:
    """Answers if the server is up and can read its database."""
    with db.read() as session:
        stored_tournaments.summaries(session, 1)
    return {"status": "ok"}


@router.get("/api/ratings", response_model=schemas.Ladder)
def ratings(
    db: asked.Db, players: int | None = None, edition: str | None = None, tokens: int | None = None
) -> Document:
    """The latest ladder with these rules, as `arena ratings --format json` gives it."""
    with db.read() as session:
        try:
            return documents.ladder(ladder_table(session, players, edition, tokens))
        except BadInput:
            raise public.Missing("No ladder has those rules. /api/ratings lists them.") from None


@router.get("/api/tournaments", response_model=schemas.Tournaments)
def tournaments(db: asked.Db, page: asked.PageNumber = 1) -> Document:
    """Tournaments, newest first, 25 to a page."""
    with db.read() as session:
        found = stored_tournaments.summaries(session, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return {
        "tournaments": [documents.summary(each) for each in found[:PAGE_SIZE]],
        "next_page": page + 1 if len(found) > PAGE_SIZE else None,
    }


@router.get("/api/tournaments/{id}", response_model=schemas.Tournament)
def tournament(db: asked.Db, live: asked.Live, id: int) -> Document:
    """A tournament's progress and standings, which are provisional until it finishes."""
    with db.read() as session:
        return public.tournament_document(session, live.table(session, id))


@router.get(
    "/api/tournaments/{id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {_EXPORT_TYPE: {"schema": {"type": "string"}}}}},
)
def export(db: asked.Db, id: int) -> StreamingResponse:
    """Every game of a finished tournament, as JSON Lines, for `arena tournament verify`."""
    with db.read() as session:
        public.check_open(session, id)

    def pieces() -> Iterator[str]:
        with db.read() as session:
            lines = public.export(session, id)
            while some := list(islice(lines, _LINES_AT_ONCE)):
                yield "\n".join(some) + "\n"

    saved_as = {"Content-Disposition": f'attachment; filename="tournament-{id}.jsonl"'}
    return StreamingResponse(pieces(), media_type=_EXPORT_TYPE, headers=saved_as)


@router.get("/api/bots", response_model=schemas.Bots)
def bots(db: asked.Db) -> Document:
    """Every bot, by name, with its current version."""
    with db.read() as session:
        versions = stored_bots.versions(session)
    return {"bots": [answers.bot_summary(each) for each in versions if each.current]}


@router.get("/api/bots/{name:path}", response_model=schemas.Bot)
def bot(
    db: asked.Db, name: str, version: asked.Version = None, ladder: asked.Ladder = None
) -> Document:
    """A bot, by name or slug: its versions, and one version's record on one ladder."""
    with db.read() as session:
        rules = asked.ladder_named(session, ladder)
        found = profiles.profile(session, asked.bot_named(session, name), version, rules)
    return answers.bot(found)


@router.get("/api/games", response_model=schemas.Games)
def games(
    db: asked.Db,
    filters: asked.Filters,
    before: asked.Before = None,
    limit: Annotated[int, Query(ge=1, le=500)] = PAGE_SIZE,
) -> Document:
    """Games of finished tournaments, newest first."""
    with db.read() as session:
        page = public.find_games(session, filters.resolved(session), limit, before)
    return {"games": [documents.game(each) for each in page.games], "next_before": page.next_before}


@router.get("/api/games/{id}", response_model=schemas.Game)
def game(db: asked.Db, id: int, seat: asked.Seat = None) -> Document:
    """A game move by move, with its sure mistakes: all-seeing, or as one seat saw it."""
    with db.read() as session:
        found = public.game(session, id)
    public.check_seat(found, seat)
    return answers.replay(found, seat)
